"""Watching what callers send for drift.

A request only adds to a few totals and queues its texts. Twice a second a thread surveys them, and saves the worker's
tally to a file for each version and five minutes. A report adds up the past hour's files, whichever workers wrote them.
"""

import asyncio
import logging
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from secrets import token_hex
from time import monotonic, sleep, time
from zlib import crc32

from nearword.analysis.drift.tally import Tally, Total, rate
from nearword.analysis.drift.verdict import report
from nearword.memory import give_back
from nearword.model import Model
from nearword.query.resolver import Lookup, Resolution
from nearword.query.results import Json
from nearword.query.tokens import Text, Tokens
from nearword.query.traffic.survey import survey
from nearword_service.background import in_background, repeat
from nearword_service.telemetry.drift_metrics import DriftMetrics
from nearword_service.telemetry.logs import event

_PERIOD_SECONDS = 300
_PERIODS = 12
_SAVE_SECONDS = 0.5
#: Surveying a text costs more than embedding it. So a worker surveys a burst of this many bytes of requests to a
#: version, and then so many a second: a sample, which bounds the time taken and the queue's memory.
_BURST_BYTES, _BYTES_A_SECOND = 2**20, 2**14
#: Between two flushes. A worker that gets more is too busy to survey them all, even in a burst.
_MOST_REQUESTS = 250
#: A report waits this long at most for a worker that is surveying, which may have died at it.
_PATIENCE_SECONDS = 5


@dataclass(slots=True)
class _Queue:
    """What one version was sent since the last flush."""

    #: Bytes that may still be queued, as of the time `since`.
    allowance: float
    since: float
    requests: int = 0
    sent: dict[Total, int] = field(default_factory=lambda: {"texts": 0, "tokens": 0, "lookups": 0, "oov_lookups": 0})
    texts: defaultdict[Lookup, list[Text]] = field(default_factory=lambda: defaultdict(list))
    unknown_lookups: list[str] = field(default_factory=list)

    def add_texts(self, tokens: Tokens, size: int) -> None:
        texts = tokens.texts
        self.sent["texts"] += len(texts)
        self.sent["tokens"] += len(tokens.rows)
        if self.allowance > 0 and self.requests < _MOST_REQUESTS:
            self.requests += 1
            if size > self.allowance:
                texts = texts[:: int(size / self.allowance) + 1]
                size = size * len(texts) // max(len(tokens.texts), 1)
            self.texts[tokens.lookup] += texts
            self.allowance -= size

    def add_lookups(self, words: int, others: Sequence[Resolution], size: int) -> None:
        self.sent["lookups"] += words
        if others and (unknown := [found.word for found in others if found.oov]):
            self.sent["oov_lookups"] += len(unknown)
            if self.allowance > 0:
                self.unknown_lookups += unknown
                self.allowance -= size * len(unknown) / words


@dataclass(slots=True)
class _Watch:
    """One version in one period. It holds no model, so a retired one is freed."""

    tally: Tally
    #: Ends its file's name. Other workers watch the same version, and so may this one again after a rollback.
    mark: str = field(default_factory=lambda: token_hex(4))


