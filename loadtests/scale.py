"""Ten times the size: `uv run loadtests/scale.py VECTORS --keep FOLDER`, with a 300-dimensional word2vec binary.

The 3 million vectors are synthetic. Each is one of VECTORS, plus 0.7 of another and noise of length 0.3, and its key is
the phrase of their two keys. So they cluster, and most keys are phrases, as in GoogleNews.
"""

import argparse
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from types import SimpleNamespace

import numpy as np
from bench import report
from bench.library import microseconds
from bench.servers import serving
from bench.subject import NEARWORD, timed
from bench.workloads import recall, workloads
from gensim.models import KeyedVectors
from threadpoolctl import threadpool_limits

import nearword

CHECKED = 300


def derive(source: Path, target: Path, rows: int) -> None:
    base, random = KeyedVectors.load_word2vec_format(source, binary=True), np.random.default_rng(0)
    units, keys, size, dim = base.get_normed_vectors(), base.index_to_key, len(base), base.vector_size
    with target.open("wb") as file:
        file.write(f"{rows} {dim}\n".encode())
        for start in range(0, rows, size):
            count = min(size, rows - start)
            others = (np.arange(count) + start // size * 7919) % size if start else np.arange(count)
            vectors = units[:count] + bool(start) * 0.7 * units[others]
            vectors += bool(start) * 0.3 / dim**0.5 * random.standard_normal(vectors.shape, np.float32)
            for row, (other, vector) in enumerate(zip(others.tolist(), vectors.astype("<f4"), strict=True)):
                key = f"{keys[row]}_{keys[other]}" if start else keys[row]
                file.write(key.encode() + b" " + vector.tobytes())


def build(source: Path, model: Path) -> None:
    if not model.exists():
        seconds, peak = timed(NEARWORD, "import", source, "-o", model)
        files = nearword.load(model).manifest.files()
        size = sum(files[name].size for name in ("vectors.values.npy", "ngrams.values.npy") if name in files) / 1e6
        report.header("Import", "Seconds", "Vectors, MB", "Peak, MB", "Ratio")
        report.row([source.name, f"{seconds:.0f}", f"{size:,.0f}", f"{peak:,.0f}", f"{peak / size:.2f}"])


def launch(path: Path) -> None:
    report.header("Launch to first answer", "Frequent word, ms", "Rare word, ms")
    for location in "demo", path.resolve():
        keys, subject = nearword.load(location).words(), SimpleNamespace(model_path=location)
        cells = []
        for request in workloads(SimpleNamespace(keys=keys[100:1000]))[1].paths(keys[100:1000])[0], _last(keys):
            seconds = []
            for _ in range(5):
                with serving("Nearword", subject, request) as server:
                    seconds.append(server.launch_seconds)
            cells.append(f"{1000 * median(seconds):.0f}")
        report.row([Path(location).name, *cells])


def _last(keys: list[str]) -> str:
    return workloads(SimpleNamespace(keys=keys[-1:]))[1].paths(keys[-1:])[0]


def search(path: Path) -> None:
    model = nearword.load(path)
    keyed = KeyedVectors(model.dim)
    keyed.index_to_key, keyed.vectors = model.words(), model.artifact.vectors.stored(slice(None))
    keys = keyed.index_to_key
    keyed.key_to_index, keyed.norms = (
        {key: row for row, key in enumerate(keys)},
        1 / model.artifact.vectors.inverse_norms,
    )
    units = keyed.get_normed_vectors()
    report.header("In Python", "Nearword, one core, ms", "Recall@10", "gensim, all cores, ms", "Ratio")
    for workload in workloads(SimpleNamespace(keys=keys)):
        queries = [[keys[row] for row in rows] for rows in workload.rows[:CHECKED].tolist()]

        def ours(words: list[str], method: str | None = workload.method) -> list[str]:
            return (model.analogy(*words, method=method) if method else model.neighbors(*words)).words

        def theirs(words: list[str], method: str | None = workload.method) -> object:
            similar = keyed.most_similar_cosmul if method == "3cosmul" else keyed.most_similar
            return similar(words[1:], words[:1]) if method else similar(words)

        found = [[keyed.key_to_index[word] for word in ours(words)] for words in queries]
        with threadpool_limits(1):
            own = microseconds(ours, queries) / 1000
        peer, reached = microseconds(theirs, queries[:10]) / 1000, recall(found, workload.truth(units, CHECKED))
        report.row([workload.name, f"{own:.2f}", f"{reached:.3f}", f"{peer:.0f}", f"{peer / own:.0f}x"])


def share(path: Path) -> None:
    """After exact scans, which read every vector, in both workers."""
    request = _last(nearword.load(path).words()) + "&exact=true"
    with serving("Nearword", SimpleNamespace(model_path=path.resolve()), request, "--workers", "2") as server:
        # Each request has a connection of its own, which goes to whichever worker is free.
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(server.get, [request] * 120))
        children = Path(f"/proc/{server.process.pid}/task/{server.process.pid}/children").read_text().split()
        report.header("Two workers", "Resident, MB", "Its share of that, MB", "Private, MB")
        for pid in children:
            rollup = Path(f"/proc/{pid}/smaps_rollup").read_text()
            sizes = [int(re.search(rf"{name}:\s*(\d+)", rollup)[1]) / 1000 for name in ("Rss", "Pss", "Anonymous")]
            report.row(["process", *(f"{size:,.0f}" for size in sizes)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vectors", type=Path)
    parser.add_argument("--keep", type=Path, required=True, help="a folder with 20 GB free; what is there is reused")
    parser.add_argument("--rows", type=int, default=3_000_000)
    parser.add_argument("--text", type=Path, help="also train a fastText model with 2 million buckets on this")
    parser.add_argument("--only", nargs="*", default=["launch", "search", "share"])
    arguments = parser.parse_args()
    report.heading(arguments.vectors)
    arguments.keep.mkdir(parents=True, exist_ok=True)
    source, model = arguments.keep / "synthetic.bin", arguments.keep / "synthetic"
    if not source.exists():
        derive(arguments.vectors, source, arguments.rows)
    build(source, model)
    for section in launch, search, share:
        if section.__name__ in arguments.only:
            section(model)
    if arguments.text:
        source, model = arguments.keep / "buckets.bin", arguments.keep / "buckets"
        if not source.exists():
            settings = ["-dim", "300", "-bucket", "2000000", "-epoch", "1", "-thread", "2", "-verbose", "0"]
            subprocess.run(["fasttext", "skipgram", "-input", arguments.text, "-output", model, *settings], check=True)
        build(source, model)
        launch(model)


if __name__ == "__main__":
    main()
