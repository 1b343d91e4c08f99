"""A table of vectors, stored as given or narrowed, with their norms beside them."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal, TypeAlias, cast, get_args

import numpy as np
from numpy.typing import NDArray

from nearword.arrays import Floats, Integers
from nearword.kernels.rows import SMALLEST_NORM, Table, copy_rows, finish_means, normalize, score_rows, sum_rows
from nearword.store.part import Part

DType: TypeAlias = Literal["float32", "float16", "int8"]

#: In place of a number for each row or dimension.
NONE = np.empty(0, np.float32)


def blocks(count: int, size: int) -> Iterator[slice]:
    """Slices that cover `range(count)`, for work that must not hold a whole table in memory."""
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


def unit(vectors: Floats) -> Floats:
    """Each vector at length one. Zeros stay zeros."""
    units = np.array(vectors, np.float32, order="C")
    normalize(units if units.ndim == 2 else units.reshape(-1, units.shape[-1]))
    return units


def clipped(cosines: Floats) -> Floats:
    """Rounding can take a cosine past one. `clip` would cost more than a short product does."""
    return np.minimum(np.maximum(cosines, -1, out=cosines), 1, out=cosines)


class Vectors:
    """Row `i` is `values[i]`, times `scales[i]` where the table has scales. Every method gives float32."""

    def __init__(self, part: Part) -> None:
        self._values = part.arrays["values"]
        self._scales: Floats = part.arrays.get("scales", NONE)
        #: What brings a row of `values` to length one; 0 for a row of zeros.
        self.inverse_norms: Floats = part.arrays["inverse_norms"]
        #: The rows of zeros. They have no direction, so they are never neighbours.
        self.blank: Integers = part.arrays["blank"]
        self.dim: int = self._values.shape[1]
        self.dtype = cast(DType, self._values.dtype.name)
        float32, float16, int8 = (
            self._values if self.dtype == dtype else np.empty((0, 0), dtype) for dtype in get_args(DType)
        )
        #: What kernels read.
        self.table = Table(float32, float16.view(np.int16), int8, self.inverse_norms)

    @staticmethod
    def build(table: Floats, dtype: DType = "float32") -> Part:
        """A float32 `table` is stored without a copy."""
        arrays: dict[str, NDArray[Any]] = {"values": np.ascontiguousarray(table)}
        if dtype != "float32":
            arrays = _narrow(table, dtype)
        norms = np.empty(len(table))
        for block in blocks(len(table), 8192):
            values = arrays["values"][block].astype(np.float32, copy=False)
            norms[block] = np.sqrt(np.einsum("nd,nd->n", values, values, dtype=np.float64))
        blank = norms < SMALLEST_NORM
        norms[blank] = np.inf
        return Part(arrays | {"inverse_norms": (1 / norms).astype(np.float32), "blank": np.flatnonzero(blank)})

    def __len__(self) -> int:
        return len(self._values)

    def stored(self, rows: Integers | slice) -> Floats:
        """The vectors as they were given, and zeros for a negative row. The result may be a read-only view."""
        return self._times(rows, self._scales)

    def units(self, rows: Integers | slice) -> Floats:
        return self._times(rows, self.inverse_norms)

    def cosines(self, queries: Floats, rows: Integers | slice) -> Floats:
        """Every unit query against every one of `rows`: shape (queries, rows)."""
        scores = queries @ self._times(rows, NONE).T
        scores *= self.inverse_norms[rows]
        return scores

    def cosines_by_query(self, queries: Floats, rows: Integers) -> Floats:
        """Unit query `i` against `rows[i]`: the shape of `rows`, with 0 for a negative row.

        Each score is summed on its own, so it does not depend on what else is in the batch.
        """
        scores = np.empty(rows.shape, np.float32)
        score_rows(self.table, np.ascontiguousarray(queries), np.ascontiguousarray(rows, np.int64), scores)
        return scores

    def sums(
        self, rows: Integers, bounds: Integers | Sequence[int], weights: Floats = NONE, *, of_units: bool = False
    ) -> tuple[Floats, Floats]:
        """Per span of `rows` between `bounds`, the sum of its vectors and that of their weights.

        `weights` has one for each row of the table. Negative rows are passed over.
        """
        count, factors = len(bounds) - 1, self.inverse_norms if of_units else self._scales
        sums, totals = np.empty((count, self.dim), np.float32), np.empty(count, np.float32)
        rows, ends = np.ascontiguousarray(rows, np.int64), np.asarray(bounds, np.int64)
        sum_rows(self.table, rows, ends, weights, factors, np.empty(self.dim), sums, totals)
        return sums, totals

    def _times(self, rows: Integers | slice, factors: Floats) -> Floats:
        if isinstance(rows, slice):
            if self.dtype == "float32" and not len(factors):
                return self._values[rows]
            rows = np.arange(*rows.indices(len(self)))
        elif rows.ndim != 1:
            return self._times(rows.ravel(), factors).reshape(*rows.shape, self.dim)
        copies = np.empty((len(rows), self.dim), np.float32)
        copy_rows(self.table, np.ascontiguousarray(rows, np.int64), factors, copies)
        return copies


def means(sums: Floats, totals: Floats) -> list[Floats | None]:
    """None where a sum is zeros."""
    finish_means(sums, totals, NONE)
    return [mean if found else None for mean, found in zip(sums, np.asarray(sums.any(axis=1)).tolist(), strict=True)]


def _narrow(table: Floats, dtype: DType) -> dict[str, NDArray[Any]]:
    values, scales = np.empty(table.shape, dtype), np.empty(len(table), np.float32)
    for block in blocks(len(table), 8192):
        peaks = np.abs(table[block]).max(axis=1)
        if dtype == "int8":
            scales[block] = np.maximum(peaks / 127, SMALLEST_NORM)
            values[block] = np.rint(table[block] / scales[block, None])
        else:
            # Only a row outside float16's comfortable range is scaled, by a power of two, which loses nothing.
            extreme = (peaks > 2**15) | (peaks < 2**-10)
            scales[block] = np.where(extreme, np.ldexp(0.5, np.frexp(peaks)[1]), 1)
            values[block] = table[block] / scales[block, None]
    return {"values": values} if (scales == 1).all() else {"values": values, "scales": scales}
