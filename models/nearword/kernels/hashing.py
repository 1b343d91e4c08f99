"""Finding keys in a hash table of flat arrays."""

from typing import NamedTuple
from zlib import crc32

import numpy as np

from nearword.kernels.instructions import prefetch
from nearword.kernels.machine_code import kernel
from nearword.kernels.operands import Bytes, Int32s, Int64s, UInt32s, Utf8

#: Ends a string of a list. UTF-8 never holds this byte.
END = 0xFF
#: A look-up mostly waits for memory, and this many can wait at once.
TOGETHER = 32

_ONES = 0xFFFFFFFF
_CRC = np.array([crc32(bytes([byte]), _ONES) ^ _ONES for byte in range(256)], np.int64)


class Buckets(NamedTuple):
    """Rows grouped by the CRC-32 of a string."""

    starts: Int32s
    rows: Int32s


class Keys(NamedTuple):
    buckets: Buckets
    offsets: UInt32s
    data: Bytes


@kernel()
def find_key(keys: Keys, key: bytes) -> int:
    """Its row, or -1."""
    return row_of(keys, key, digest(key))


@kernel()
def find_keys(keys: Keys, listed: bytes, rows: Int64s) -> int:
    """`find_key` for each string of a list. Returns how many are missing."""
    start = missing = 0
    for first in range(0, len(rows), TOGETHER):
        block, ahead = rows[first : first + TOGETHER], start
        for at in range(len(block)):
            end = end_of(listed, ahead)
            block[at], ahead = digest(listed[ahead:end]), end + 1
        fetch_keys(keys, block)
        for at in range(len(block)):
            end = end_of(listed, start)
            block[at], start = row_of(keys, listed[start:end], block[at]), end + 1
            missing += block[at] < 0
    return missing


def end_of(listed: Utf8, start: int, mark: int = END) -> int:
    while start < len(listed) and listed[start] < mark:
        start += 1
    return start


def digest(key: Utf8) -> int:
    """`zlib.crc32`."""
    value = _ONES
    for byte in key:
        value = _CRC[(value ^ byte) & 0xFF] ^ value >> 8
    return value ^ _ONES


def candidates(buckets: Buckets, hashed: int) -> Int32s:
    bucket = np.uint32(hashed) % np.uint32(max(len(buckets.starts) - 1, 1))
    return buckets.rows[buckets.starts[bucket] : buckets.starts[bucket + 1]]


def row_of(keys: Keys, key: Utf8, hashed: int) -> int:
    for row in candidates(keys.buckets, hashed):
        if _equal(keys.data[keys.offsets[row] : keys.offsets[row + 1]], key):
            return int(row)
    return -1


def fetch_keys(keys: Keys, hashes: Int64s) -> None:
    """Each loop takes every look-up one step further, so that their waits overlap."""
    for hashed in hashes:
        prefetch(candidates(keys.buckets, hashed).ctypes.data)
    for hashed in hashes:
        for row in candidates(keys.buckets, hashed):
            prefetch(keys.offsets[row:].ctypes.data)
    for hashed in hashes:
        for row in candidates(keys.buckets, hashed):
            prefetch(keys.data[keys.offsets[row] :].ctypes.data)


def _equal(first: Utf8, second: Utf8) -> bool:
    if len(first) != len(second):
        return False
    at = 0
    while at < len(first) and first[at] == second[at]:
        at += 1
    return at == len(first)
