"""Vectors for unseen words, from character n-grams as fastText makes them."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from nearword.arrays import Floats, Integers
from nearword.artifact.text.strings import encode
from nearword.artifact.vectors import DType, Vectors, blocks, means
from nearword.kernels.characters import hash_words
from nearword.store.part import Part


class Ngrams:
    """A table of hash buckets. A word's vector is the mean of the rows that its n-grams hash to."""

    def __init__(self, part: Part, slots: Part | None = None) -> None:
        self.table = Vectors(part)
        #: Each bucket's row of `table`, where the buckets that training never touched share one.
        self._slots = slots.arrays["rows"] if slots else None
        self.buckets = len(self.table if self._slots is None else self._slots)
        self.min_n: int = part.settings["min_n"]
        self.max_n: int = part.settings["max_n"]

    @staticmethod
    def build(table: Floats, *, min_n: int, max_n: int, dtype: DType = "float32") -> Part:
        return Part(Vectors.build(table, dtype).arrays, {"min_n": min_n, "max_n": max_n})

    @staticmethod
    def compact(table: Floats) -> tuple[Floats, Part | None]:
        """`table` with one row for all its unused buckets, and its slots, if most buckets are unused."""
        sample = table[:: len(table) // 101 + 1]
        unused = np.median(sample, axis=0)
        if 2 * (sample == unused).all(axis=1).sum() <= len(sample):
            return table, None
        used = np.concatenate([(table[block] != unused).any(axis=1) for block in blocks(len(table), 65_536)])
        return np.vstack([unused, table[used]]), Part({"rows": np.cumsum(used, dtype=np.int32) * used})

    def by_bucket(self) -> Floats:
        """The table with a row for every bucket."""
        return self.table.stored(slice(None) if self._slots is None else self._slots)

    def pieces(self, word: str) -> list[str]:
        """The n-grams of `word`, in the order of `rows`."""
        marked = f"<{word}>"
        return [
            marked[start : start + n]
            for start in range(len(marked))
            for n in range(self._shortest(start, len(marked)), min(self.max_n, len(marked) - start) + 1)
        ]

    def rows(self, word: str) -> list[int]:
        """The bucket of each n-gram."""
        rows: list[int] = _buckets([encode(word)], self.min_n, self.max_n, self.buckets)[0].tolist()
        return rows

    def vector(self, word: str) -> Floats | None:
        """None for a word too short for any n-gram, or whose buckets hold only zeros."""
        return self.vectors([word])[0]

    def vectors(self, words: Sequence[str]) -> list[Floats | None]:
        buckets, bounds = _buckets(list(map(encode, words)), self.min_n, self.max_n, self.buckets)
        found = means(*self.table.sums(buckets if self._slots is None else self._slots.take(buckets), bounds))
        return found if all(words) else [vector if word else None for word, vector in zip(words, found, strict=True)]

    def _shortest(self, start: int, length: int) -> int:
        # The boundary marks are not n-grams on their own.
        return max(self.min_n, 2 if start in (0, length - 1) else 1)


def hash_ngrams(words: Sequence[bytes], *, min_n: int, max_n: int, buckets: int) -> tuple[Integers, Integers]:
    """`Ngrams.rows` for many words at once: the index of each n-gram's word, and its bucket."""
    rows, bounds = _buckets(words, min_n, max_n, buckets)
    return np.arange(len(words)).repeat(np.diff(bounds)), rows


def _buckets(words: Sequence[bytes], min_n: int, max_n: int, buckets: int) -> tuple[Integers, Integers]:
    """Those of all the words end to end, and the bounds of each word's."""
    marked, lengths = b"<" + b"><".join(words) + b">", [len(word) + 2 for word in words]
    sizes = max(min(max_n, max(lengths, default=0)) - min_n + 1, 0)
    rows, bounds = np.empty(len(marked) * sizes, np.int64), np.empty(len(words) + 1, np.int64)
    count = hash_words(marked, np.fromiter(accumulate(lengths), np.int64), min_n, max_n, buckets, rows, bounds)
    return rows[:count], bounds
