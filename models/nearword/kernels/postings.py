"""Adding up and comparing posting lists. Every list of documents is in ascending order."""

from typing import NamedTuple

import numpy as np

from nearword.kernels.instructions import LANES, trailing_zeros
from nearword.kernels.machine_code import kernel
from nearword.kernels.operands import Bytes, Float32s, Int32s, Int64s
from nearword.kernels.screening import above, first_of
from nearword.kernels.selection import keep, score_of


class Lists(NamedTuple):
    """Those of all terms, end to end."""

    starts: Int64s
    rows: Int32s
    weights: Float32s


@kernel(nogil=True)
def add_list(
    rows: Int32s, weights: Float32s, boost: float, allowed: Bytes, totals: Float32s, heap: Int64s, floor: Float32s
) -> int:
    """Adds to the totals. If allowed ones above `floor` fill the empty `heap`, their least is the new floor."""
    bar = floor[0] if len(heap) else np.float32(np.inf)
    for at in range(min(len(rows), len(weights))):
        row = np.uint32(rows[at])
        totals[row] += np.float32(boost) * weights[at]
        if totals[row] > bar and (not len(allowed) or allowed[row]):
            keep(heap, totals[row], rows[at])
            bar = floor[0] = max(bar, score_of(heap[0]))
    return 0


@kernel(nogil=True)
def raise_to_lists(lists: Lists, terms: Int64s, boosts: Float32s, totals: Float32s) -> int:
    """Gives every document its best weight among the `terms`."""
    for number, term in enumerate(terms):
        for at in range(lists.starts[term], lists.starts[term + 1]):
            totals[lists.rows[at]] = max(totals[lists.rows[at]], boosts[number] * lists.weights[at])
    return 0


@kernel(nogil=True)
def rows_reaching(totals: Float32s, least: float, allowed: Bytes, rows: Int32s) -> int:
    """How many allowed documents have `least` or more. It stops once they fill `rows`."""
    count, below = 0, np.float32(least * (1 - 2e-7))
    for start in range(0, len(totals), LANES):
        bits = above(totals, start, below)
        while bits:
            if count == len(rows):
                return count
            row, bits = first_of(bits, start)
            rows[count] = row
            count += not len(allowed) or allowed[row] > 0
    return count


@kernel(nogil=True)
def add_held(holders: Int32s, weights: Float32s, boost: float, rows: Int32s, totals: Float32s) -> int:
    """`add_list`, for the totals of `rows` alone."""
    place = 0
    for at, row in enumerate(rows):
        place = _seek(holders, place, row)
        if place < len(holders) and holders[place] == row:
            totals[at] += np.float32(boost) * weights[place]
    return 0


@kernel(nogil=True)
def mark_held(holders: Int32s, rows: Int32s, marks: Bytes) -> int:
    place = 0
    for at, row in enumerate(rows):
        place = _seek(holders, place, row)
        marks[at] |= place < len(holders) and holders[place] == row
    return 0


@kernel()
def blend_scores(
    inverse_norms: Float32s, bm25: Float32s, blend: float, cutoff: float, rows: Int32s, scores: Float32s
) -> int:
    """From cosines to hybrid scores, unless `bm25` is empty. The matches move to the front, and are counted."""
    highest, count = np.float32(1e-30), 0
    for score in bm25:
        highest = max(highest, score)
    for at, row in enumerate(rows):
        score = min(max(scores[at], np.float32(-1)), np.float32(1))
        matches = score >= np.float32(cutoff) and inverse_norms[row] > 0
        if len(bm25):
            matches |= bm25[at] > 0
            score = np.float32(1 - blend) * bm25[at] / highest + np.float32(blend) * score
        rows[count], scores[count] = row, score
        count += int(matches)
    return count


def _seek(holders: Int32s, low: int, row: int) -> int:
    """The first place from `low` on that has `row` or a later one. Steps double, since it is often near."""
    step = LANES
    while low + step < len(holders) and holders[low + step] < row:
        low, step = low + step, 2 * step
    while step > LANES:
        step //= 2
        low += step * (holders[min(low + step, len(holders) - 1)] < row and low + step < len(holders))
    return min(low + int(trailing_zeros(above(holders, low, row - 1) | 1 << LANES)), len(holders))
