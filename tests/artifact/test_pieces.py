import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from tokenizers import Padding, Tokenizer, Truncation, models, piece_normalizers, pre_tokenizers

from nearword.artifact.pieces import Pieces

TABLE = np.random.default_rng(0).normal(size=(8, 4)).astype(np.float32)
MODELS = {
    "wordpiece": lambda: models.WordPiece({"[UNK]": 0, "ab": 1, "##c": 2}),
    "bpe": lambda: models.BPE({"?": 0, "ab": 1, "c": 2, "a": 3, "b": 4}, [("a", "b")], unk_token="?"),
    "bpe without unknown": lambda: models.BPE({"a": 0, "ab": 1, "c": 2, "b": 3}, [("a", "b")], dropout=0.9),
    "unigram": lambda: models.Unigram([("<unk>", 0), ("ab", -1), ("c", -2)], 0),
    "unigram without unknown": lambda: models.Unigram([("a", -3), ("ab", -1), ("c", -2), ("b", -3)]),
}


def pieces_of(tokenizer, table=TABLE):
    return Pieces(Pieces.build(table, definition=tokenizer.to_str()))


@pytest.fixture(params=MODELS)
def pieces(request):
    tokenizer = Tokenizer(MODELS[request.param]())
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.add_special_tokens(["[PAD]"])
    tokenizer.padding, tokenizer.truncation = Padding(length=6), Truncation(2)
    return pieces_of(tokenizer)


def test_a_word_is_the_mean_of_its_pieces_without_padding_or_truncation(pieces):
    assert [piece.lstrip("#") for piece in pieces.pieces("abcc")] == ["ab", "c", "c"]
    np.testing.assert_allclose(pieces.vector("abcc"), TABLE[[1, 2, 2]].mean(axis=0), rtol=1e-6)


def test_a_word_that_cannot_be_spelled_in_full_has_no_vector(pieces):
    for word in ["", " ", "🦦", "ab🦦", "[PAD]", "[UNK]", "<unk>", "ab\ud800", "ab" + "c" * 300]:
        assert (pieces.vector(word), pieces.pieces(word)) == (None, [])


def test_a_bare_space_mark_and_rows_of_zeros_are_no_vector():
    tokenizer = Tokenizer(models.Unigram([("<unk>", 0), ("▁", -1), ("▁a", -1), ("b", -1)], 0))
    tokenizer.piece_normalizer = piece_normalizers.Metaspace()
    assert pieces_of(tokenizer).pieces("b") == ["▁", "b"]
    assert pieces_of(tokenizer).vector("▁") is None
    assert pieces_of(tokenizer, 0 * TABLE).vector("a") is None


def test_threads_get_the_same_vectors(pieces):
    words = ["ab" + "c" * (n % 9) for n in range(200)]
    with ThreadPoolExecutor(4) as pool:
        assert np.array_equal(list(pool.map(pieces.vector, words)), list(map(pieces.vector, words)))


@pytest.mark.skipif(sys.platform != "linux", reason="counts threads in /proc")
def test_no_thread_is_started():
    script = f"""
import os
from nearword.artifact.pieces import Splitter
before = len(os.listdir("/proc/self/task"))
splitter = Splitter({json.dumps(Tokenizer(MODELS["unigram"]()).to_str())})
assert len(splitter.rows("ab" * 128)) == 128 and not splitter.rows("ab" * 500_000)
assert len(os.listdir("/proc/self/task")) == before
"""
    subprocess.run([sys.executable, "-c", script], check=True)
