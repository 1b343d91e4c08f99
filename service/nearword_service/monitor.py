"""Watching what callers send for drift.

A request only queues what it resolved. Each worker folds its queue into a tally in batches, and saves that to a
file for each version and five minutes. A report adds up the past hour's files, whichever workers wrote them.
"""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from secrets import token_hex
from time import monotonic
from zlib import crc32

import numpy as np

from nearword.analysis.drift import Tally, report
from nearword.query.model import Model
from nearword.query.resolver import Resolution
from nearword.query.results import Json
from nearword.query.tokens import Tokens
from nearword_service.catalog import Catalog
from nearword_service.drift_metrics import DriftMetrics
from nearword_service.logs import event

_PERIOD_SECONDS = 300
_PERIODS = 12
_SAVE_SECONDS = 0.5
#: Bytes of requests, which bound both the queue's memory and the time that folding it holds the event loop.
_MOST_QUEUED = 2**20


@dataclass(slots=True)
class _Queue:
    texts: list[Tokens] = field(default_factory=list)
    words: list[Resolution] = field(default_factory=list)


class Monitor:
    def __init__(self, catalog: Catalog, metrics: DriftMetrics, scratch: Path, *, shared: bool) -> None:
        self._catalog, self._metrics, self._shared = catalog, metrics, shared
        # The files hold callers' words.
        self._folder = scratch / "drift"
        self._folder.mkdir(mode=0o700, exist_ok=True)
        # Not the process id, which the worker that replaces this one may get.
        self._worker = token_hex(4)
        self._queues: defaultdict[Model, _Queue] = defaultdict(_Queue)
        self._queued = 0
        self._period = -1
        #: This period's, by version. They hold no model, so a retired one is freed.
        self._tallies: dict[str, Tally] = {}
        self._unsaved: set[str] = set()
        self._due = self._failing = False

    def add(self, model: Model, sent: Iterable[Resolution] | Tokens, size: int) -> None:
        """Queue the running text or the single words of a request of `size` bytes."""
        if isinstance(sent, Tokens):
            self._queues[model].texts.append(sent)
        else:
            self._queues[model].words += sent
        self._queued += size
        if self._queued > _MOST_QUEUED:
            self._fold()
        if not self._due:
            self._due = True
            asyncio.get_running_loop().call_later(_SAVE_SECONDS, self.flush)

    def flush(self) -> None:
        self._due = False
        self._fold()
        self._save()

    async def settle(self) -> None:
        """Wait until every request answered so far is in the files."""
        if self._shared:
            await asyncio.sleep(1.2 * _SAVE_SECONDS)
        self._fold()
        self._save()

    def report(self, model: Model, *, terms: int) -> Json:
        """The past hour of this very version: text that an older one lacked words for says nothing about it."""
        tally = Tally(len(model))
        for path in self._folder.glob(f"{_key(model)}.*"):
            with suppress(FileNotFoundError):  # another worker has just found it expired
                if not _expired(path):
                    tally.add_saved(path)
        return report(model.artifact, tally, terms=terms)

    def _fold(self) -> None:
        queues, self._queues, self._queued = self._queues, defaultdict(_Queue), 0
        if queues and self._period != _period():
            self._start_period()
        for model, queue in queues.items():
            key = _key(model)
            tally = self._tallies.get(key) or self._tallies.setdefault(key, Tally(len(model)))
            self._unsaved.add(key)
            tally.add_lookups(queue.words)
            if queue.texts:
                rows = np.concatenate([text.rows for text in queue.texts])
                tally.add_text(rows, chain.from_iterable(text.oov for text in queue.texts))
                # Retraining cannot help callers who pin an old version, so they raise no alert.
                if model.version == self._catalog.versions[model.name].current.version:
                    self._metrics.read(model, rows)

    def _start_period(self) -> None:
        self._save()
        self._period, self._tallies = _period(), {}
        # Even if nothing more arrives, callers' words do not outstay their hour.
        asyncio.get_running_loop().call_later(
            (self._period + _PERIODS) * _PERIOD_SECONDS + 1 - monotonic(), self._forget
        )

    def _save(self) -> None:
        keys, self._unsaved = self._unsaved, set()
        draft = self._folder / f"draft.{self._period}.{self._worker}"
        try:
            for key in keys:
                with draft.open("wb") as file:
                    self._tallies[key].save(file)
                draft.replace(draft.with_name(f"{key}.{self._period}.{self._worker}"))
                self._failing = False
        except OSError as error:
            if not self._failing:
                event(logging.ERROR, "Drift figures cannot be saved. Check --scratch.", reason=error.strerror)
            self._failing = True

    def _forget(self) -> None:
        if self._period != _period() and not self._unsaved:
            self._tallies = {}
        for path in filter(_expired, self._folder.glob("*")):
            path.unlink(missing_ok=True)


def _key(model: Model) -> str:
    # A name may hold dots and wildcards.
    return f"{crc32(ascii(model.name).encode())}-{model.version}"


def _period() -> int:
    return int(monotonic() // _PERIOD_SECONDS)


def _expired(path: Path) -> bool:
    return int(path.name.split(".")[1]) <= _period() - _PERIODS
