"""Throughput, p99, recall, launch time and memory of Nearword and the peers, each on one core."""

from contextlib import ExitStack
from functools import partial
from statistics import median

from bench import report, tuning
from bench.servers import serving
from bench.subject import Subject
from bench.workloads import recall, workloads

SERVERS = ("Nearword", "HNSW", "gensim")
ROUNDS = 3


def run(subject: Subject) -> None:
    kinds = workloads(subject)
    first = kinds[1].paths(subject.keys)[0]
    launches: dict[str, list[float]] = {name: [] for name in SERVERS}
    for name in SERVERS * 5:
        with serving(name, subject, first) as server:
            launches[name].append(server.launch_seconds)

    report.header("HTTP", "Server", "Requests/s", "p99, ms", "Recall@10", "Nearword is")
    with ExitStack() as stack:
        servers = {name: stack.enter_context(serving(name, subject, first)) for name in SERVERS}
        for workload in kinds:
            paths, truth = workload.paths(subject.keys), workload.truth(subject.units, 1000)
            labels = {name: name for name in SERVERS if (name, workload.method) != ("HNSW", "3cosmul")}
            if "HNSW" in labels:
                ef = tuning.ef_search(subject, workload, truth)
                servers["HNSW"].get(f"/ef-search?value={ef}")
                labels["HNSW"] = f"HNSW, efSearch {ef}"
            runs = [partial(servers[name].load, paths[1000:], subject.seconds) for name in labels]
            rounds = zip(*([run() for run in runs] for _ in range(ROUNDS)), strict=True)
            loads = {name: sorted(own)[ROUNDS // 2] for name, own in zip(labels, rounds, strict=True)}
            for name, load in loads.items():
                # gensim is exact and slow, so a few answers show that it is asked the right thing.
                checked = truth[:50] if name == "gensim" else truth
                answers = [servers[name].get(path)["neighbors"] for path in paths[: len(checked)]]
                found = [[subject.keyed.key_to_index[each["word"]] for each in answer] for answer in answers]
                figures = f"{load.per_second:,.0f}", f"{load.p99_ms:.1f}", f"{recall(found, checked):.3f}"
                ratio = "" if name == "Nearword" else f"{loads['Nearword'].per_second / load.per_second:.1f}x"
                report.row([workload.name if name == "Nearword" else "", labels[name], *figures, ratio])
        memory = {name: server.private_megabytes() for name, server in servers.items()}

    report.header("Server", "Launch to first answer, ms", "Nearword is", "Private memory after the load, MB")
    for name in SERVERS:
        seconds = median(launches[name])
        ratio = "" if name == "Nearword" else f"{seconds / median(launches['Nearword']):.2f}x"
        report.row([name, f"{1000 * seconds:.0f}", ratio, f"{memory[name]:.0f}"])
