"""Reading and adding up the rows of a table of vectors."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nearword.kernels.instructions import SUMMED_LANES, dot_lanes, prefetch
from nearword.kernels.machine_code import kernel, reduction
from nearword.kernels.operands import (
    Float32Rows,
    Float32s,
    Float64s,
    Int8Rows,
    Int16Rows,
    Int64Rows,
    Int64s,
)

#: Below this, a reciprocal overflows float32.
SMALLEST_NORM = 1e-30
#: How many rows are on their way from memory while one is read.
_AHEAD = 8
_CACHE_LINE = 64
#: A table of so few numbers stays in the processor's cache.
_CACHED = 2**17


class Table(NamedTuple):
    """One of the first three has the rows, and the others are empty. numba has no float16, so it reads the bits."""

    float32: Float32Rows
    float16: Int16Rows
    int8: Int8Rows
    inverse_norms: Float32s


@kernel(nogil=True)
def copy_rows(table: Table, rows: Int64s, factors: Float32s, copies: Float32Rows) -> int:
    """Each row times its factor, if the table's rows have `factors`. A negative row gives zeros."""
    for at, row in enumerate(rows):
        fetch_ahead(table, rows, at)
        copy = copies[at]
        copy[:] = -0.0 if row >= 0 else 0.0  # adding to -0 keeps every bit
        if row >= 0:
            _add(table, row, _factor(factors, row), copy)
    return 0


@kernel(nogil=True)
def sum_rows(
    table: Table,
    rows: Int64s,
    bounds: Int64s,
    weights: Float32s,
    factors: Float32s,
    running: Float64s,
    sums: Float32Rows,
    totals: Float32s,
) -> int:
    """Per span of `rows` between `bounds`, the weighted sum of `copy_rows`, and the total of the weights."""
    for span in range(len(sums)):
        running[:] = total = 0.0
        for at in range(bounds[span], bounds[span + 1]):
            fetch_ahead(table, rows, at)
            row = rows[at]
            if row >= 0:
                weight = _factor(weights, row)
                _add(table, row, weight * _factor(factors, row), running)
                total += weight
        for d in range(len(running)):
            sums[span, d] = running[d]
        totals[span] = total
    return 0


@kernel()
def finish_means(sums: Float32Rows, totals: Float32s, common: Float32s) -> int:
    """Divides each sum by its total, and takes out its part along the unit vector `common`, if that is not empty."""
    for at in range(len(sums)):
        mean = sums[at]
        _scale(mean, 1 / max(totals[at], SMALLEST_NORM))
        _add_values(common, -_dot_values(common, mean), mean)
    return 0


@kernel()
def normalize(vectors: Float32Rows) -> int:
    """Brings each to length one. Zeros stay zeros."""
    for at in range(len(vectors)):
        _scale(vectors[at], 1 / max(np.sqrt(_sum_of_squares(vectors[at])), SMALLEST_NORM))
    return 0


@kernel(nogil=True)
def score_rows(table: Table, queries: Float32Rows, rows: Int64Rows, scores: Float32Rows) -> int:
    """Each unit query's cosine with its own `rows`, and 0 for a negative row."""
    for query in range(len(queries)):
        for at, row in enumerate(rows[query]):
            fetch_ahead(table, rows[query], at)
            scores[query, at] = cosine(table, row, queries[query]) if row >= 0 else 0
    return 0


@kernel()
def score_pairs(units: Float32Rows, scores: Float64s) -> int:
    """The cosine of each two unit vectors that follow each other."""
    for at in range(len(scores)):
        scores[at] = min(max(_dot_values(units[2 * at], units[2 * at + 1]), -1), 1)
    return 0


def cosine(table: Table, row: int, query: Float32s) -> Any:
    if len(table.float32):
        product = _dot_values(table.float32[row], query)
    elif len(table.int8):
        product = _dot_values(table.int8[row], query)
    else:
        product = _dot_halves(table.float16[row], query)
    return product * table.inverse_norms[row]


def fetch_ahead(table: Table, rows: Int64s, at: int) -> None:
    """For a loop over `rows` that is about to read `rows[at]`."""
    if table.float32.size + table.float16.size + table.int8.size <= _CACHED:
        return
    for row in rows[at + _AHEAD if at else 0 : at + _AHEAD + 1]:
        prefetch(table.inverse_norms[row:].ctypes.data)
        if len(table.float32):
            _fetch(table.float32, row)
        elif len(table.int8):
            _fetch(table.int8, row)
        else:
            _fetch(table.float16, row)


def _fetch(values: NDArray[Any], row: int) -> None:
    width = values.strides[0]
    start = np.int64(values.ctypes.data) + row * width
    for address in range(start & -_CACHE_LINE, start + width, _CACHE_LINE):
        prefetch(address)


def _factor(factors: Float32s, row: int) -> Any:
    return factors[row] if len(factors) else np.float32(1)


def _add(table: Table, row: int, weight: Any, total: NDArray[Any]) -> None:
    if len(table.float32):
        _add_values(table.float32[row], weight, total)
    elif len(table.int8):
        _add_values(table.int8[row], weight, total)
    else:
        halves = table.float16[row]
        for d in range(min(len(halves), len(total))):
            total[d] += weight * _widened(halves[d])


# Running to the shorter length proves to the compiler that no index needs checking, so it can use SIMD.


def _add_values(values: NDArray[Any], weight: Any, total: NDArray[Any]) -> None:
    for d in range(min(len(values), len(total))):
        total[d] += weight * np.float32(values[d])


def _dot_values(values: NDArray[Any], query: Float32s) -> Any:
    product, count = np.float32(0), min(len(values), len(query))
    if count >= SUMMED_LANES:
        return dot_lanes(values, query, count)
    for d in range(count):
        product += np.float32(values[d]) * query[d]
    return product


@reduction
def _dot_halves(halves: NDArray[Any], query: Float32s) -> Any:
    product = np.float32(0)
    for d in range(min(len(halves), len(query))):
        product += _widened(halves[d]) * query[d]
    return product


@reduction
def _sum_of_squares(vector: Float32s) -> Any:
    total = np.float64(0)
    for d in range(len(vector)):
        total += np.float64(vector[d]) * np.float64(vector[d])
    return total


def _scale(vector: Float32s, factor: Any) -> None:
    for d in range(len(vector)):
        vector[d] *= factor


def _widened(half: Any) -> Any:
    """Moving the bits and mending the exponent's bias is exact for a finite float16."""
    return np.int32(np.int32(half) << 13 & ~0x70000000).view(np.float32) * np.float32(2.0**112)
