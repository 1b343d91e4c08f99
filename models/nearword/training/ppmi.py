"""Vectors from a truncated SVD of positive pointwise mutual information (Levy, Goldberg and Dagan, 2015)."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from threadpoolctl import threadpool_limits

from nearword.arrays import Floats
from nearword.errors import InvalidRequestError
from nearword.progress import step
from nearword.training.cooccurrence import Sparse, count_pairs

WINDOW = 10
SMOOTHING = 0.75
SHIFT = 1.0
SVD_POWER = 0.5

_ITERATIONS = 4
_SPARE_DIRECTIONS = 28
_BLOCK = 1 << 20
# A direction this much weaker than the first is float32's rounding, which a low power would blow up.
_NOISE = 1e-5


def learn_ppmi(
    path: Path,
    keys: Sequence[str],
    *,
    dim: int,
    window: int = WINDOW,
    smoothing: float = SMOOTHING,
    shift: float = SHIFT,
    svd_power: float = SVD_POWER,
    seed: int = 1,
    workers: int = 1,
) -> Floats:
    """U * S ** `svd_power`, a row for each of `keys`, from the token file `path`.

    Context counts are raised to `smoothing`, and log(`shift`) is taken from each PMI, so 1 turns either off.
    A word with no positive PMI gets zeros, and so do the columns beyond the matrix's rank.
    """
    matrix = _ppmi(count_pairs(path, keys, [1.0] * window), smoothing, shift)
    if not matrix.nnz:
        message = f"No pair of words is more frequent than chance with --shift {shift:g}. Lower it, or add text."
        raise InvalidRequestError(message, param="shift")
    scaled, strengths = _truncated_svd(matrix, dim, seed, workers)
    vectors = np.zeros((len(keys), dim), np.float32)
    vectors[:, : len(strengths)] = scaled * strengths ** (svd_power - 1)
    return vectors


def _ppmi(lower: Sparse, smoothing: float, shift: float) -> Sparse:
    """max(0, log(P(word, context) / (P(word) P(context) shift))), from the lower triangle of the counts."""
    ones = np.ones(lower.shape[0])
    totals = np.maximum(lower @ ones + ones @ lower - lower.diagonal(), 1e-30)
    word_terms = np.log(totals * shift).astype(np.float32)
    context_terms = np.log(totals**smoothing / (totals**smoothing).sum()).astype(np.float32)
    matrix = lower + lower.T
    del lower
    for start in range(0, matrix.nnz, _BLOCK):
        values, contexts = matrix.data[start : start + _BLOCK], matrix.indices[start : start + _BLOCK]
        lengths = np.diff(np.clip(matrix.indptr, start, start + len(values)))
        words = np.repeat(np.arange(len(totals)), lengths)
        values[words == contexts] /= 2  # The diagonal was in both triangles.
        np.maximum(np.log(values) - word_terms[words] - context_terms[contexts], 0, out=values)
    matrix.eliminate_zeros()
    return matrix


def _truncated_svd(matrix: Sparse, dim: int, seed: int, workers: int) -> tuple[Floats, Floats]:
    """U * S and S, at most `dim` columns, by subspace iteration from a random start (Halko and others, 2011)."""
    words, transposed = matrix.shape[0], sparse.csr_array(matrix.T)
    block = np.random.default_rng(seed).standard_normal((words, min(dim + _SPARE_DIRECTIONS, words)), np.float32)
    with (
        step("Factorising", 2 * _ITERATIONS) as advance,
        ThreadPoolExecutor(workers) as pool,
        threadpool_limits(1, "blas"),
    ):
        for factor in (transposed, matrix) * _ITERATIONS:
            axes, strengths = _principal_axes(block)
            block = _multiply(factor, block @ (axes / strengths), pool.map, 8 * workers)
            advance(1)
        axes, strengths = _principal_axes(block)
        return block @ axes[:, :dim], strengths[:dim]


def _principal_axes(block: Floats) -> tuple[Floats, Floats]:
    """The right singular vectors and singular values of a tall `block`, strongest first."""
    gram: NDArray[np.float64] = np.zeros((block.shape[1],) * 2)
    for start in range(0, len(block), 4096):
        part = block[start : start + 4096].astype(np.float64)
        gram += part.T @ part
    squares, axes = np.linalg.eigh(gram)
    kept = np.flatnonzero(squares > squares[-1] * _NOISE**2)[::-1]
    return axes[:, kept].astype(np.float32), np.sqrt(squares[kept]).astype(np.float32)


def _multiply(matrix: Sparse, block: Floats, each: Callable[..., Any], parts: int) -> Floats:
    product = np.zeros_like(block)
    cuts = np.searchsorted(matrix.indptr, np.linspace(0, matrix.nnz, parts + 1))

    def run(first: int, last: int) -> None:
        _add_products(matrix.indptr[first : last + 1], matrix.indices, matrix.data, block, product[first:last])

    list(each(run, cuts[:-1], cuts[1:]))
    return product


@numba.njit(nogil=True, fastmath=True)  # type: ignore[untyped-decorator]
def _add_products(offsets: Any, columns: Any, values: Any, block: Any, product: Any) -> None:
    """scipy's own product does not use the processor's wide instructions."""
    for row in range(len(product)):
        index, end = offsets[row], offsets[row + 1]
        # Four rows at a time, so that their cache misses overlap.
        while index + 4 <= end:
            a, b, c, d = columns[index], columns[index + 1], columns[index + 2], columns[index + 3]
            p, q, r, s = values[index], values[index + 1], values[index + 2], values[index + 3]
            for k in range(block.shape[1]):
                product[row, k] += p * block[a, k] + q * block[b, k] + r * block[c, k] + s * block[d, k]
            index += 4
        for rest in range(index, end):
            a, p = columns[rest], values[rest]
            for k in range(block.shape[1]):
                product[row, k] += p * block[a, k]
