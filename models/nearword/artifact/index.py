"""The index that proposes candidates: 4-bit FastScan codes in inverted lists, with each row in two lists."""

import hashlib
import os
from functools import cache
from math import ceil
from typing import Any, NamedTuple

import faiss
import numpy as np
from numpy.typing import NDArray

from nearword.arrays import Floats
from nearword.artifact.quantizer import Quantizer
from nearword.artifact.vectors import Vectors
from nearword.kernels.probing import Projection, choose_lists, count_lists, measure_gaps, project
from nearword.progress import log
from nearword.store.part import Part
from nearword.store.user_cache import cache_folder

# FAISS's loops: one query through all its lists, or one list through all its queries.
_BY_QUERY, _BY_LIST = 11, 13


class SearchParameters(NamedTuple):
    """Which lists a search reads, and how many of their entries it passes on to be scored exactly."""

    #: Lists are read if their gap is no more than this. A fixed count needs a third more for the same recall.
    margin: float
    #: How many lists that usually is.
    lists: int
    candidates: int

    def covering(self, other: "SearchParameters") -> "SearchParameters":
        return SearchParameters._make(map(max, self, other))

    def towards(self, other: "SearchParameters", share: float) -> "SearchParameters":
        """Each grows about as a power of `k` does, so `share` is of the way between two `k` on a logarithmic scale."""
        margin, lists, candidates = (own * (its / own) ** share for own, its in zip(self, other, strict=True))
        return SearchParameters(margin, round(lists), ceil(candidates))


class Index:
    """The array `faiss` is made from the others, which define the index."""

    def __init__(self, part: Part, vectors: Vectors) -> None:
        quantizer = Quantizer(part.arrays)
        self._radii: Floats = part.arrays["radii"]
        # One product gives a query's mean score in each list, and another its coordinates for the codes.
        self._means, self._coordinates = _in_bytes(quantizer.means.T), _in_bytes(quantizer.projection)
        # The share of a shortfall to give back is about the score of a query's last answer.
        self._correction: Floats = 1.2 * part.settings["reach"] * quantizer.correction
        # The best rows of a loose list lie further above its mean than those of a tight one.
        self._allowances = (0.5 * np.sqrt(np.maximum(1 - self._radii**2, 0))).astype(np.float32)
        self._usual_means = 0.95 * self._radii**2
        try:
            self._faiss = _read(part.arrays["faiss"])
        except RuntimeError:
            self._faiss = _read(_encode_into_cache(part, vectors))

    def surrounds(self, query: Floats) -> bool:
        """Whether a unit query is about as near to some centroid as that list's rows are."""
        return bool(np.count_nonzero(_products(query[None], self._means)[0] >= self._usual_means))

    def gaps(self, queries: Floats) -> Floats:
        """Per unit query and list: how far the list's bound, the best score likely in it, is below the tenth best."""
        return self._gaps(_products(queries, self._means))

    def candidates(
        self, queries: Floats, parameters: SearchParameters, allowed: NDArray[np.uint8] | None = None
    ) -> NDArray[np.int64]:
        """Rows per unit query, roughly best first, padded with -1. A row may come twice. `allowed` is a bitmap."""
        count = len(queries)
        means, coordinates = _products(queries, self._means), _products(queries, self._coordinates)
        coordinates += self._correction
        gaps = self._gaps(means)
        width = count_lists(gaps, parameters.margin)
        lists, biases = np.empty((count, width), np.int64), np.empty((count, width), np.float32)
        choose_lists(means, gaps, parameters.margin, lists, biases)

        if allowed is None:
            probing = _probing(width)
        else:
            probing = faiss.SearchParametersIVF(nprobe=width, sel=faiss.IDSelectorBitmap(allowed))
        rows = np.empty((count, parameters.candidates), np.int64)
        estimates = np.empty(rows.shape, np.float32)
        first, *rest = map(faiss.swig_ptr, (coordinates, lists, biases, estimates, rows))
        # Another thread may change this back: both loops are right for any batch.
        if self._faiss.implem != (loop := _BY_QUERY if count < 4 else _BY_LIST):
            self._faiss.implem = loop
        with one_thread():
            self._faiss.search_preassigned_c(count, first, parameters.candidates, *rest, False, probing)
        return rows

    def _gaps(self, means: Floats) -> Floats:
        gaps = np.empty(means.shape, np.float32)
        measure_gaps(means, self._allowances, gaps)
        return gaps


class one_thread:  # noqa: N801 - used like a function, but a generator would cost each search microseconds
    """OpenMP counts the host's cores, spins after each call and hangs a later fork. The setting is per thread."""

    def __enter__(self) -> None:
        self._threads = faiss.omp_get_max_threads()
        faiss.omp_set_num_threads(1)

    def __exit__(self, *_: object) -> None:
        faiss.omp_set_num_threads(self._threads)


def _in_bytes(matrix: Floats) -> Projection:
    scales = np.maximum(np.abs(matrix).max(axis=0), 1e-30) / 127
    return Projection(np.rint(matrix / scales).astype(np.int8, order="C"), scales)


def _products(queries: Floats, projection: Projection) -> Floats:
    products = np.empty((len(queries), len(projection.scales)), np.float32)
    project(projection, queries, products)
    return products


@cache
def _probing(lists: int) -> Any:
    return faiss.SearchParametersIVF(nprobe=lists)


def _read(serialised: NDArray[np.uint8]) -> Any:
    return faiss.read_index(faiss.ZeroCopyIOReader(faiss.swig_ptr(serialised), serialised.size))


def _encode_into_cache(part: Part, vectors: Vectors) -> NDArray[np.uint8]:
    key = hashlib.sha256(part.arrays["faiss"].data).hexdigest()[:32]
    path = cache_folder("indexes") / f"{key}-faiss-{faiss.__version__}.npy"
    if not path.exists():
        log.warning("FAISS %s cannot read this model's index. Rebuilding it as %s.", faiss.__version__, path)
        draft = path.with_suffix(f".{os.getpid()}.npy")
        np.save(draft, Quantizer(part.arrays).serialised(part.arrays["lists"], vectors))
        draft.replace(path)
    serialised: NDArray[np.uint8] = np.load(path)
    return serialised
