"""One process's life: accepting connections, following the models, and draining."""

import asyncio
import multiprocessing
import signal
import socket
import sys
from contextlib import suppress
from functools import partial
from types import FrameType
from typing import Any

import uvicorn

from nearword import memory
from nearword.progress import log
from nearword_service.admission import Admission
from nearword_service.app import Application
from nearword_service.protocol import Connection
from nearword_service.rollouts import Follower

BACKLOG = 2048


class Server(uvicorn.Server):
    def __init__(self, application: Application, listener: socket.socket) -> None:
        self.application, self.settings = application, application.service.settings
        connect: Any = partial(Connection, self)
        super().__init__(
            uvicorn.Config(
                application,  # type: ignore[arg-type]
                http=connect,
                interface="asgi3",
                ws="none",
                lifespan="off",
                log_config=None,
                proxy_headers=False,
                server_header=False,
                backlog=BACKLOG,
                timeout_graceful_shutdown=self.settings.shutdown_timeout,
            )
        )
        self.admission = Admission(self.settings, application.service.scheduler, self._accept_waiting)
        self.connections: set[Any] = self.server_state.connections
        #: The line of the Date header.
        self.date = b""
        #: Each answer now ends its connection.
        self.closing = False
        #: The socket is closed.
        self.draining = False
        self._listener, self._pause = listener, self.settings.shutdown_pause
        self._followers: list[asyncio.Task[None]] = []

    def serve_until_stopped(self) -> None:
        # The event loop gives up the GIL many times per request, and must get it back quickly from a busy pool.
        sys.setswitchinterval(0.0005)
        memory.settle()
        self.run([self._listener])

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        service = self.application.service
        for versions in service.catalog.versions.values():
            self._followers.append(
                asyncio.create_task(Follower(versions, service.metrics).run(self.settings.poll_interval))
            )

    async def on_tick(self, counter: int) -> bool:
        stop = await super().on_tick(counter)
        self.date = b"".join(b"%b: %b\r\n" % header for header in self.server_state.default_headers)
        supervisor = multiprocessing.parent_process()
        return stop or (supervisor is not None and not supervisor.is_alive())

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self.application.service.ready = False
        if sig == signal.SIGINT:
            self._pause = 0
        super().handle_exit(sig, frame)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        service = self.application.service
        log.info("Shutting down.")
        # A load balancer goes on sending for a while. Clients that reconnect in that time land on other replicas.
        self.closing = True
        resume_at = asyncio.get_running_loop().time() + self._pause
        while self._pause and asyncio.get_running_loop().time() < resume_at:
            await asyncio.sleep(0.05)
        self.draining = True
        self._accept_waiting()  # closing the socket would reset them
        await super().shutdown(sockets)
        for follower in self._followers:
            follower.cancel()
        for versions in service.catalog.versions.values():
            versions.close()
        service.monitor.close()
        service.metrics.flush()
        service.scheduler.close()

    def _accept_waiting(self) -> None:
        """The loop accepts one connection a turn. When turns are long, a probe would wait behind hundreds."""
        loop, tasks = asyncio.get_running_loop(), self.server_state.tasks
        with suppress(OSError):
            for _ in range(BACKLOG):
                task: asyncio.Task[Any] = loop.create_task(
                    loop.connect_accepted_socket(partial(Connection, self), self._listener.accept()[0])
                )
                tasks.add(task)
                task.add_done_callback(tasks.discard)
