"""Reading UTF-8 a character at a time."""

from typing import Any

import numpy as np

from nearword.kernels.hashing import end_of
from nearword.kernels.instructions import LANES
from nearword.kernels.machine_code import kernel
from nearword.kernels.operands import Bytes, Int32s, Int64Rows, Int64s, UInt32s, Utf8
from nearword.kernels.screening import above, first_of

_ZERO, _UNDERSCORE, _BAR, _COLON = b"0_|:"
_FNV_BASIS, _FNV_PRIME = 2166136261, 16777619


@kernel()
def sketch_words(listed: bytes, letters: UInt32s, lengths: Bytes) -> int:
    start = 0
    for at in range(len(letters)):
        end = end_of(listed, start)
        letters[at], lengths[at] = sketch(listed[start:end])
        start = end + 1
    return 0


@kernel(nogil=True)
def screen_sketches(
    word: bytes, letters: UInt32s, lengths: Bytes, closeness: Int32s, found: Int64Rows, counts: Int64s
) -> int:
    """For none, one and two edits, as far as `found` goes: the first sketches that are so many from the word's.

    An edit adds at most one letter and removes at most one, which rules out nearly every word unread.
    """
    own, length = sketch(word)
    counts[:], limit = 0, len(found)
    for first in range(0, len(letters), len(closeness)):
        block, sizes = letters[first : first + len(closeness)], lengths[first : first + len(closeness)]
        for at in range(min(len(block), len(closeness))):
            closeness[at] = -_capped_count(np.uint32(block[at] & ~own), np.uint32(own & ~block[at]))
        for at in range(min(len(sizes), len(closeness))):
            closeness[at] = min(closeness[at], -abs(np.int32(np.int32(sizes[at]) - np.int32(length))))
        for start in range(0, len(block), LANES):
            bits = above(closeness[: len(block)], start, -limit)
            while bits:
                at, bits = first_of(bits, start)
                edits = -closeness[at]
                if counts[edits] < found.shape[1]:
                    found[edits, counts[edits]] = first + at
                    counts[edits] += 1
        while limit and counts[limit - 1] == found.shape[1]:
            limit -= 1
    return 0


@kernel(nogil=True)
def hash_words(marked: bytes, ends: Int64s, min_n: int, max_n: int, buckets: int, rows: Int64s, bounds: Int64s) -> int:
    """fastText's bucket for each n-gram of some words, which lie end to end. It is FNV-1a, and n counts characters."""
    count = bounds[0] = 0
    for number, end in enumerate(ends):
        word = marked[ends[number - 1] if number else 0 : end]
        for start in range(len(word)):
            hashed, n = _FNV_BASIS, 0
            for at in range(start, start if _continues(word, start) else len(word)):
                # fastText hashes `int8_t`, so a byte above 127 is sign-extended. Models depend on that.
                hashed = (hashed ^ (word[at] - 2 * (word[at] & 128))) * _FNV_PRIME & 0xFFFFFFFF
                if _continues(word, at + 1):
                    continue
                n += 1
                if n > max_n:
                    break
                # The boundary marks are not n-grams on their own.
                if n >= min_n and (n > 1 or 0 < start < len(word) - 1):
                    rows[count], count = hashed % buckets, count + 1
        bounds[number + 1] = count
    return count


def sketch(word: Utf8) -> tuple[int, int]:
    """A set of the word's characters in 32 bits, and its length. Bit 0 stands for ASCII punctuation."""
    letters = length = at = 0
    while at < len(word):
        point, at = character_at(word, at)
        if point:
            letters |= 1 if point < _ZERO or point in (_UNDERSCORE, _BAR, _COLON) else 2 << point % 31
        length += 1
    return letters, min(length, 255)


def character_at(text: Utf8, at: int) -> tuple[int, int]:
    """Its code point, and where it ends."""
    point = text[at] + 0
    if point < 0x80:
        return point, at + 1
    size = 2 + (point >= 0xE0) + (point >= 0xF0)
    point &= 0x7F >> size
    for byte in text[at + 1 : at + size]:
        point = point << 6 | byte & 0x3F
    return point, at + size


def _capped_count(added: Any, removed: Any) -> Any:
    """How many bits the larger set has, up to three. AVX2 has no instruction for the full count."""
    count = np.int32(0)
    for _ in range(3):
        count = np.int32(count + (np.uint32(added | removed) != 0))
        added, removed = np.uint32(added & np.uint32(added - 1)), np.uint32(removed & np.uint32(removed - 1))
    return count


def _continues(word: Utf8, at: int) -> bool:
    return at < len(word) and word[at] & 0xC0 == 0x80
