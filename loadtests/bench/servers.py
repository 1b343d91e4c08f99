"""Starting a server on one core, and loading it from another."""

import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, NamedTuple

from bench.subject import NEARWORD, Subject

SERVER_CORE, LOAD_CORE = map(str, sorted(os.sched_getaffinity(0))[:2])


class Load(NamedTuple):
    per_second: float
    p99_ms: float


class Server:
    def __init__(self, process: subprocess.Popen[bytes], port: int, first_path: str) -> None:
        started = time.perf_counter()
        self.process, self.port, self._first_path = process, port, first_path
        while True:
            try:
                self.get(first_path)
                break
            except ConnectionError:
                if process.poll() is not None or time.perf_counter() - started > 120:
                    raise
                time.sleep(0.002)
        self.launch_seconds = time.perf_counter() - started

    def get(self, path: str, body: str | None = None) -> Any:
        """With a `body`, it is a POST."""
        connection = HTTPConnection("127.0.0.1", self.port)
        try:
            headers = {"content-type": "application/json"} if body else {}
            connection.request("POST" if body else "GET", path, body and body.encode(), headers)
            response = connection.getresponse()
            if response.status != 200:
                raise RuntimeError(f"{path}: {response.status} {response.read()!r}")
            return json.load(response)
        finally:
            connection.close()

    def load(self, requests: list[str], seconds: int, connections: int = 32) -> Load:
        """The connections take turns through `requests`: each a path, or a path, a tab and a body to POST."""
        with tempfile.NamedTemporaryFile("w") as listing:
            listing.write("\n".join(requests))
            listing.flush()
            script = Path(__file__).with_name("requests.lua")
            wrk = ["wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "--timeout", "30s", "-s", script]
            command = ["taskset", "-c", LOAD_CORE, *wrk, f"http://127.0.0.1:{self.port}", "--", listing.name]
            output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        self.get(self._first_path)  # or the requests still queued would slow the next server on this core
        per_second, p99_ms, failures = map(float, output.split()[-3:])
        if failures:
            raise RuntimeError(f"{failures:.0f} requests failed:\n{output}")
        return Load(per_second, p99_ms)

    def private_megabytes(self) -> float:
        """Memory that a second worker would need again: mapped files are shared."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(r"RssAnon:\s*(\d+)", status)[1]) * 1024 / 1e6


@contextmanager
def serving(name: str, subject: Subject, first_path: str, *options: str) -> Iterator[Server]:
    """`name` is Nearword, HNSW or gensim."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "uvicorn", "bench.peer:app", "--no-access-log"]
    environment = dict(os.environ)
    if name == "Nearword":
        command = [NEARWORD, "serve", str(subject.model_path), *options]
    else:
        environment["PEER_VECTORS"] = str(subject.gensim_path)
        environment["PEER_SIF"] = str(subject.hnsw_path.with_suffix(".npz"))
    if name == "HNSW":
        environment["PEER_HNSW"] = str(subject.hnsw_path)
    command = ["taskset", "-c", SERVER_CORE, *command, "--port", str(port)]
    with subprocess.Popen(
        command, env=environment, cwd=Path(__file__).parents[1], stderr=subprocess.DEVNULL
    ) as process:
        try:
            yield Server(process, port, first_path)
        finally:
            process.terminate()
