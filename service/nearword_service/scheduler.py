"""Where a request's work runs: short work on the event loop, together with others; long work in bounded pools."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from math import inf
from time import perf_counter
from typing import Any, NamedTuple, TypeVar

from nearword.query.scan.scans import Hits, Scan, execute
from nearword_service.background import fulfil
from nearword_service.faults import overloaded

T = TypeVar("T")
_Waiting = list[tuple[Scan, "asyncio.Future[Hits]"]]

# In `Scan.cost`'s microseconds.
LONGEST_ON_LOOP = 1000
_MOST_IN_A_BATCH = 25_000
_MOST_QUEUED = 1_000_000
_LONGEST_GATHERING = 0.005  # seconds


class _Job(NamedTuple):
    #: When its request came.
    arrived: float
    queued: float
    run: Callable[[], Any]


class Lane:
    """Threads with a queue that is bounded in length and in time.

    The oldest request's job goes first. A request thus finishes before others begin, and few hold half-made answers.
    """

    def __init__(self, threads: int, *, jobs_per_thread: int, patience: float) -> None:
        self._pool = ThreadPoolExecutor(threads, "nearword")
        self._most, self._patience = threads * jobs_per_thread, patience
        self._queue: dict[Future[Any], _Job] = {}
        #: Queued or running.
        self._unfinished = 0
        self._lock = threading.Lock()

    @property
    def full(self) -> bool:
        with self._lock:
            waiting_since = next((job.queued for job in self._queue.values()), inf)
            return self._unfinished >= self._most or perf_counter() - waiting_since > self._patience

    def run(self, job: Callable[[], T], arrived: float) -> "asyncio.Future[T]":
        """Cancelling the future drops the job, unless it has begun."""
        outcome: Future[T] = Future()
        outcome.add_done_callback(self._forget)
        with self._lock:
            self._queue[outcome] = _Job(arrived, perf_counter(), job)
            self._unfinished += 1
        self._pool.submit(self._run_oldest)
        return asyncio.wrap_future(outcome)

    def _run_oldest(self) -> None:
        with self._lock:
            if not self._queue:
                return
            outcome = min(self._queue, key=lambda each: self._queue[each].arrived)
            job = self._queue.pop(outcome)
        if outcome.set_running_or_notify_cancel():
            fulfil(outcome, job.run)
        del outcome, job  # a failure's traceback holds this frame

    def _forget(self, outcome: Future[Any]) -> None:
        with self._lock:
            self._queue.pop(outcome, None)
            self._unfinished -= 1


class Lanes:
    """Two, so that a job of a millisecond never waits for one of a second."""

    def __init__(self, threads: int) -> None:
        self.ordinary = Lane(threads + 1, jobs_per_thread=128, patience=0.5)  # the extra thread is for scans
        self.bulk = Lane(threads, jobs_per_thread=16, patience=2)

    def choose(self, *, bulk: bool) -> Lane:
        return self.bulk if bulk else self.ordinary


class Batcher:
    """One event loop's scans. They run together once an iteration brings no more, which halves their cost."""

    def __init__(self, loop: asyncio.AbstractEventLoop, lane: Lane) -> None:
        self._loop, self._lane = loop, lane
        #: The loop has as many scans as it should run at once.
        self.full = False
        #: Counts queries, with or without a scan: while any are being answered, others are on their way.
        self.arrivals = 0
        self._short: _Waiting = []
        self._short_cost = 0.0
        self._long: _Waiting = []
        self._long_cost = 0.0
        self._long_runner: asyncio.Task[None] | None = None

    def on_loop(self, scan: Scan, cost: float) -> "asyncio.Future[Hits]":
        if not self._short:
            self._loop.call_soon(self._run_short, perf_counter() + _LONGEST_GATHERING, -1)
        self._short.append((scan, future := self._loop.create_future()))
        self._short_cost += cost
        self.full = self._short_cost > _MOST_IN_A_BATCH
        return future

    def on_thread(self, scan: Scan, cost: float) -> "asyncio.Future[Hits]":
        """Cancelling the future drops the scan, unless its batch has begun."""
        if self._long_cost > _MOST_QUEUED:
            raise overloaded()
        self._long.append((scan, future := self._loop.create_future()))
        self._long_cost += cost
        self._long_runner = self._long_runner or self._loop.create_task(self._run_long())
        return future

    def _run_short(self, deadline: float, seen: int) -> None:
        if self.arrivals != seen and not self.full and perf_counter() < deadline:
            self._loop.call_soon(self._run_short, deadline, self.arrivals)
            return
        waiting, self._short, self._short_cost, self.full = self._short, [], 0, False
        _settle(waiting, _attempt(waiting))

    async def _run_long(self) -> None:
        # Scans gather while a batch runs, so the busier the server, the cheaper each one.
        while waiting := [(scan, future) for scan, future in self._long if not future.cancelled()]:
            self._long, self._long_cost = [], 0
            _settle(waiting, await self._lane.run(partial(_attempt, waiting), perf_counter()))
        self._long, self._long_cost, self._long_runner = [], 0, None


def _attempt(waiting: _Waiting) -> list[Hits] | Exception:
    try:
        return execute([scan for scan, _ in waiting])
    except Exception as error:
        return error


def _settle(waiting: _Waiting, outcome: list[Hits] | Exception) -> None:
    for position, (_, future) in enumerate(waiting):
        if future.cancelled():
            continue
        if isinstance(outcome, Exception):
            future.set_exception(outcome)
        else:
            future.set_result(outcome[position])
