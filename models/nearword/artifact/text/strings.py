"""Strings and hash tables as flat arrays, so that opening millions of keys costs nothing and workers share them."""

import io
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from nearword.arrays import Integers
from nearword.kernels.hashing import END, Buckets
from nearword.kernels.strings import Packed, list_strings, measure_strings

LIST_END = bytes([END])
#: A lone surrogate, which no stored string holds.
DECODED_END = LIST_END.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    # A lone surrogate can come from a command line or a Python caller. It must miss, not raise.
    return text.encode("utf-8", "backslashreplace")


def listed(strings: Sequence[str], errors: str = "backslashreplace") -> bytes:
    """How kernels take many strings at once."""
    try:
        return LIST_END.join(map(str.encode, strings))
    except UnicodeEncodeError:
        return LIST_END.join([string.encode("utf-8", errors) for string in strings])


class Strings:
    """A list of strings: their UTF-8 bytes end to end in `NAME`, cut at `NAME_offsets`."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]], name: str) -> None:
        data, offsets, none = arrays[name], arrays[f"{name}_offsets"], np.empty(0, np.uint32)
        # Indexing a memoryview is several times as fast as indexing an array.
        self.bytes, self.offsets = data.data, offsets.data
        narrow, wide = (offsets, none) if offsets.dtype == np.uint32 else (none, offsets)
        self._packed = Packed(data, narrow, wide.view(np.int64))

    @staticmethod
    def pack(strings: Iterable[str], name: str) -> dict[str, NDArray[Any]]:
        data = io.BytesIO()
        offsets = np.cumsum(np.fromiter(chain([0], map(data.write, map(encode, strings))), np.int64))
        return {
            name: np.frombuffer(data.getvalue(), np.uint8),
            f"{name}_offsets": offsets.astype(np.promote_types(np.uint32, np.min_scalar_type(offsets[-1]))),
        }

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> str:
        return str(self.bytes[self.offsets[row] : self.offsets[row + 1]], "utf-8")

    def take(self, rows: Iterable[int]) -> list[str]:
        chosen = np.ascontiguousarray(rows, np.int64) if isinstance(rows, np.ndarray) else np.fromiter(rows, np.int64)
        data = np.empty(measure_strings(self._packed, chosen), np.uint8)
        list_strings(self._packed, chosen, data)
        strings = str(data.data, "utf-8", "surrogateescape").split(DECODED_END)
        strings.pop()
        return strings


class HashTable:
    """Rows grouped by the CRC-32 of a string. The caller compares the few candidates in a bucket."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self.buckets = Buckets(arrays["bucket_starts"], arrays["bucket_rows"])
        self._starts, self._rows = (array.data for array in self.buckets)

    @staticmethod
    def pack(strings: Sequence[str], rows: Integers) -> dict[str, NDArray[Any]]:
        size = len(strings) + 1
        buckets = np.fromiter(map(crc32, map(encode, strings)), np.int64, len(strings)) % size
        return {
            "bucket_starts": np.cumsum(np.bincount(buckets + 1, minlength=size + 1), dtype=np.int32),
            "bucket_rows": rows[np.argsort(buckets, kind="stable")].astype(np.int32),
        }

    def candidates(self, encoded: bytes) -> Sequence[int]:
        """Rows in the order that `pack` was given them."""
        bucket = crc32(encoded) % (len(self._starts) - 1)
        return self._rows[self._starts[bucket] : self._starts[bucket + 1]]
