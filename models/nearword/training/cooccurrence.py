"""How often words occur near each other, for the methods that start from counts."""

from collections.abc import Sequence
from itertools import repeat
from pathlib import Path
from typing import Any, TypeAlias

import numba
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from nearword.arrays import Integers
from nearword.errors import InputError
from nearword.progress import step

#: A `scipy.sparse.csr_array` of float32.
Sparse: TypeAlias = Any

_LINE_END, _UNKNOWN = -1, -2
# No UTF-8 text holds this byte, so no word can be taken for it.
_LINE_END_TOKEN = b"\xff"
_READ_BYTES = 1 << 18
_CHUNK_TOKENS = 1 << 22


def count_pairs(path: Path, keys: Sequence[str], weights: Sequence[float]) -> Sparse:
    """The lower triangle of the symmetric counts of `keys` in the token file `path`.

    Two words that are `d` apart on a line add `weights[d - 1]` to each other's count. Other tokens are dropped
    first, and so take no room in the window. Memory follows the distinct pairs.
    """
    rows = {key.encode(): row for row, key in enumerate(keys)} | {_LINE_END_TOKEN: _LINE_END}
    total = sparse.csr_array((len(keys), len(keys)), dtype=np.float32)
    with path.open("rb") as file, step("Counting pairs", path.stat().st_size) as advance:
        pieces: list[Integers] = []
        held = 0
        while text := b"".join(file.readlines(_READ_BYTES)):
            tokens = text.replace(b"\n", b" %s " % _LINE_END_TOKEN).split()
            ids = np.fromiter(map(rows.get, tokens, repeat(_UNKNOWN)), np.int32, len(tokens))
            pieces.append(ids[ids != _UNKNOWN])
            held += len(pieces[-1])
            # Adding to the total takes time by its size, so chunks grow with it.
            if held >= max(_CHUNK_TOKENS, total.nnz // 8) or not file.peek(1):
                chunk = _count_chunk(np.concatenate(pieces), len(keys), np.asarray(weights, np.float64))
                total = total + chunk if total.nnz else chunk
                pieces, held = [], 0
            advance(len(text))
    if not total.nnz:
        raise InputError("No two kept words share a line. Put a sentence or more on each line, or lower --min-count.")
    return total


def _count_chunk(ids: Integers, words: int, weights: NDArray[np.float64]) -> Sparse:
    """Visiting one word's places together keeps its counts in the cache, where a table of pairs would miss it."""
    ends = np.array([_LINE_END], np.int32)
    ids = np.concatenate([ends, ids, ends])
    # A sparse transpose is a counting sort. Column 0 takes the line ends.
    by_word = sparse.csr_array(
        (np.ones(len(ids), bool), ids + 1, np.arange(len(ids) + 1, dtype=np.int32)), (len(ids), words + 1)
    ).tocsc()
    starts, places = by_word.indptr[1:], by_word.indices
    # Room for the most pairs that there could be: pages that are never written cost nothing.
    room = int(np.minimum(np.diff(starts).astype(np.int64) * 2 * len(weights), np.arange(words) + 1).sum()) + 1
    offsets = np.zeros(words + 1, np.int32 if room < 2**31 else np.int64)
    columns, counts = np.empty(room, np.int32), np.empty(room, np.float32)
    _gather(ids, starts, places, weights, np.zeros(words), offsets, columns, counts)
    columns.resize(offsets[-1], refcheck=False)
    counts.resize(offsets[-1], refcheck=False)
    return sparse.csr_array((counts, columns, offsets), (words, words))


@numba.njit(nogil=True)  # type: ignore[untyped-decorator]
def _gather(
    ids: Any, starts: Any, places: Any, weights: Any, sums: Any, offsets: Any, columns: Any, counts: Any
) -> None:
    """Fill `offsets`, `columns` and `counts`, a row for each word. `sums` is scratch space, all zeros."""
    end = 0
    for word in range(len(sums)):
        for index in range(starts[word], starts[word + 1]):
            for direction in (-1, 1):
                for distance in range(len(weights)):
                    other = ids[places[index] + direction * (distance + 1)]
                    if other == _LINE_END:
                        break
                    # Arithmetic, since neither test could be predicted as a branch.
                    kept = other <= word
                    columns[end] = other
                    end += kept & (sums[other] == 0)
                    sums[other] += kept * weights[distance]
        for index in range(offsets[word], end):
            counts[index] = sums[columns[index]]
            sums[columns[index]] = 0
        offsets[word + 1] = end
