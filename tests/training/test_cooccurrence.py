import numpy as np
import pytest

from nearword.errors import InputError
from nearword.training import cooccurrence
from nearword.training.batches import BatchWriter
from nearword.training.cooccurrence import count_pairs


@pytest.mark.parametrize("seed", range(4))
def test_counts_match_a_plain_loop_however_the_file_is_chunked(tmp_path, monkeypatch, seed):
    random = np.random.default_rng(seed)
    monkeypatch.setattr(cooccurrence, "_READ_BYTES", 50)
    monkeypatch.setattr(cooccurrence, "_CHUNK_TOKENS", 10 ** (seed + 1))
    keys = ["é\u00a0x", *"abcdefgh", "unseen"]
    lines = [random.choice([*keys[:-1], "rare"], random.integers(0, 15)).tolist() for _ in range(80)]
    weights = 1 / np.arange(1, 2 + 2 * seed)
    expected = np.zeros((len(keys), len(keys)))
    with (tmp_path / "tokens").open("wb") as file:
        writer = BatchWriter(file)
        for line in lines:
            writer.write(line)
            writer.end_document()
            rows = [keys.index(token) for token in line if token in keys]
            for i, word in enumerate(rows):
                for j, other in enumerate(rows):
                    if 0 < abs(i - j) <= len(weights):
                        expected[word, other] += weights[abs(i - j) - 1]
    np.testing.assert_allclose(count_pairs(tmp_path / "tokens", keys, weights).toarray(), np.tril(expected), 1e-5)


def test_a_list_of_single_words_is_refused(tmp_path):
    (tmp_path / "tokens").write_text("a\nb\na\n")
    with pytest.raises(InputError, match="No two kept words share a line"):
        count_pairs(tmp_path / "tokens", ["a", "b"], [1.0])
