import numpy as np
import pytest

from nearword.errors import InvalidRequestError
from nearword.training import ppmi
from nearword.training.cooccurrence import count_pairs
from nearword.training.ppmi import learn_ppmi

TEXT = (
    "the king rules the castle\nthe queen rules the castle\nthe king eats an apple\nthe queen eats a banana\n"
    "the royal castle is grand\na banana is sweet fruit\nan apple is sweet fruit\nthe man eats an apple\n"
    "the woman eats a banana\nthe king and queen are royal\n"
)
KEYS = list(dict.fromkeys(TEXT.split()))


@pytest.fixture
def tokens(tmp_path):
    (tmp_path / "tokens").write_text(TEXT)
    return tmp_path / "tokens"


def test_the_ten_line_example(tokens):
    vectors = learn_ppmi(tokens, KEYS, dim=5, window=2, smoothing=1, shift=1, svd_power=1)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    scores = vectors @ vectors[KEYS.index("king")]
    nearest = {KEYS[row]: round(float(scores[row]), 2) for row in np.argsort(-scores)[1:5]}
    assert nearest == {"queen": 0.90, "are": 0.88, "the": 0.74, "castle": 0.65}


@pytest.mark.parametrize(("smoothing", "shift", "power"), [(0.75, 1, 0.5), (1, 2, 0), (0.5, 1.5, 1)])
def test_vectors_match_a_dense_svd(tokens, monkeypatch, smoothing, shift, power):
    monkeypatch.setattr(ppmi, "_BLOCK", 7)
    lower = count_pairs(tokens, KEYS, [1.0] * 3).toarray().astype(float)
    counts = lower + np.tril(lower, -1).T
    contexts = counts.sum(0) ** smoothing
    ratios = counts / counts.sum(1, keepdims=True) / (contexts / contexts.sum()) / shift
    left, strengths, _ = np.linalg.svd(np.log(np.maximum(ratios, 1)))
    expected = left[:, :6] * strengths[:6] ** power
    found = learn_ppmi(tokens, KEYS, dim=6, window=3, smoothing=smoothing, shift=shift, svd_power=power, workers=2)
    np.testing.assert_allclose(found @ found.T, expected @ expected.T, atol=1e-3)


def test_a_sketch_narrower_than_the_vocabulary_finds_the_strong_directions(tmp_path):
    random = np.random.default_rng(0)
    lines = [" ".join(map(str, random.integers(0, 50, 12) + 50 * (line % 4))) for line in range(2000)]
    (tmp_path / "tokens").write_text("\n".join(lines))
    vectors = learn_ppmi(tmp_path / "tokens", [str(word) for word in range(200)], dim=4)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    np.testing.assert_allclose(vectors @ vectors.T, np.kron(np.eye(4), np.ones((50, 50))), atol=0.01)


def test_missing_rank_and_lonely_words_give_zeros(tokens):
    vectors = learn_ppmi(tokens, [*KEYS, "lonely"], dim=40, svd_power=0)
    assert vectors.shape == (len(KEYS) + 1, 40)
    assert vectors[:-1].any(axis=1).all()
    assert not vectors[-1].any()
    assert not vectors[:, len(KEYS) :].any()


def test_a_shift_that_leaves_nothing_is_refused(tokens):
    with pytest.raises(InvalidRequestError, match="--shift 1000"):
        learn_ppmi(tokens, KEYS, dim=5, shift=1000)
