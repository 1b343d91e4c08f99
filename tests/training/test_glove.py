import numpy as np
import pytest

from nearword.training import glove
from nearword.training.cooccurrence import count_pairs
from nearword.training.glove import learn_glove

KEYS = [str(word) for word in range(61)]


@pytest.fixture
def tokens(tmp_path, monkeypatch):
    """Words 0 to 59 in three topics that never share a line. Word 60 is nowhere."""
    monkeypatch.setattr(glove, "_GROUP_WORDS", 16)
    random = np.random.default_rng(0)
    lines = [" ".join(map(str, random.integers(0, 20, 10) + 20 * (line % 3))) for line in range(600)]
    (tmp_path / "tokens").write_text("\n".join(lines))
    return tmp_path / "tokens"


def test_words_end_nearest_to_their_own_topic(tokens):
    vectors = learn_glove(tokens, KEYS, dim=20)
    assert vectors.shape == (61, 20)
    assert not vectors[60].any()
    units = vectors[:60] / np.linalg.norm(vectors[:60], axis=1, keepdims=True)
    nearest = (units @ units.T - 2 * np.eye(60)).argmax(1)
    assert (nearest // 20 == np.arange(60) // 20).mean() > 0.95


def test_a_seed_repeats_with_any_number_of_workers(tokens):
    one, three, other = (learn_glove(tokens, KEYS, dim=8, seed=s, workers=w) for s, w in [(1, 1), (1, 3), (2, 1)])
    np.testing.assert_array_equal(one, three)
    assert not np.allclose(one, other)


def test_tiles_hold_every_pair_once_with_its_weight(tokens):
    counts = count_pairs(tokens, KEYS, [1, 0.5])
    starts, pairs, weights = glove._tile(counts, 4, 30.0, np.random.default_rng(0))
    group, other = np.divmod(np.repeat(np.arange(16), np.diff(starts)), 4)
    found = np.zeros((61, 61))
    np.add.at(found, (pairs["word"] * 4 + group, pairs["context"] * 4 + other), np.exp(pairs["value"]))
    np.testing.assert_allclose(found, counts.toarray(), 1e-5)
    np.testing.assert_allclose(weights, np.minimum(np.exp(pairs["value"]) / 30, 1) ** 0.75, 1e-5)


def test_descent_fits_the_log_counts():
    random = np.random.default_rng(0)
    pairs = np.array([(i, j, random.uniform(0, 4)) for i in range(5) for j in range(5)], glove._PAIR)
    left, right = random.normal(0, 0.1, (2, 5, 16)).astype(np.float32)
    left_state, right_state = np.tile(np.float32([0, 1, 1]), (2, 5, 1))
    for _ in range(300):
        glove._descend(pairs, np.ones(25, np.float32), left, right, left_state, right_state, 0.5, 16)
    fitted = left @ right.T + left_state[:, :1] + right_state[:, 0]
    np.testing.assert_allclose(fitted.ravel(), pairs["value"], atol=0.01)
