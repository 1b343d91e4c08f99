"""Choosing the inverted lists that a search reads."""

from typing import NamedTuple

import numpy as np

from nearword.kernels.machine_code import kernel, reduction
from nearword.kernels.operands import Float32Rows, Float32s, Int8Rows, Int64Rows

#: This many lists are always read.
_BEST = 10
_BANDS = 4


class Projection(NamedTuple):
    """A matrix in bytes, with a scale for each column. In floats, it would push the codes out of the cache."""

    values: Int8Rows
    scales: Float32s


@kernel(nogil=True)
def project(projection: Projection, queries: Float32Rows, products: Float32Rows) -> int:
    for query in range(len(queries)):
        own = products[query]
        own[:] = 0
        for d in range(0, queries.shape[1], 4):
            _add_four(projection.values[d:], queries[query, d:], own)
        for column in range(min(len(own), len(projection.scales))):
            own[column] *= projection.scales[column]
    return 0


@kernel()
def measure_gaps(means: Float32Rows, allowances: Float32s, gaps: Float32Rows) -> int:
    """How far each list's mean plus its allowance falls short of the tenth best."""
    for query in range(len(means)):
        own, out = means[query], gaps[query]
        best = out[:_BEST]  # ascending, until the gaps take their place
        best[:] = -np.inf
        for number in range(len(own)):
            bound = own[number] + allowances[number]
            if bound > best[0]:
                at = 1
                while at < len(best) and best[at] < bound:
                    best[at - 1], at = best[at], at + 1
                best[at - 1] = bound
        tenth = best[0]
        for number in range(min(len(own), len(allowances), len(out))):
            out[number] = tenth - (own[number] + allowances[number])
    return 0


@kernel()
def count_lists(gaps: Float32Rows, margin: float) -> int:
    """The most lists that any query has within `margin`."""
    most, limit = 0, np.float32(margin)
    for query in range(len(gaps)):
        own, count = gaps[query], 0
        for number in range(len(own)):
            count += own[number] <= limit
        most = max(most, count)
    return most


@kernel()
def choose_lists(means: Float32Rows, gaps: Float32Rows, margin: float, lists: Int64Rows, biases: Float32Rows) -> int:
    """Those lists of each query, padded with -1, and their means.

    The best come roughly first, so that the rows of later ones rarely pass the scan's running threshold.
    """
    for query in range(len(gaps)):
        own, chosen, count = gaps[query], lists[query], 0
        chosen[:], biases[query] = -1, 0
        for number in range(len(own)):
            if own[number] <= np.float32(margin):
                chosen[count], count = number, count + 1
        placed = 0
        for band in range(_BANDS):
            for at in range(placed, count):
                if own[chosen[at]] <= min(margin, 1) * band / _BANDS:
                    chosen[placed], chosen[at], placed = chosen[at], chosen[placed], placed + 1
        for at in range(count):
            biases[query, at] = means[query, chosen[at]]
    return 0


@reduction
def _add_four(rows: Int8Rows, weights: Float32s, total: Float32s) -> None:
    """The first four rows or fewer, weighted. One at a time, most of the work would be loading and storing `total`."""
    last, none = min(len(rows), len(weights)) - 1, np.float32(0)
    a, b, c, d = rows[0], rows[min(1, last)], rows[min(2, last)], rows[min(3, last)]
    u, v = weights[0], weights[1] if last > 0 else none
    w, x = weights[2] if last > 1 else none, weights[3] if last > 2 else none
    for at in range(min(len(total), rows.shape[1])):
        total[at] += u * np.float32(a[at]) + v * np.float32(b[at]) + w * np.float32(c[at]) + x * np.float32(d[at])
