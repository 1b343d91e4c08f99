"""Learning the index: its lists, each row's two places among them, and the codebook."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearword.arrays import Floats, Integers
from nearword.artifact.index import one_thread
from nearword.artifact.quantizer import Quantizer
from nearword.artifact.space import FREQUENT, Space
from nearword.artifact.vectors import Vectors, blocks, unit
from nearword.builder import parallel
from nearword.builder.index.quantizing import code_count, learn_codes
from nearword.memory import give_back
from nearword.progress import step
from nearword.query.scan.scans import Query, Scan, execute
from nearword.store.part import Part

#: How many rows for each centroid take part in each round of k-means. The early rounds only find the rough places.
_ROUNDS = (16, 16, 24, 24, 32, 48)


def build_index(space: Space, random: np.random.Generator) -> Part:
    vectors = space.vectors
    rows = np.flatnonzero(vectors.inverse_norms)
    reach = _reach(space, random.choice(rows[:FREQUENT], (64, 3)))
    count = round(3.3 * len(rows) ** 0.5)
    centroids = _centroids(vectors, rows, count, random)
    lists, closeness = _assign(vectors, centroids)
    # A list's mean lies along its centroid, at its members' mean cosine with it.
    members = lists[rows].ravel()
    sums, sizes = np.bincount(members, closeness[rows].ravel(), count), np.bincount(members, minlength=count)
    radii = (sums / np.maximum(sizes, 1)).astype(np.float32)
    give_back()
    with step("Encoding"), one_thread():
        sample = random.permutation(rows)[:4096]
        homes, codes = lists[sample, np.arange(len(sample)) % 2], code_count(len(rows), vectors.dim)
        arrays = learn_codes({"centroids": centroids, "radii": radii}, vectors.units(sample), homes, codes)
        # Required, since a release that knows no `projection` would misread the codes.
        return Part(_encoded(arrays, lists, vectors), {"reach": reach})


def extend_index(index: Part, vectors: Vectors) -> Part:
    """`index` with the rows that `vectors` has gained, in the lists and by the codebook that it already has."""
    arrays = index.arrays
    added = Vectors(Vectors.build(vectors.units(slice(len(arrays["lists"]), None))))
    lists = np.concatenate([arrays["lists"], _assign(added, arrays["centroids"])[0]])
    with step("Encoding"), one_thread():
        return replace(index, arrays=_encoded(arrays, lists, vectors))


def _encoded(arrays: Mapping[str, NDArray[Any]], lists: Integers, vectors: Vectors) -> dict[str, NDArray[Any]]:
    return {**arrays, "lists": lists, "faiss": Quantizer(arrays).serialised(lists, vectors, parallel.each)}


def _reach(space: Space, triples: Integers) -> float:
    """The usual score of an analogy's tenth answer, less a margin that suited 3CosMul on GloVe and Navec."""
    directions = unit(np.array([1, 1, -1], np.float32) @ space.vectors.units(triples))
    hits = execute([Scan(space, Query("3cosadd", direction), 12) for direction in directions])
    return round(min(0.87 * float(np.median([scores[-1] for _, scores, _ in hits])), 0.7), 3)


def _centroids(vectors: Vectors, rows: Integers, count: int, random: np.random.Generator) -> Floats:
    """Spherical k-means. FAISS's own runs on the old BLAS that it ships, at a fraction of numpy's speed."""
    from scipy.sparse import csr_array

    def nearest(sample: Floats, centroids: Floats, block: slice) -> Integers:
        homes: Integers = (sample[block] @ centroids.T).argmax(axis=1)
        return homes

    centroids = vectors.units(random.choice(rows, count, replace=False))
    with step("Clustering", sum(_ROUNDS)) as advance:
        for each in _ROUNDS:
            sample = vectors.units(np.sort(random.permutation(rows)[: count * each]))
            homes = np.concatenate(list(parallel.each(partial(nearest, sample, centroids), blocks(len(sample), 512))))
            members = (np.ones(len(sample), np.float32), (homes, np.arange(len(sample))))
            means = unit(csr_array(members, (count, len(sample))) @ sample)
            centroids = np.where(means.any(axis=1, keepdims=True), means, centroids)
            advance(each)
    return centroids


def _assign(vectors: Vectors, centroids: Floats) -> tuple[Integers, Floats]:
    """Each row's two lists, and its cosine with both.

    A query misses the first list when it points along the row's residual, so the second is a near list whose
    residual is orthogonal to that one (SOAR: Sun et al., 2023).
    """
    between = centroids @ centroids.T
    lists = np.empty((len(vectors), 2), np.min_scalar_type(len(centroids)))
    closeness = np.empty((len(vectors), 2), np.float32)

    def assign(block: slice) -> int:
        cosines = vectors.units(block) @ centroids.T
        at, first = np.arange(len(cosines)), cosines.argmax(axis=1)
        best = cosines[at, first][:, None]
        # (x - first)·(x - other), squared, over |x - first|². All three are unit vectors.
        loss = between[first]
        loss -= cosines
        loss += 1 - best
        loss *= loss
        loss *= 0.5 / np.maximum(2 - 2 * best, 1e-6)
        loss -= cosines
        loss[at, first] = np.inf
        lists[block] = np.stack([first, loss.argmin(axis=1)], axis=1)
        closeness[block] = cosines[at[:, None], lists[block]]
        return len(cosines)

    with step("Assigning", len(vectors)) as advance:
        for done in parallel.each(assign, blocks(len(vectors), 128)):
            advance(done)
    return lists, closeness
