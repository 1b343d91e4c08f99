import numpy as np
import pytest
from rapidfuzz.distance import OSA

import nearword
from nearword.artifact.text.tokenizer import Tokenizer
from nearword.builder.embeddings import NgramTable

KEYS = ["the", "traded", "closer", "umbrella", "tracked", "cluster", "a380", "ox"]


@pytest.fixture(scope="module")
def model(make_model):
    table = np.random.default_rng(0).normal(size=(50, 8)).astype(np.float32)
    return make_model(KEYS, subwords=NgramTable(table, 3, 6))


@pytest.mark.parametrize(
    ("word", "resolved", "source"),
    [
        ("Umbrela", "umbrella", "spelling"),
        # A letter left out is likelier than a wrong one, even against a more frequent key.
        ("traked", "tracked", "spelling"),
        ("cluser", "cluster", "spelling"),
        ("Umbrella", "umbrella", "normalized"),
        ("a381", None, "subword"),
        ("ax", None, "subword"),
        ("zeppelin", None, "subword"),
    ],
)
def test_a_misspelling_resolves_before_subwords_only_when_asked(model, word, resolved, source):
    assert model.resolve(word, lookup="spelling")[1:3] == (resolved, source)
    assert model.vectors([word] * 70, lookup="spelling").inputs[0][1:3] == (resolved, source)
    assert model.resolve(word).source != "spelling"


def test_a_correction_has_its_keys_vector_and_counts_as_out_of_vocabulary(model):
    assert list(model.neighbors("umbrela", lookup="spelling")) == list(model.neighbors("umbrella"))
    assert model.resolve("umbrela", lookup="spelling").oov
    found = model.document_vectors(["teh umbrela", "the umbrella"], lookup="spelling")
    np.testing.assert_array_equal(*found.array)
    assert found.oov_tokens == [2, 0]


def test_a_text_of_misspellings_has_neighbours_without_subwords(make_model):
    assert make_model(KEYS).neighbors(text="umbrela", lookup="spelling", k=1).words == ["umbrella"]


def test_item_ids_are_never_corrected(tmp_path):
    items = nearword.train([["boots", "socks"]] * 5, tmp_path / "items", method="item2vec", dim=2, epochs=1)
    assert items.resolve("bootz", lookup="spelling").source == "unknown"


@pytest.mark.parametrize("language", [None, "tr"])
def test_a_slip_is_measured_against_each_keys_plainest_form(make_model, language):
    keys = ["ΟΔΟΣ", "\u0301odos", "Ödos", "odo s", "ISI", "İsi", "ﬁsi", "ёжик", "Ежик", "odos"]
    spellings = make_model(keys, tokenizer=Tokenizer(language)).artifact.spellings
    for word in "οδοσς", "odoss", "issi", "ежиик":
        distances = [(OSA.distance(spellings.plain(word), spellings.plain(key)), row) for row, key in enumerate(keys)]
        expected = sorted(each for each in distances if each[0] <= 1 + (len(word) > 4))
        assert [each[:2] for each in spellings.misspelled(word)] == expected != []
