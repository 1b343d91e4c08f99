"""Keys to row numbers and back."""

from collections.abc import Iterator, Sequence
from zlib import crc32

import numpy as np

from nearword.artifact.part import Part
from nearword.artifact.strings import HashTable, Strings, encode


class Vocabulary(Strings):
    """Distinct keys, the most frequent first. `vocabulary[row]` is a key and `vocabulary.row(key)` its row."""

    def __init__(self, part: Part) -> None:
        super().__init__(part.arrays, "keys")
        self._table = HashTable(part.arrays)

    @staticmethod
    def build(keys: Sequence[str]) -> Part:
        return Part(Strings.pack(keys, "keys") | HashTable.pack(keys, np.arange(len(keys))))

    def row(self, key: str) -> int | None:
        # `HashTable.candidates`, written out: this is the one step for every word of every request.
        encoded, offsets, table = encode(key), self.offsets, self._table
        bucket = crc32(encoded) % table.buckets
        at, end = table.starts[bucket], table.starts[bucket + 1]
        while at < end:
            row = table.rows[at]
            if self.bytes[offsets[row] : offsets[row + 1]] == encoded:
                return row
            at += 1
        return None

    def __iter__(self) -> Iterator[str]:
        return map(self.__getitem__, range(len(self)))