class Monitor:
    def __init__(
        self, open_versions: Callable[[], dict[str, list[Model]]], metrics: DriftMetrics, scratch: Path, *, shared: bool
    ) -> None:
        """`open_versions` gives each model's versions, the current one first."""
        self._open_versions, self._metrics, self._shared = open_versions, metrics, shared
        self._folder = scratch / "drift"
        with suppress(OSError):  # saving will say so
            self._folder.mkdir(mode=0o700, exist_ok=True)  # the files hold callers' words
        self._period = _period()
        self._watches: dict[str, _Watch] = {}
        self._queues: dict[Model, _Queue] = {}
        #: What each version's last queue left of its allowance, and when.
        self._allowances: dict[str, tuple[float, float]] = {}
        self._failing = False
        #: Requests take the first. The second keeps saves in order, and a request never waits for the disk.
        self._lock, self._saving = threading.Lock(), threading.Lock()
        metrics.expect(open_versions())

    def read(self, model: Model, tokens: Tokens, size: int) -> None:
        """Count the running text of a request of `size` bytes."""
        with self._lock:
            (self._queues.get(model) or self._open(model)).add_texts(tokens, size)

    def looked_up(self, model: Model, words: int, others: Sequence[Resolution], size: int) -> None:
        """Count its single words. `others` are those that are not keys as they stand."""
        with self._lock:
            (self._queues.get(model) or self._open(model)).add_lookups(words, others, size)

    def run_until(self, stopped: threading.Event) -> None:
        repeat(self.flush, _SAVE_SECONDS, stopped)

    def flush(self) -> None:
        versions = self._open_versions()
        self._metrics.expect(versions)
        served = {_key(model) for models in versions.values() for model in models}
        with self._saving:
            with self._lock:
                queues, self._queues = self._queues, {}
                self._allowances |= {_key(model): (each.allowance, each.since) for model, each in queues.items()}
                self._allowances = {key: each for key, each in self._allowances.items() if key in served}
            with self._marked_busy() if queues and self._shared else nullcontext():
                for model, queue in queues.items():
                    # Retraining cannot help callers who pin an old version, so they raise no alert.
                    current = [each.version for each in versions.get(model.name, ())][:1]
                    self._take(model, queue, alerting=model.version in current)
            retired = self._watches.keys() - served
            ended, self._period = self._period != _period(), _period()
            self._watches = {key: each for key, each in self._watches.items() if not (ended or key in retired)}
            if ended:
                self._delete(filter(_expired, self._folder.glob("*")))
        if retired:
            in_background(give_back)  # once this call has ended, since it may be the last to hold those versions

    def close(self) -> None:
        self.flush()
        self._watches = {}  # the library reports, on standard error, each sketch that outlives the interpreter
        self._metrics.close()
        if not self._shared:
            self._delete(self._folder.glob("*"))

    async def settle(self) -> None:
        """Wait until other workers have begun to flush every request that they have answered so far."""
        if self._shared:
            await asyncio.sleep(1.3 * _SAVE_SECONDS)

    def report(self, model: Model, *, terms: int) -> Json:
        """The past hour of this very version: text that an older one lacked words for says nothing about it."""
        self.flush()
        for marker in self._folder.glob("busy.*"):
            with suppress(FileNotFoundError):
                while time() - marker.stat().st_mtime < _PATIENCE_SECONDS:
                    sleep(0.01)
        tally, now = Tally(model.artifact), _period()
        periods = {period: Counter[Total]() for period in range(now - _PERIODS + 1, now + 1)}
        for path in self._folder.glob(f"{_key(model)}.*"):
            with suppress(FileNotFoundError):  # another worker has just found it expired
                if (period := _period_of(path)) in periods:
                    periods[period] += tally.add_saved(path)
        history = [
            {
                "start": round(time() - monotonic() + period * _PERIOD_SECONDS),
                "texts": totals["texts"],
                "tokens": totals["tokens"],
                "oov_rate": rate(totals["oov"], totals["words"]),
            }
            for period, totals in periods.items()
        ]
        return report(model.artifact, tally, terms=terms) | {"history": history}

    def _open(self, model: Model) -> _Queue:
        now = monotonic()
        left, since = self._allowances.get(_key(model), (_BURST_BYTES, now))
        queue = self._queues[model] = _Queue(min(left + (now - since) * _BYTES_A_SECOND, _BURST_BYTES), now)
        return queue

    @contextmanager
    def _marked_busy(self) -> Iterator[None]:
        """Tells the other workers' reports that this one's files are about to change."""
        marker = self._folder / f"busy.{self._period}.{token_hex(4)}"
        with suppress(OSError):  # saving will say so
            marker.touch()
        try:
            yield
        finally:
            with suppress(OSError):
                marker.unlink()

    def _take(self, model: Model, queue: _Queue, *, alerting: bool) -> None:
        """Add a queue to its version's tally, to the metrics and to the file."""
        key = _key(model)
        watch = self._watches[key] = self._watches.get(key) or _Watch(Tally(model.artifact))
        tally, before = watch.tally, watch.tally.totals.copy()
        surveys = [survey(model.artifact, model.reader, texts, lookup) for lookup, texts in queue.texts.items()]
        tally.totals.update(queue.sent)
        tally.unknown_lookups.add(Counter(queue.unknown_lookups))
        for found in surveys:
            tally.add_survey(found)
        if alerting:
            self._metrics.read(model, tally.totals - before, surveys)
        tally.save(content := BytesIO())
        self._save(f"{key}.{self._period}.{watch.mark}", content.getvalue())

    def _save(self, name: str, content: bytes) -> None:
        draft = self._folder / f"draft.{name.partition('.')[2]}"
        try:
            draft.write_bytes(content)
            draft.replace(self._folder / name)
            self._failing = False
        except OSError as error:
            if not self._failing:
                event(logging.ERROR, "Drift figures cannot be saved. Check --scratch.", reason=error.strerror)
            self._failing = True

    def _delete(self, files: Iterable[Path]) -> None:
        for path in files:
            path.unlink(missing_ok=True)


def _key(model: Model) -> str:
    # A name may hold dots and wildcards.
    return f"{crc32(ascii(model.name).encode())}-{model.version}"


def _period() -> int:
    return int(monotonic() // _PERIOD_SECONDS)


def _period_of(path: Path) -> int:
    return int(path.name.split(".")[1])


def _expired(path: Path) -> bool:
    return _period_of(path) <= _period() - _PERIODS
