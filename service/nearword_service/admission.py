"""Whose turn it is. Each turn of the event loop stays short, so that probes and new connections get theirs."""

import asyncio
from collections import deque
from collections.abc import Callable
from time import perf_counter

from nearword_service.faults import overloaded
from nearword_service.messages import Request
from nearword_service.scheduler import Scheduler
from nearword_service.settings import Settings

_TURN_SECONDS = 0.005
_BUSY_SECONDS = 0.002
#: A queue this short is a hiccup, however long it has stood, and not overload.
_NEVER_REFUSED = 64
_MOST_REFUSED_PER_TURN = 32
#: Empty turns cost microseconds, and a new connection needs this many before its request is read.
_TURNS_TO_CONNECT = 4
_BODIES_HELD = 64


class Admission:
    def __init__(self, settings: Settings, scheduler: Scheduler, when_busy: Callable[[], None]) -> None:
        #: Of bodies not yet answered, and of answers that clients are slow to take.
        self.held_bytes = 0
        self._most_bytes = _BODIES_HELD * settings.max_body_bytes
        self._patience, self._scheduler, self._when_busy = settings.max_wait, scheduler, when_busy
        self._waiting: deque[tuple[float, Request, Callable[[], None]]] = deque()
        self._turn_ends = 0.0

    @property
    def out_of_memory(self) -> bool:
        return self.held_bytes > self._most_bytes

    def enter(self, request: Request, answer: Callable[[], None]) -> None:
        """Call `answer` now or in a later turn. A request that waits too long is marked as refused first."""
        now = perf_counter()
        if not self._turn_ends:
            self._begin_turn(now)
        in_time = now < self._turn_ends and not self._waiting and not self._scheduler.full
        if in_time or (request.route and request.route.public):
            answer()
        else:
            self._waiting.append((now, request, answer))

    def _begin_turn(self, now: float) -> None:
        self._turn_ends = now + _TURN_SECONDS
        asyncio.get_running_loop().call_soon(self._end_turn)

    def _end_turn(self) -> None:
        if self._waiting or self._scheduler.batch_seconds > _BUSY_SECONDS:
            self._scheduler.batch_seconds = 0
            self._when_busy()
        if self._waiting:
            self._breathe(_TURNS_TO_CONNECT)
        else:
            self._turn_ends = 0

    def _breathe(self, turns: int) -> None:
        if turns:
            asyncio.get_running_loop().call_soon(self._breathe, turns - 1)
        else:
            self._take_waiting()

    def _take_waiting(self) -> None:
        waiting = self._waiting
        self._begin_turn(now := perf_counter())
        overdue = self._is_overdue(now)
        # Even a refusal costs a good part of a small request, so a flood of them would leave no time for answers.
        # Past this many, they wait for a later turn, and so do the requests that their clients would send next.
        for _ in range(_MOST_REFUSED_PER_TURN):
            if not self._is_overdue(now):
                break
            _, request, answer = waiting.popleft()
            request.refusal = request.refusal or overloaded()
            answer()
        # Under overload the newest go first: their callers are the likeliest to be still waiting.
        take = waiting.pop if overdue else waiting.popleft
        while waiting and not self._scheduler.full and perf_counter() < self._turn_ends:
            take()[2]()

    def _is_overdue(self, now: float) -> bool:
        return len(self._waiting) > _NEVER_REFUSED and now - self._waiting[0][0] > self._patience
