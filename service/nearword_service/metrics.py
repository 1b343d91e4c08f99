"""Prometheus metrics. No label ever holds a caller's text."""

import os
from collections.abc import Iterable
from functools import cache

import numpy as np
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, disable_created_metrics, generate_latest

from nearword.query.model import Model
from nearword.query.resolver import SOURCES, Resolution
from nearword.query.tokens import Tokens

_SECONDS = (0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)


class Metrics:
    def __init__(self) -> None:
        disable_created_metrics()  # type: ignore[no-untyped-call]
        self._registry = registry = CollectorRegistry()
        requests = Counter("nearword_requests", "Requests answered.", ["route", "status"], registry=registry)
        seconds = Histogram(
            "nearword_request_duration_seconds", "Time to answer.", ["route"], buckets=_SECONDS, registry=registry
        )
        tokens = Counter("nearword_tokens", "Tokens by how they resolved.", ["model", "source"], registry=registry)
        self._info = Gauge(
            "nearword_model_info",
            "1 for the version being served.",
            ["model", "version"],
            multiprocess_mode="livemax",
            registry=registry,
        )
        # Finding a labelled series costs more than updating it.
        self._requests, self._seconds, self._tokens = (
            cache(requests.labels),
            cache(seconds.labels),
            cache(tokens.labels),
        )

    def serving(self, model: Model) -> None:
        self._info.labels(model.name, model.version).set(1)
        for source in SOURCES:
            self._tokens(model.name, source)  # a series that starts at zero gives `rate` its first increase

    def answered(self, route: str, status: int, seconds: float) -> None:
        self._requests(route, status).inc()
        self._seconds(route).observe(seconds)

    def looked_up(self, model: Model, words: Iterable[Resolution]) -> None:
        for found in words:
            self._tokens(model.name, found.source).inc()

    def read(self, model: Model, tokens: Tokens) -> None:
        for source, count in zip(SOURCES, np.bincount(tokens.sources).tolist(), strict=False):
            self._tokens(model.name, source).inc(count)

    def text(self) -> bytes:
        if "PROMETHEUS_MULTIPROC_DIR" not in os.environ:
            return generate_latest(self._registry)
        from prometheus_client.multiprocess import MultiProcessCollector

        return generate_latest(MultiProcessCollector(None))  # type: ignore[no-untyped-call]
