"""Giving each peer the cheapest setting at which it reaches the recall that Nearword promises."""

from bisect import bisect_left
from collections.abc import Callable

import numpy as np

from bench.subject import Subject
from bench.workloads import Workload, recall

TARGET = 0.99


def lowest(recall_at: Callable[[int], float], most: int, target: float = TARGET, precision: float = 0) -> int:
    """The lowest setting that reaches the target, or `most`."""
    high = 16
    while high < most and recall_at(high) < target:
        high *= 2
    settings = range(high // 2, min(high, most) + 1, max(int(precision * high / 2), 1))
    return settings[min(bisect_left(settings, target, key=recall_at), len(settings) - 1)]


def without_inputs(found: np.ndarray, workload: Workload, k: int) -> list[list[int]]:
    pairs = zip(found.tolist(), workload.rows.tolist(), strict=False)
    return [[row for row in rows if row not in inputs][:k] for rows, inputs in pairs]


def ef_search(subject: Subject, workload: Workload, truth: list[set[int]], k: int = 10) -> int:
    queries = workload.directions(subject.units, len(truth))

    def recall_at(ef: int) -> float:
        subject.hnsw.hnsw.efSearch = ef
        found = subject.hnsw.search(queries, k + workload.rows.shape[1])[1]
        return recall(without_inputs(found, workload, k), truth)

    return lowest(recall_at, 4096)
