"""What a handler knows of one request besides its fields, and how it runs its work."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from starlette.types import Receive

from nearword.model import Model
from nearword.query.resolver import Resolution
from nearword.query.scan.plans import Plan, run
from nearword.query.tokens import Text, Tokens
from nearword_service.exchange import BULK, LARGE, Exchange
from nearword_service.faults import client_gone, overloaded
from nearword_service.routing.field_limits import Limits
from nearword_service.scheduler import LONGEST_ON_LOOP
from nearword_service.service import Service

T = TypeVar("T")

_OFF = (b"off", b"false", b"no", b"0")
#: Bytes of a request.
_FEW_CORRECTIONS = 256


class Call:
    __slots__ = (
        "_admitted",
        "_corrects",
        "_receive",
        "_size",
        "bulk",
        "exchange",
        "large",
        "limits",
        "model",
        "service",
        "words",
    )
    #: Set before the handler runs, if its request is a `ModelRequest`.
    model: Model

    def __init__(self, service: Service, limits: Limits, exchange: Exchange, receive: Receive, size: int) -> None:
        self.service, self.limits, self.exchange, self._receive, self._size = service, limits, exchange, receive, size
        self.large = size > LARGE
        #: Its long work waits with other bulk work only. A handler sets this if a few bytes ask for a lot.
        self.bulk = size > BULK
        #: The words asked about, if there are several. Drift counts them all when an unknown one fails the request.
        self.words: Sequence[str] = ()
        self._admitted = self._corrects = False

    def expect_corrections(self) -> None:
        """A correction takes milliseconds, so even a small request leaves the event loop."""
        self._corrects = self.large = True
        self.bulk |= self._size > _FEW_CORRECTIONS

    async def work(self, job: Callable[[], T], *, long: bool = False) -> T:
        """Run `job` here, or on a thread if it is `long` or the request is large."""
        if not (long or self.large):
            return job()
        lane = self.service.lanes.choose(bulk=self.bulk)
        # Only the first job can be refused: refusing a later one would throw work away just when it is scarce.
        if not self._admitted and lane.full:
            raise overloaded()
        self._admitted = True
        return await self._while_connected(lane.run(job, self.exchange.arrived))

    async def drive(self, plan: Plan[T]) -> T:
        """Run a query, with its scans in the same batches as those of other requests."""
        if self.large:
            return await self.work(partial(run, plan))
        batcher = self.exchange.batcher
        batcher.arrivals += 1
        try:
            scan = next(plan)
            while True:
                if (cost := scan.cost) <= LONGEST_ON_LOOP:
                    scan = plan.send(await batcher.on_loop(scan, cost))
                else:
                    scan = plan.send(await self._while_connected(batcher.on_thread(scan, cost)))
        except StopIteration as finished:
            answer: T = finished.value
            return answer

    async def limit_tokens(self, texts: Sequence[Text], param: str) -> None:
        if self._size > self.service.settings.max_tokens:  # a token takes a byte at least
            await self.work(partial(self.limits.tokens, texts, param))
        if self._corrects:
            read = await self.work(partial(self.model.document_vectors, texts, method="mean", lookup="normalized"))
            self.limits.corrections({found.word for found in read.reading.oov}, param)

    def count(self, sent: Sequence[Resolution] | Tokens) -> None:
        """Record how the caller's words or running text resolved, unless the caller is a backfill and says so."""
        if (choice := self.exchange.headers.get(b"x-nearword-drift")) and choice.strip().lower() in _OFF:
            return
        service = self.service
        if isinstance(sent, Tokens):
            service.metrics.read(self.model, sent)
            service.monitor.read(self.model, sent, self._size)
        else:
            others = [found for found in sent if found.source != "vocabulary"]
            service.metrics.looked_up(self.model, len(sent), others)
            service.monitor.looked_up(self.model, len(sent), others, self._size)

    async def _while_connected(self, outcome: "asyncio.Future[T]") -> T:
        """Wait for queued work, and drop it if the client hangs up."""

        async def watch() -> None:
            while (await self._receive())["type"] != "http.disconnect":
                pass
            outcome.cancel()

        watcher = asyncio.create_task(watch())
        try:
            return await outcome
        except asyncio.CancelledError:
            if watcher.done() and not watcher.cancelled():
                raise client_gone() from None
            raise
        finally:
            watcher.cancel()
