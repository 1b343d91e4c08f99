"""Keeping the best rows of each query in a heap.

An entry packs a score and a row into one positive integer, which grows with the score and then with the word's
frequency. That breaks ties alike on every replica. Zero is an empty place.
"""

from typing import Any

import numpy as np

from nearword.kernels.instructions import LANES
from nearword.kernels.machine_code import kernel
from nearword.kernels.operands import Float32Rows, Float32s, Float32Stack, Int32Rows, Int32s, Int64Rows, Int64s
from nearword.kernels.rows import Table, cosine, fetch_ahead
from nearword.kernels.screening import above, first_of

_ROW_BITS = 31
_LAST_ROW = _ALL_BUT_SIGN = 2**31 - 1
#: A matrix product rounds a score by where its row stands, so an estimate may be this much too low.
_ROUNDING = 2e-6
_EPSILON = np.float32(1e-6)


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
        own, heap = cosines[query, 0], heaps[query]
        if positives:
            _multiply(cosines[query], positives)
        floor = _floor(heap) if positives or not _is_empty(heap) else _first_floor(own, heap)
        for start in range(0, len(own), LANES):
            bits = above(own, start, floor)
            while bits:
                at, bits = first_of(bits, start)
                if own[at] > floor:
                    _offer(table, queries[query], positives, rows[at] if len(rows) else first + at, heap)
                    floor = max(floor, _floor(heap))
    return 0


@kernel(nogil=True)
def offer_scores(rows: Int32s, scores: Float32s, heap: Int64s) -> int:
    for at in range(len(rows) if len(heap) else 0):
        keep(heap, scores[at], rows[at])
    return 0


@kernel()
def unpack(entries: Int64Rows, rows: Int32Rows, scores: Float32Rows) -> int:
    """From each query's sorted entries to its rows and their scores, best first and padded with -1."""
    for query in range(len(entries)):
        for at, entry in enumerate(entries[query, ::-1]):
            rows[query, at] = _LAST_ROW - (entry & _LAST_ROW) if entry else -1
            scores[query, at] = score_of(entry)
    return 0


def _offer(table: Table, factors: Float32Rows, positives: int, row: int, heap: Int64s) -> None:
    if not table.inverse_norms[row]:  # zeros have no direction
        return
    dividend = divisor = score = np.float32(1)
    for factor in range(len(factors)):
        score = min(max(cosine(table, row, factors[factor]), np.float32(-1)), np.float32(1))
        if factor < positives:
            dividend *= _shifted(score)
        else:
            divisor *= _shifted(score)
    keep(heap, dividend / (divisor + _EPSILON) if positives else score, row)


def keep(heap: Int64s, score: Any, row: int) -> None:
    # Adding zero makes -0 tie with 0.
    entry = _ordered(np.float32(score + np.float32(0)).view(np.int32)) + 2**31 << _ROW_BITS | _LAST_ROW - row
    if entry > heap[0]:
        _replace_least(heap, entry)


def _multiply(cosines: Float32Rows, positives: int) -> None:
    """Leaves the products in the first row, a whole row at a time."""
    dividend, divisor = cosines[0], cosines[min(positives, len(cosines) - 1)]
    for factor in range(len(cosines)):
        own, product = cosines[factor], dividend if factor < positives else divisor
        if factor in (0, positives):
            for at in range(len(own)):
                own[at] = _shifted(own[at])
        else:
            for at in range(min(len(own), len(product))):
                product[at] *= _shifted(own[at])
    if positives < len(cosines):
        for at in range(min(len(dividend), len(divisor))):
            dividend[at] /= divisor[at] + _EPSILON


def _shifted(cosine: Any) -> Any:
    """3CosMul's factors lie between 0 and 1."""
    return (cosine + np.float32(1)) * np.float32(0.5)


def _replace_least(heap: Int64s, entry: int) -> None:
    at = 0
    while 2 * at + 1 < len(heap):
        child = 2 * at + 1
        child += heap[min(child + 1, len(heap) - 1)] < heap[child]
        if heap[child] >= entry:
            break
        heap[at], at = heap[child], child
    heap[at] = entry


def _is_empty(heap: Int64s) -> bool:
    at = 0
    while at < len(heap) and not heap[at]:
        at += 1
    return at == len(heap)


def _first_floor(cosines: Float32s, heap: Int64s) -> Any:
    """From the estimates alone, which spares scoring the many rows that are the best so far. It borrows the heap."""
    least = np.float32(0)  # a row of zeros must not count
    for start in range(0, len(cosines), LANES):
        bits = above(cosines, start, least)
        while bits:
            at, bits = first_of(bits, start)
            keep(heap, cosines[at], at)
            least = max(least, score_of(heap[0]))
    floor = np.float32(_floor(heap) - 2 * _ROUNDING)
    heap[:] = 0
    return floor


def _floor(heap: Int64s) -> Any:
    least = score_of(heap[0])
    return np.float32(least - _ROUNDING * (1 + abs(least)))


def score_of(entry: int) -> Any:
    return np.int32(_ordered((entry >> _ROW_BITS) - 2**31)).view(np.float32) if entry else np.float32(-1e38)


def _ordered(bits: Any) -> Any:
    """Turns a float's bits into an integer that grows as the float does. It also turns it back."""
    return bits ^ _ALL_BUT_SIGN if bits < 0 else bits
