"""Neighbours of the most frequent words, found once so that most traffic is a look-up."""

from dataclasses import replace
from math import ceil

import numpy as np

from nearword.arrays import Integers
from nearword.artifact.index import SearchParameters
from nearword.artifact.space import FREQUENT, Space, word_kind
from nearword.artifact.vectors import Vectors, blocks, clipped
from nearword.builder import parallel
from nearword.progress import step
from nearword.query.scan.scans import search
from nearword.store.part import Part

_WIDTH = 32
_MOST_WORDS = 150_000
#: In `Scan.cost`'s microseconds, not by the clock, so that a build gives the same model on any machine.
_BUDGET_PER_ROW, _LEAST_BUDGET, _MOST_BUDGET = 150, 10e6, 70e6


def precompute(space: Space, index: Part | None) -> Part | None:
    vectors = space.vectors
    if len(vectors) - len(vectors.blank) <= _WIDTH + 1 or not (size := _size(space)):
        return None
    rows, scores = np.zeros((size, _WIDTH), np.int32), np.zeros((size, _WIDTH), np.float32)
    # Words from one list read the same lists, which FAISS then scans for several of them at once.
    order = np.argsort(index.arrays["lists"][:size, 0], kind="stable") if index else np.arange(size)
    order = order[vectors.inverse_norms[order] > 0]
    kinds = order[order < FREQUENT], order[order >= FREQUENT]
    batches = [words[block] for words in kinds for block in blocks(len(words), 256)]

    def fill(words: Integers, parameters: SearchParameters | None) -> None:
        found, cosines = search(space, vectors.units(words), _WIDTH + 1, parameters)
        others = found != words[:, None]
        others[:, -1] &= ~others.all(axis=1)  # a word can be missing among many equals
        rows[words], scores[words] = found[others].reshape(-1, _WIDTH), cosines[others].reshape(-1, _WIDTH)
        if len(short := words[found[:, -1] < 0]):
            fill(short, None)

    with step("Precomputing neighbours", len(batches)) as advance:
        for _ in parallel.each(lambda words: fill(words, _parameters(space, words[0])), batches):
            advance(1)
    exact = not (_parameters(space, 0) or _parameters(space, size - 1))
    return Part({"rows": rows, "scores": scores}, {"exact": exact}, required=False)


def _parameters(space: Space, row: int) -> SearchParameters | None:
    if (calibrated := space.parameters(word_kind(row), _WIDTH)) is None:
        return None
    # Wider than a live search, since filters are answered from the table's tail.
    return calibrated._replace(margin=1.05 * calibrated.margin, candidates=ceil(1.2 * calibrated.candidates))


def _size(space: Space) -> int:
    vectors = space.vectors
    # The table is never more than half of the vectors' size.
    room = len(vectors) * vectors.dim * np.dtype(vectors.dtype).itemsize // (2 * 8 * _WIDTH)
    size, budget = 0, min(max(_BUDGET_PER_ROW * len(vectors), _LEAST_BUDGET), _MOST_BUDGET)
    for end in FREQUENT, _MOST_WORDS:
        parameters = _parameters(space, size)
        cost = space.index_cost(parameters) if parameters else space.scan_cost(len(vectors))
        words = min(end - size, int(budget / cost))
        size, budget = size + words, budget - words * cost
    return min(size, len(vectors), room)


def extend_table(table: Part, vectors: Vectors, first: int) -> Part:
    """`table`, with each row from `first` on wherever it outscores a stored neighbour."""
    rows, scores = table.arrays["rows"].copy(), table.arrays["scores"].copy()
    width, added = rows.shape[1], Vectors(Vectors.build(vectors.units(slice(first, None))))

    def merge(block: slice) -> int:
        cosines = added.cosines(vectors.units(block), slice(None))
        entering = np.flatnonzero(cosines > np.where(vectors.inverse_norms[block], scores[block, -1], np.inf)[:, None])
        owners, newcomers = np.divmod(entering, len(added))
        words = block.start + np.unique(owners)
        owners = np.append(words.repeat(width), block.start + owners)
        all_rows = np.append(rows[words], first + newcomers)
        all_scores = np.append(scores[words], clipped(cosines.take(entering)))
        order = np.lexsort((-all_scores, owners))
        best = order[owners[order].searchsorted(words)[:, None] + np.arange(width)]
        rows[words], scores[words] = all_rows[best], all_scores[best]
        return len(cosines)

    with step("Updating neighbours", len(rows)) as advance:
        for done in parallel.each(merge, blocks(len(rows), 2**20 // len(added) + 1)):
            advance(done)
    return replace(table, arrays={"rows": rows, "scores": scores})
