"""Keeping the best rows of each query in a heap.

An entry packs a score and a row into one positive integer, which grows with the score and then with the word's
frequency. That breaks ties alike on every replica. Zero is an empty place.
"""

from typing import Any

import numpy as np

from nearword.kernels.machine_code import kernel
from nearword.kernels.operands import Float32Rows, Float32s, Float32Stack, Int32Rows, Int64Rows, Int64s
from nearword.kernels.rows import Table, cosine, fetch_ahead

_ROW_BITS = 31
_LAST_ROW = _ALL_BUT_SIGN = 2**31 - 1
#: A matrix product rounds a score by where its row stands, so an estimate may be this much too low.
_ROUNDING = 2e-6
_SCREENED_TOGETHER = 32


@kernel(nogil=True)
def offer_rows(table: Table, queries: Float32Stack, positives: int, rows: Int64Rows, heaps: Int64Rows) -> int:
    """Scores each query's ascending `rows`, or the one list that they share. A row may be negative, or come twice.

    A query is one unit vector or, if there are `positives`, the factors of a product.
    """
    for query in range(len(queries)):
        own, previous = rows[query % len(rows)], -1
        for at, row in enumerate(own):
            fetch_ahead(table, own, at)
            if row > previous:
                _offer(table, queries[query], positives, row, heaps[query])
                previous = row
    return 0


@kernel(nogil=True)
def offer_estimates(
    table: Table,
    queries: Float32Stack,
    positives: int,
    first: int,
    rows: Int64s,
    cosines: Float32Stack,
    heaps: Int64Rows,
) -> int:
    """`offer_rows` for those rows that rough `cosines` leave a chance. Without `rows`, they count from `first`."""
    for query in range(len(queries)):
        own, heap = cosines[query], heaps[query]
        for start in range(0, own.shape[1], _SCREENED_TOGETHER):
            floor, end = _floor(heap), min(start + _SCREENED_TOGETHER, own.shape[1])
            if not positives and not _any_above(own[0, start:end], floor):
                continue
            for at in range(start, end):
                if (_rough_product(own, positives, at) if positives else own[0, at]) > floor:
                    _offer(table, queries[query], positives, rows[at] if len(rows) else first + at, heap)
                    floor = _floor(heap)
    return 0


@kernel()
def unpack(entries: Int64Rows, rows: Int32Rows, scores: Float32Rows) -> int:
    """From each query's sorted entries to its rows and their scores, best first and padded with -1."""
    for query in range(len(entries)):
        for at, entry in enumerate(entries[query, ::-1]):
            rows[query, at] = _LAST_ROW - (entry & _LAST_ROW) if entry else -1
            scores[query, at] = _score_of(entry)
    return 0


def _offer(table: Table, factors: Float32Rows, positives: int, row: int, heap: Int64s) -> None:
    if not table.inverse_norms[row]:  # zeros have no direction
        return
    above = below = score = np.float32(1)
    for factor in range(len(factors)):
        score = min(max(cosine(table, row, factors[factor]), np.float32(-1)), np.float32(1))
        above, below = _times(above, below, score, factor < positives)
    bits = np.float32(_quotient(above, below) if positives else score).view(np.int32)
    entry = _ordered(bits) + 2**31 << _ROW_BITS | _LAST_ROW - row
    if entry > heap[0]:
        _replace_least(heap, entry)


def _rough_product(cosines: Float32Rows, positives: int, at: int) -> Any:
    above = below = np.float32(1)
    for factor in range(len(cosines)):
        above, below = _times(above, below, cosines[factor, at], factor < positives)
    return _quotient(above, below)


def _times(above: Any, below: Any, factor: Any, positive: bool) -> tuple[Any, Any]:
    """3CosMul multiplies cosines that are shifted to lie between 0 and 1."""
    shifted = (factor + np.float32(1)) * np.float32(0.5)
    return (above * shifted, below) if positive else (above, below * shifted)


def _quotient(above: Any, below: Any) -> Any:
    return above / (below + np.float32(1e-6))


def _replace_least(heap: Int64s, entry: int) -> None:
    at = 0
    while 2 * at + 1 < len(heap):
        child = 2 * at + 1
        child += heap[min(child + 1, len(heap) - 1)] < heap[child]
        if heap[child] >= entry:
            break
        heap[at], at = heap[child], child
    heap[at] = entry


def _floor(heap: Int64s) -> Any:
    least = _score_of(heap[0])
    return np.float32(least - _ROUNDING * (1 + abs(least)))


def _any_above(scores: Float32s, floor: Any) -> bool:
    found = False
    for at in range(len(scores)):
        found |= scores[at] > floor
    return found


def _score_of(entry: int) -> Any:
    return np.int32(_ordered((entry >> _ROW_BITS) - 2**31)).view(np.float32) if entry else np.float32(-1e38)


def _ordered(bits: Any) -> Any:
    """Turns a float's bits into an integer that grows as the float does. It also turns it back."""
    return bits ^ _ALL_BUT_SIGN if bits < 0 else bits
