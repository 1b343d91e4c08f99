"""Prometheus metrics. No label ever holds a caller's text."""

import asyncio
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal, TypeAlias, get_args

import numpy as np
from prometheus_client import CollectorRegistry, Counter, Gauge, Metric, generate_latest
from prometheus_client.core import HistogramMetricFamily

from nearword.arrays import Integers
from nearword.model import Model
from nearword.query.resolver import SOURCES, Resolution
from nearword.query.tokens import Tokens
from nearword_service.background import repeat
from nearword_service.telemetry import logs
from nearword_service.telemetry.snapshots import Snapshots

Outcome: TypeAlias = Literal["success", "damaged", "unavailable", "error"]

_SECONDS = (0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0)
_FLUSH_SECONDS = 0.1
_MANY_TOKENS = 256


class Metrics:
    """Updating a series takes microseconds, so requests add to plain tallies, which are flushed soon after."""

    def __init__(self, shared: Path | None = None) -> None:
        """`shared` is the folder through which a server's workers add up their metrics."""
        self._registry, self._snapshots = CollectorRegistry(), shared and Snapshots(shared)
        #: Set it after updating a series, so that the other workers get to see the change.
        self.changed = True
        self._requests = self.counter("requests", "Requests answered.", "route", "status")
        self._seconds = _Durations()
        self._registry.register(self._seconds)
        self._tokens = self.counter("tokens", "Tokens by how they resolved.", "model", "source")
        self._reloads = self.counter("reloads", "Each worker's reloads.", "model", "outcome")
        self._info = self._gauge("model_info", "1 for the version being served.", "model", "version")
        self._failing = self._gauge("reload_failing", "1 while a worker cannot follow `current`.", "model")
        self._dropped = self.counter("log_lines_dropped", "Log lines that standard error did not take.")
        self._dropped_before = logs.dropped_lines()
        self._lock, self._flushing = threading.Lock(), threading.Lock()
        self._durations: defaultdict[tuple[str, int], list[float]] = defaultdict(list)
        self._token_counts: defaultdict[tuple[str, str], int] = defaultdict(int)
        self._sources: defaultdict[str, list[Integers]] = defaultdict(list)

    def counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(f"nearword_{name}", meaning, labels, registry=self._registry)

    def serving(self, model: Model, *, in_place_of: Model | None = None) -> None:
        self._info.labels(model.name, model.version).set(1)
        self._failing.labels(model.name).set(0)
        if in_place_of and in_place_of.version != model.version:
            self._info.remove(model.name, in_place_of.version)
        # A series that starts at zero gives `rate` its first increase.
        for source in SOURCES:
            self._tokens.labels(model.name, source)
        for outcome in get_args(Outcome):
            self._reloads.labels(model.name, outcome)
        self.changed = True

    def reloaded(self, name: str, outcome: Outcome) -> None:
        self._reloads.labels(name, outcome).inc()
        self._failing.labels(name).set(outcome != "success")
        self.changed = True

    def answered(self, route: str, status: int, seconds: float) -> None:
        with self._lock:
            self._durations[route, status].append(seconds)

    def looked_up(self, model: Model, words: int, others: Sequence[Resolution]) -> None:
        """`others` are those of the `words` that are not keys as they stand."""
        with self._lock:
            self._token_counts[model.name, "vocabulary"] += words - len(others)
            for found in others:
                self._token_counts[model.name, found.source] += 1

    def read(self, model: Model, tokens: Tokens) -> None:
        # Most tokens are keys, whose source is 0, so in a long text only the others are counted one by one.
        sources = tokens.sources
        others = sources[sources > 0] if len(sources) > _MANY_TOKENS else sources
        with self._lock:
            self._sources[model.name].append(others)
            self._token_counts[model.name, "vocabulary"] += len(sources) - len(others)

    def run_until(self, stopped: threading.Event) -> None:
        repeat(self.flush, _FLUSH_SECONDS, stopped)

    def close(self) -> None:
        self.flush()

    def flush(self) -> None:
        with self._flushing:
            with self._lock:
                durations, counts, sources = self._durations, self._token_counts, self._sources
                self._durations, self._token_counts, self._sources = (
                    defaultdict(list),
                    defaultdict(int),
                    defaultdict(list),
                )
            for (route, status), seconds in durations.items():
                self._requests.labels(route, status).inc(len(seconds))
                self._seconds.observe_all(route, seconds)
            for name, arrays in sources.items():
                for source, count in zip(SOURCES, np.bincount(np.concatenate(arrays)).tolist(), strict=False):
                    counts[name, source] += count
            for labels, count in counts.items():
                self._tokens.labels(*labels).inc(count)
            self._dropped.inc(dropped := logs.dropped_lines() - self._dropped_before)
            self._dropped_before += dropped
            if self._snapshots and (self.changed or durations or counts or dropped):
                self.changed = False
                self._snapshots.save(self._own())

    async def text(self) -> bytes:
        if self._snapshots:
            await asyncio.sleep(2 * _FLUSH_SECONDS)  # for the other workers to flush what they have answered
        self.flush()
        with self._flushing:
            return generate_latest(self)

    def collect(self) -> Iterable[Metric]:
        return self._snapshots.added_to(self._own()) if self._snapshots else self._own()

    def _own(self) -> Iterator[Metric]:
        for family in self._registry.collect():
            # Times of creation cannot be added up, and the library's switch for them acts on the whole process.
            family.samples = [sample for sample in family.samples if not sample.name.endswith("_created")]
            yield family

    def _gauge(self, name: str, meaning: str, *labels: str) -> Gauge:
        return Gauge(f"nearword_{name}", meaning, labels, registry=self._registry)


class _Durations:
    """A histogram that takes many values at once. The library's own takes a microsecond or two for each."""

    def __init__(self) -> None:
        self._counts: defaultdict[str, Integers] = defaultdict(lambda: np.zeros(len(_SECONDS) + 1, np.int64))
        self._sums: defaultdict[str, float] = defaultdict(float)

    def observe_all(self, route: str, seconds: list[float]) -> None:
        self._counts[route] += np.bincount(np.searchsorted(_SECONDS, seconds), minlength=len(_SECONDS) + 1)
        self._sums[route] += sum(seconds)

    def collect(self) -> Iterator[Metric]:
        family = HistogramMetricFamily("nearword_request_duration_seconds", "Time to answer.", labels=["route"])
        for route, counts in self._counts.items():
            buckets = zip([*map(str, _SECONDS), "+Inf"], counts.cumsum().tolist(), strict=True)
            family.add_metric([route], list(buckets), self._sums[route])
        yield family
