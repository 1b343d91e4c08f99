"""Several processes on one socket. One that dies is replaced."""

import logging
import multiprocessing
import signal
import socket
import sys
import time
from collections.abc import Sequence
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

from prometheus_client.multiprocess import mark_process_dead

from nearword.errors import NearwordError
from nearword_service import logs
from nearword_service.app import Application
from nearword_service.catalog import Catalog
from nearword_service.opening import forget_holds
from nearword_service.server import Server
from nearword_service.settings import Settings

#: Seconds between starts in one place, so that a worker that cannot start is not a hot loop.
_SHORTEST_LIFE = 2


def supervise(locations: Sequence[str], settings: Settings, scratch: Path, listener: socket.socket) -> None:
    """Runs until a signal's handler raises, and then waits for the workers to drain."""
    workers: dict[Any, tuple[BaseProcess, float]] = {}
    try:
        while True:
            while len(workers) < settings.workers:
                # Not forked: OpenMP hangs in the child.
                process: BaseProcess = multiprocessing.get_context("spawn").Process(
                    target=_work, args=(locations, settings, scratch, listener)
                )
                process.start()
                workers[process.sentinel] = process, time.monotonic()
            for sentinel in set(wait(list(workers))) & workers.keys():
                process, born = workers.pop(sentinel)
                process.join()
                logs.event(logging.ERROR, "A worker died, and is replaced.", worker=process.pid, exit=process.exitcode)
                mark_process_dead(process.pid)  # type: ignore[no-untyped-call]
                forget_holds(scratch, process.pid or 0)
                if (process.exitcode or 0) > 0:
                    time.sleep(max(born + _SHORTEST_LIFE - time.monotonic(), 0))
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        # Once the workers close theirs, new connections are refused at once, not left hanging.
        listener.close()
        for process, _ in workers.values():
            process.terminate()
        for process, _ in workers.values():
            process.join()


def _work(locations: Sequence[str], settings: Settings, scratch: Path, listener: socket.socket) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C reaches the whole group, and is no cause for a traceback
    logs.configure(settings)
    try:
        application = Application(Catalog(locations, settings, scratch), settings, scratch)
    except (NearwordError, OSError) as error:
        logs.event(logging.ERROR, "A worker cannot start.", reason=str(error))
        sys.exit(1)
    Server(application, listener).serve_until_stopped()
