"""A million documents beside HNSW and gensim: `uv run --group bench loadtests/documents.py VECTORS TEXT_FILE`.

The documents are synthetic: each joins two runs of 5 to 20 words from TEXT_FILE. A query is a run of 1 to 5.
"""

import argparse
import json
import tempfile
import time
from functools import partial
from itertools import islice
from pathlib import Path
from urllib.parse import urlencode

import faiss
import numpy as np
from bench import report, tuning
from bench.collection import build, misspelt, runs
from bench.servers import SERVER_CORE, Server, serving
from bench.subject import NEARWORD, Subject, timed
from bench.timing import medians
from bench.workloads import recall

PARTS = ("search", "update", "embed")
CHECKED = 500
#: Each document has a `price` from 0 to 99, so a highest price is a share.
SHARES = (100, 50, 10, 1)


def search(subject: Subject, queries: list[str]) -> None:
    def paths(texts: list[str] = queries, **fields: object) -> list[str]:
        return [f"/v1/documents/search?{urlencode({'text': text, **fields})}" for text in texts]

    table = subject.model.artifact.documents.space.vectors.stored(slice(None))
    directions, prices = subject.model.document_vectors(queries[:CHECKED]).array, np.arange(len(table)) % 100
    report.header("Dense search over HTTP", "Requests/s", "Recall@10", "efSearch", "HNSW", "Recall@10", "Ratio")
    with serving("Nearword", subject, paths()[0]) as ours, serving("HNSW", subject, paths()[0]) as peer:
        for share in SHARES:
            allowed = np.flatnonzero(prices < share)
            truth = list(
                map(set, allowed[faiss.knn(directions, table[allowed], 10, faiss.METRIC_INNER_PRODUCT)[1]].tolist())
            )
            own = paths(mode="dense", **({"where": json.dumps({"price": {"lt": share}})} if share < 100 else {}))
            reached = recall_of(ours, own, truth)
            # The peer at the promised recall, and at the one that Nearword reaches, up to 0.995.
            for target in 0.98, min(reached, 0.995):
                ef = ef_search(subject, directions, prices < share, truth, target)
                peer.get(f"/ef-search?value={ef}")
                sides = [partial(per_second, server, own[CHECKED:], subject.seconds) for server in (ours, peer)]
                rate, theirs = medians(sides, 3)
                figures = f"{rate:,.0f}", f"{reached:.3f}", ef, f"{theirs:,.0f}", f"{recall_of(peer, own, truth):.3f}"
                report.row([f"{share}% allowed", *figures, f"{rate / theirs:.1f}x"])
        report.header("One caller at a time", "Requests/s", "p99, ms")
        for label, fields in (
            ("hybrid", {}),
            ("hybrid, 10% allowed", {"where": '{"price":{"lt":10}}'}),
            ("hybrid, misspelt", {"texts": misspelt(queries)}),
            ("hybrid, unfinished", {"texts": [query[:-2] or query for query in queries], "prefix": "true"}),
            ("lexical", {"mode": "lexical"}),
        ):
            load = ours.load(paths(**fields), subject.seconds, connections=1)
            report.row([label, f"{load.per_second:,.0f}", f"{load.p99_ms:.1f}"])


def update(subject: Subject, words: list[str]) -> None:
    """Changes 1% of the documents: four fifths of those are replaced, and the rest added."""
    random, count = np.random.default_rng(2), len(subject.model.artifact.documents)
    ids = (1 + random.choice(count * 5 // 4, count // 100, replace=False)).tolist()
    rows = zip(ids, runs(words, random, len(ids), 10, 40), strict=True)
    with tempfile.TemporaryDirectory() as scratch:
        changes = Path(scratch, "changes.jsonl")
        changes.write_text("".join(json.dumps({"id": key, "text": text, "price": 1}) + "\n" for key, text in rows))
        seconds, megabytes = timed(
            NEARWORD, "index", subject.model_path, changes, "-o", Path(scratch, "next"), "--update"
        )
    print(f"\n`index --update`: {seconds:.0f} s, {megabytes:,.0f} MB at its peak")


def recall_of(server: Server, paths: list[str], truth: list[set[int]]) -> float:
    return recall([[int(each["id"]) - 1 for each in server.get(path)["results"]] for path in paths[:CHECKED]], truth)


def per_second(server: Server, paths: list[str], seconds: int) -> float:
    return server.load(paths, seconds).per_second


def ef_search(
    subject: Subject, directions: np.ndarray, allowed: np.ndarray, truth: list[set[int]], target: float
) -> int:
    bitmap = np.packbits(allowed, bitorder="little")

    def recall_at(ef: int) -> float:
        parameters = faiss.SearchParametersHNSW(efSearch=ef, sel=faiss.IDSelectorBitmap(bitmap))
        return recall(subject.hnsw.search(directions, 10, params=parameters)[1].tolist(), truth)

    return tuning.lowest(recall_at, 4096, target=target)


def embed(subject: Subject, corpus: Path) -> None:
    small = subject.folder / "tenth.jsonl"
    with corpus.open() as file:
        count = sum(1 for _ in file)
        file.seek(0)
        small.write_text("".join(islice(file, count // 10)))
    subject.keyed.fill_norms()
    started = time.perf_counter()
    with small.open() as file:
        for line in file:
            subject.keyed.get_mean_vector(json.loads(line)["text"].split())
    theirs = count // 10 / (time.perf_counter() - started)
    report.header("`embed` to Parquet, one core", "Documents/s", "Peak MB", "`get_mean_vector` loop", "Ratio")
    for source, size in (small, count // 10), (corpus, count):
        command = NEARWORD, "embed", subject.model_path, source, "-o", subject.folder / "vectors.parquet"
        seconds, megabytes = timed("taskset", "-c", SERVER_CORE, *command)
        rate = size / seconds
        report.row(
            [f"{size:,} documents", f"{rate:,.0f}", f"{megabytes:.0f}", f"{theirs:,.0f}", f"{rate / theirs:.1f}x"]
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vectors", type=Path)
    parser.add_argument("text", type=Path)
    parser.add_argument("--documents", type=int, default=1_000_000)
    parser.add_argument("--only", nargs="*", choices=PARTS, default=PARTS)
    parser.add_argument("--seconds", type=int, default=5)
    parser.add_argument("--seed", type=int, default=0, help="another gives other queries")
    parser.add_argument("--keep", type=Path, help="a folder that keeps what is built, for the next run to reuse")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        report.heading(arguments.vectors)
        subject = Subject(arguments.vectors, arguments.keep or Path(scratch), arguments.seconds)
        words = [word for word in arguments.text.read_text().split() if word in subject.keyed]
        collection = build(subject, words, arguments.documents)
        if "search" in arguments.only:
            search(collection, runs(words, np.random.default_rng([1, arguments.seed]), 50_000, 1, 5))
        if "update" in arguments.only:
            update(collection, words)
        if "embed" in arguments.only:
            embed(subject, collection.model_path.with_suffix(".jsonl"))


if __name__ == "__main__":
    main()
