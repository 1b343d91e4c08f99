"""Keys to row numbers and back."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from nearword.artifact.text.strings import HashTable, Strings, encode, listed
from nearword.kernels.hashing import Keys, find_key, find_keys
from nearword.store.part import Part


class Vocabulary(Strings):
    """Distinct keys, the most frequent first. `vocabulary[row]` is a key and `vocabulary.row(key)` its row."""

    def __init__(self, part: Part) -> None:
        super().__init__(part.arrays, "keys")
        #: What kernels read.
        self.keys = Keys(HashTable(part.arrays).buckets, part.arrays["keys_offsets"], part.arrays["keys"])

    @staticmethod
    def build(keys: Sequence[str]) -> Part:
        return Part(Strings.pack(keys, "keys") | HashTable.pack(keys, np.arange(len(keys))))

    def row(self, key: str) -> int | None:
        row = find_key(self.keys, encode(key))
        return None if row < 0 else row

    def rows(self, keys: Sequence[str]) -> list[int | None]:
        """`row` of each key."""
        return [None if row < 0 else row for row in self.find(keys)[0].tolist()]

    def find(self, keys: Sequence[str]) -> tuple[NDArray[np.int64], int]:
        """Each key's row or -1, and how many are missing."""
        rows = np.empty(len(keys), np.int64)
        return rows, find_keys(self.keys, listed(keys), rows)

    @cached_property
    def alphabet(self) -> frozenset[str]:
        """Every character that some key holds."""
        return frozenset(str(self.bytes, "utf-8"))

    def __iter__(self) -> Iterator[str]:
        return map(self.__getitem__, range(len(self)))
