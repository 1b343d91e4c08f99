"""Running a build's blocks on every core."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import faiss
from threadpoolctl import threadpool_limits

from nearword.cores import usable_cores

T = TypeVar("T")
R = TypeVar("R")


def each(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """`map` on threads. One thread per block beats a threaded BLAS: what surrounds each product is shared out too."""
    with threadpool_limits(1, "blas"):
        pool = ThreadPoolExecutor(usable_cores(), initializer=faiss.omp_set_num_threads, initargs=(1,))
        try:
            yield from pool.map(work, items)
        finally:
            pool.shutdown(cancel_futures=True)
