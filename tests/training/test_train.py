import json
import random
import tempfile

import numpy as np
import pytest

from nearword.artifact.tokenizer import Tokenizer
from nearword.errors import InputError
from nearword.training.settings import TrainSettings
from nearword.training.train import train

TOPICS = [["otter", "river", "fish", "reed"], ["piano", "chord", "tune", "song"], ["bread", "oven", "flour", "salt"]]


@pytest.mark.parametrize("method", ["word2vec", "fasttext"])
def test_words_of_one_topic_become_neighbours_by_default(corpus_of, method):
    chance = random.Random(0)
    corpus = corpus_of("\n".join(" ".join(chance.choices(topic, k=6)) for topic in TOPICS * 40))
    model = train(corpus, TrainSettings(method=method, dim=16))
    unit = model.vectors / np.linalg.norm(model.vectors, axis=1, keepdims=True)
    for topic in TOPICS:
        nearest = np.argsort(-unit @ unit[model.keys.index(topic[0])])[:4]
        assert {model.keys[row] for row in nearest} == set(topic)
    assert (model.subwords is not None) == (method == "fasttext")


def test_keys_come_by_frequency_with_their_real_counts(corpus_of):
    model = train(corpus_of("Fox, owl fox\n\nrare owl the THE\nthe the"), TrainSettings(min_count=2, dim=4, epochs=1))
    assert model.keys == ["the", "fox", "owl"]
    assert model.counts.tolist() == [4, 2, 2]
    assert model.document_counts.tolist() == [2, 1, 2]
    assert model.documents == 3
    assert (model.vectors.shape, model.vectors.dtype) == ((3, 4), np.float32)


def test_the_model_carries_the_tokenizer_that_made_its_keys(corpus_of):
    corpus = corpus_of("KIRMIZI Işık iPhone'un")
    turkish = train(corpus, TrainSettings(epochs=1), language="tr")
    assert turkish.keys == ["kırmızı", "ışık", "iphone"]
    assert turkish.tokenizer == Tokenizer(language="tr", lowercase=True)
    cased = train(corpus, TrainSettings(epochs=1, keep_case=True))
    assert cased.keys == ["KIRMIZI", "Işık", "iPhone'un"]
    assert cased.tokenizer == Tokenizer()


@pytest.mark.parametrize("method", ["word2vec", "fasttext"])
def test_the_origin_holds_no_folder_and_repeats_the_run(tmp_path, corpus_of, method):
    corpus = corpus_of(" ".join(random.Random(0).choices(TOPICS[0], k=25_000)))
    first = train(corpus, TrainSettings(method=method, dim=4, epochs=2, workers=1))
    origin = json.loads(json.dumps(first.origin))
    assert origin["corpus"] == ["corpus.txt"]
    assert tmp_path.name not in str(origin)
    assert None not in origin["settings"].values()
    again = train(corpus, TrainSettings(method=origin["method"], **origin["settings"]))
    np.testing.assert_array_equal(again.vectors, first.vectors)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", r"\(corpus.txt\) is empty"),
        ("...\n\n👍", "is empty"),
        ("a a a", "only one distinct word"),
        ("a a b b c", "no word .* reaches --min-count 3: lower it to 2"),
        ("a a a b", "only one word .* reaches --min-count 3: lower it to 1"),
    ],
)
def test_too_little_text_is_explained_and_leaves_no_scratch(tmp_path, monkeypatch, corpus_of, text, message):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(InputError, match=message):
        train(corpus_of(text), TrainSettings(min_count=3))
    assert [path.name for path in tmp_path.iterdir()] == ["corpus.txt"]
