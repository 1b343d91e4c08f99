"""Recall against throughput for servers that users would deploy: the HNSW app and Redis 8's vector sets."""

import re
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from bench import report
from bench.servers import LOAD_CORE, SERVER_CORE, serving
from bench.subject import Subject
from bench.workloads import recall, workloads

EFFORTS = (32, 64, 128, 256, 512, 1024, 2048)
CHECKED = 500
Curve = list[tuple[float, float]]


def run(subject: Subject) -> None:
    """Neighbours of uniformly drawn words: one core serves and one sends, over 32 connections."""
    workload = workloads(subject)[1]
    paths, truth = workload.paths(subject.keys), workload.truth(subject.units, CHECKED)
    curves: dict[str, Curve] = {"Nearword": [], "FastAPI + HNSW": [], "Redis vector set": []}

    def point(server: Any) -> tuple[float, float]:
        answers = (server.get(path)["neighbors"] for path in paths[:CHECKED])
        found = [[subject.keyed.key_to_index[each["word"]] for each in answer] for answer in answers]
        return recall(found, truth), server.load(paths[CHECKED:], subject.seconds).per_second

    with serving("Nearword", subject, paths[0]) as server:
        curves["Nearword"].append(point(server))
    with serving("HNSW", subject, paths[0]) as server:
        for ef in EFFORTS:
            server.get(f"/ef-search?value={ef}")
            curves["FastAPI + HNSW"].append(point(server))
    with _redis(subject) as (client, port):
        for ef in EFFORTS:
            options, started = ["WITHSCORES", "COUNT", "11", "EF", str(ef)], time.perf_counter()
            rows = workload.rows[:CHECKED, 0].tolist()
            answers = [client.execute_command("VSIM", "words", "ELE", f"{row:012}", *options[1:]) for row in rows]
            count = int(subject.seconds * CHECKED / (time.perf_counter() - started))
            found = [
                [int(each) for each in own if int(each) != row][:10] for own, row in zip(answers, rows, strict=True)
            ]
            load = ["redis-benchmark", "-p", port, "-c", "32", "-n", count, "-r", len(subject.keys), "--csv"]
            command = ["taskset", "-c", LOAD_CORE, *load, "VSIM", "words", "ELE", "__rand_int__", *options]
            output = subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True).stdout
            curves["Redis vector set"].append((recall(found, truth), float(re.findall(r'","([\d.]+)"', output)[0])))
    report.header("Uniformly drawn words", "Recall@10 and requests/s, as the effort doubles from 32")
    for name, curve in curves.items():
        report.row([name, "; ".join(f"{reached:.3f}: {rate:,.0f}" for reached, rate in curve)])
    _plot(curves, subject)


@contextmanager
def _redis(subject: Subject) -> Iterator[tuple[Any, int]]:
    """Redis gets float32 vectors, as the others have, where its default is 8 bits."""
    import redis

    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--dir", str(subject.folder), "--save", ""]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            client = redis.Redis("127.0.0.1", port, socket_timeout=600)
            while subprocess.run(["redis-cli", "-p", str(port), "ping"], capture_output=True).stdout != b"PONG\n":
                time.sleep(0.2)
            if not client.exists("words"):
                for block in np.array_split(np.arange(len(subject.keys)), len(subject.keys) // 1000):
                    pipeline = client.pipeline(transaction=False)
                    for row in block.tolist():
                        pipeline.execute_command(
                            "VADD", "words", "FP32", subject.units[row].tobytes(), f"{row:012}", "NOQUANT"
                        )
                    pipeline.execute()
                client.save()
            subprocess.run(["taskset", "-apc", SERVER_CORE, str(process.pid)], check=True, capture_output=True)
            yield client, port
        finally:
            process.kill()


def _plot(curves: dict[str, Curve], subject: Subject) -> None:
    from matplotlib import rcParams
    from matplotlib.figure import Figure

    rcParams["svg.fonttype"] = "none"
    figure = Figure(figsize=(5.6, 3.6), layout="constrained")
    axes = figure.subplots()
    for name, curve in curves.items():
        axes.plot(*zip(*curve, strict=True), marker="o", markersize=9 if len(curve) == 1 else 4, label=name)
    shape = f"{len(subject.keys):,} × {subject.model.dim}"
    axes.set(xlabel="Recall@10", ylabel="Requests a second on one core", title=f"{subject.source.stem}, {shape}")
    axes.set(xlim=(0.9, 1.002), ylim=(0, None))
    axes.grid(alpha=0.25)
    axes.legend(frameon=False)
    figure.savefig(subject.folder / "recall.svg", metadata={"Date": None})
    print(f"\nThe plot is {subject.folder / 'recall.svg'}.")
