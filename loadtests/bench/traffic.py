"""A load generator that keeps every answer's status and time, at a fixed rate or as fast as answers come."""

import asyncio
import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import cycle
from time import perf_counter

import numpy as np
import orjson

_LENGTH = re.compile(rb"content-length: (\d+)")


def encoded(path: str, body: object = None) -> bytes:
    if body is None:
        return f"GET {path} HTTP/1.1\r\nhost: x\r\n\r\n".encode()
    data = orjson.dumps(body)
    return f"POST {path} HTTP/1.1\r\nhost: x\r\ncontent-length: {len(data)}\r\n\r\n".encode() + data


class Traffic:
    """`outcomes` counts statuses, and also `lost` (sent but not answered), `refused` (no connection) and `unsent`."""

    def __init__(self, port: int, requests: Sequence[bytes], check: Callable[[bytes], bool] | None = None) -> None:
        self._port, self._requests, self.check = port, cycle(requests), check
        self.outcomes: Counter[int | str] = Counter()
        self.seconds: dict[int, list[float]] = {}
        self.idle: list[_Client] = []
        self.open = 0
        self.stopped = False
        self._connecting: set[asyncio.Task[None]] = set()

    def milliseconds(self, percentile: float, status: int = 200) -> float:
        return 1000 * float(np.percentile(self.seconds.get(status, [np.nan]), percentile))

    async def at_rate(self, per_second: float, seconds: float, *, connections: int) -> None:
        """Times run from when a request was due, so a stall counts against every request that it holds up."""
        started, sent = perf_counter(), 0
        while (now := perf_counter()) < started + seconds:
            while (due := started + sent / per_second) <= now:
                sent += 1
                if self.idle:
                    self.idle.pop().send(next(self._requests), due)
                elif self.open < connections:
                    self._connect(due, again=False)
                else:
                    self.outcomes["unsent"] += 1
            await asyncio.sleep(0.001)
        await self.stop()

    def flat_out(self, connections: int) -> "Traffic":
        for _ in range(connections):
            self._connect(perf_counter(), again=True)
        return self

    async def stop(self) -> None:
        """Waits for the answers that are due."""
        self.stopped = True
        while self.open:
            while self.idle:
                self.idle.pop().transport.close()
            await asyncio.sleep(0.005)

    def finished(self, client: "_Client", *, closed: bool) -> None:
        if closed:
            self.open -= 1
            with suppress(ValueError):
                self.idle.remove(client)
            if client.again and not self.stopped:
                self._connect(perf_counter(), again=True)
        elif client.again and not self.stopped:
            client.send(next(self._requests), perf_counter())
        else:
            self.idle.append(client)

    def _connect(self, due: float, *, again: bool) -> None:
        async def connect() -> None:
            try:
                _, client = await asyncio.get_running_loop().create_connection(
                    lambda: _Client(self, again), "127.0.0.1", self._port
                )
            except ConnectionError:
                self.open -= 1
                self.outcomes["refused"] += 1
            else:
                client.send(next(self._requests), due)

        self.open += 1
        self._connecting.add(task := asyncio.create_task(connect()))
        task.add_done_callback(self._connecting.discard)


class _Client(asyncio.Protocol):
    def __init__(self, traffic: Traffic, again: bool) -> None:
        self._traffic, self.again = traffic, again
        self._due: float | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:
        self.transport = transport

    def send(self, request: bytes, due: float) -> None:
        if not self.transport.is_closing():
            self._due, self._head, self._pieces = due, b"", []
            self.transport.write(request)

    def data_received(self, data: bytes) -> None:
        traffic = self._traffic
        if not self._head:
            self._head, _, data = data.partition(b"\r\n\r\n")
            self._left = int(_LENGTH.search(self._head)[1])
        self._left -= len(data)
        if traffic.check:
            self._pieces.append(data)
        if self._left:
            return
        status = int(self._head[9:12])
        wrong = status == 200 and traffic.check and not traffic.check(b"".join(self._pieces))
        traffic.outcomes["wrong" if wrong else status] += 1
        traffic.seconds.setdefault(status, []).append(perf_counter() - self._due)
        self._due = None
        if b"connection: close" in self._head:
            self.transport.close()
        else:
            traffic.finished(self, closed=False)

    def connection_lost(self, error: Exception | None) -> None:
        if self._due is not None:
            self._traffic.outcomes["lost"] += 1
        self._traffic.finished(self, closed=True)
