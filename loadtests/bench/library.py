"""Python calls on one thread: search beside ScaNN, and document vectors beside gensim."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import cycle
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

import nearword
from bench import report, tuning
from bench.subject import Subject
from bench.timing import medians
from bench.workloads import Workload, recall, workloads, zipf
from nearword.artifact.space import FREQUENT
from nearword.query.scan.scans import Query, Scan, execute

BATCH, ROUNDS = 32, 5


def microseconds(call: Callable[[Any], object], items: Sequence[Any], per_item: int = 1) -> float:
    started = time.perf_counter()
    for item in items:
        call(item)
    return (time.perf_counter() - started) * 1e6 / len(items) / per_item


def batches(items: Any, size: int) -> list[Any]:
    return [items[start : start + size] for start in range(0, len(items) - size + 1, size)]


def documents(subject: Subject) -> None:
    rows = zipf(np.random.default_rng(1 + subject.seed), len(subject.keys), (5000, 200))
    # Drawn over the whole vocabulary, these hold several times as many rare words as real text does.
    sources = {"Zipf": [" ".join(subject.keys[row] for row in document) for document in rows.tolist()]}
    if subject.text:
        sources["real text"] = list(map(" ".join, batches(subject.text.read_text().split()[: rows.size], 200)))
    subject.keyed.fill_norms()

    def gensim(text: str) -> np.ndarray:
        return subject.keyed.get_mean_vector(text.split())

    report.header("Vectors of 200-token texts", "Nearword, µs", "get_mean_vector, µs", "Ratio")
    with threadpool_limits(1):
        for name, texts in sources.items():
            for size in (1, 100):
                sides = partial(_just_opened, subject, texts, size), partial(microseconds, gensim, texts[:1000])
                ours, theirs = medians(sides, ROUNDS)
                report.row([f"{name}, {size} a call", f"{ours:.0f}", f"{theirs:.0f}", f"{theirs / ours:.1f}x"])


def _just_opened(subject: Subject, texts: list[str], size: int) -> float:
    return microseconds(nearword.load(subject.model_path).document_vectors, batches(texts, size), size)


def search(subject: Subject) -> None:
    """Vector in, rows out, with no table of precomputed neighbours."""
    import scann

    if not subject.model.artifact.space.list_count:
        return
    units, space = subject.units, subject.model.artifact.space
    searchers = {
        width: scann.scann_ops_pybind.builder(units, 13, "dot_product")
        .tree(space.list_count, 100, soar_lambda=1.5, overretrieve_factor=2.0, spherical=True, quantize_centroids=True)
        .score_ah(width, anisotropic_quantization_threshold=0.2)
        .reorder(100)
        .build()
        for width in ((1, 2) if units.shape[1] <= 64 else (2, 3))
    }
    report.header("Search alone", "Nearword, µs", "Recall@10", "ScaNN, µs", "Recall@10", "Ratio")
    for workload in workloads(subject)[1:3]:
        truth, queries = workload.truth(units, 1000), workload.directions(units, 1024 * ROUNDS)
        scans = []
        for rows, query in zip(workload.rows, queries, strict=False):
            kind = workload.method or ("word" if rows[0] < FREQUENT else "word_rare")
            scans.append(Scan(space, Query(kind, query), 13, space.parameters(kind, 10)))
        found = np.array([hits.rows for hits in execute(scans[:1000])])
        our_recall = recall(tuning.without_inputs(found, workload, 10), truth)
        tuned = [
            (searcher, *_tune(searcher, reordered, workload, queries, truth, space.list_count))
            for searcher in searchers.values()
            for reordered in (50, 150, 400)
        ]
        enough = min(tuning.TARGET, max(reached for *_, reached in tuned))
        tuned = [each for each in tuned if each[2] >= enough]
        for size in (1, BATCH):
            timers = [_timer(execute, scans, size)]
            timers += [_timer(_scann_call(searcher, settings, size), queries, size) for searcher, settings, _ in tuned]
            with threadpool_limits(1):
                ours, *others = medians(timers, ROUNDS)
            theirs, their_recall = min(zip(others, (reached for *_, reached in tuned), strict=True))
            figures = f"{ours:.0f}", f"{our_recall:.3f}", f"{theirs:.0f}", f"{their_recall:.3f}"
            report.row([f"{workload.name}, {size} a call", *figures, f"{theirs / ours:.2f}x"])


def _timer(call: Callable[[Any], object], queries: Any, size: int) -> Callable[[], float]:
    """Each round takes the next queries, and enough of them to fill the caches with this side's index."""
    rounds = cycle(batches(queries, 1024))
    return lambda: microseconds(call, batches(next(rounds), size), size)


def _tune(
    searcher: Any, reordered: int, workload: Workload, queries: np.ndarray, truth: list[set[int]], lists: int
) -> tuple[dict[str, int], float]:
    def recall_at(leaves: int) -> float:
        settings = {"leaves_to_search": leaves, "pre_reorder_num_neighbors": reordered}
        found = searcher.search_batched_parallel(queries[: len(truth)], **settings)[0]
        return recall(tuning.without_inputs(found, workload, 10), truth)

    leaves = tuning.lowest(recall_at, min(lists, 512))
    return {"leaves_to_search": leaves, "pre_reorder_num_neighbors": reordered}, recall_at(leaves)


def _scann_call(searcher: Any, settings: dict[str, int], size: int) -> Callable[[np.ndarray], object]:
    if size == 1:
        return lambda batch: searcher.search(batch[0], **settings)
    return partial(searcher.search_batched, **settings)
