"""Every query and option beside its fastest peer, in Python, over HTTP and on the command line."""

import copy
import json
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import chain, cycle
from statistics import median
from typing import Any, NamedTuple
from urllib.parse import urlencode

import faiss
from threadpoolctl import threadpool_limits

import nearword
from bench import collection, report, tuning
from bench.cells import Cell, Cells, Fields
from bench.gensim_calls import Peer, tags
from bench.search_calls import SearchPeer
from bench.servers import Server, serving
from bench.subject import NEARWORD, Subject
from bench.timing import medians
from bench.workloads import recall

PATHS = {
    "neighbors_batch": "/v1/neighbors/batch",
    "document_vectors": "/v1/documents/vectors",
    "rank": "/v1/documents/rank",
    "search": "/v1/documents/search",
}
COLLECTIONS = 2000, 200_000
PYTHON_ROUNDS, HTTP_ROUNDS = 9, 3


class Side(NamedTuple):
    name: str
    python: object
    server: Server


def words(subject: Subject) -> None:
    cells = Cells(subject)
    word_table(subject, chain(cells.of_neighbours(), cells.of_words(), cells.of_texts()))


def attributes(subject: Subject) -> None:
    tagged = copy.copy(subject)
    tagged.model_path = subject.folder / "tagged"
    if not tagged.model_path.exists():
        table = ({"word": key, **tags(row)} for row, key in enumerate(subject.keys))
        (path := subject.folder / "tags.jsonl").write_text("\n".join(map(json.dumps, table)))
        nearword.import_vectors(subject.model_path, tagged.model_path, attributes=path)
    tagged.open_model()
    word_table(tagged, Cells(subject).of_attributes())


def search(subject: Subject) -> None:
    cells = Cells(subject)
    text = cells.running_text()
    for count in COLLECTIONS:
        made = collection.build(subject, text, count)
        listed = list(cells.of_search(text))
        _header(f"Search of {count:,}")
        with serving("Nearword", made, "/v1/models") as ours, serving("HNSW", made, "/openapi.json") as server:
            server.get(f"/ef-search?value={_tune_dense(made, listed[0])}")
            vectors = Peer(made.keyed, made.hnsw_path.with_suffix(".npz"), made.hnsw)
            peer = Side("bm25s", SearchPeer(vectors, made.model_path.with_suffix(".jsonl")), server)
            for cell in filter(made.wanted, listed):
                _row(cell, "", Side("Nearword", made.model, ours), [peer], subject.seconds)


def word_table(subject: Subject, cells: Iterable[Cell]) -> None:
    first = f"/v1/neighbors?{urlencode({'word': subject.keys[1]})}"
    _header("Query")
    subject.keyed.fill_norms()
    with ExitStack() as stack:
        peer = partial(Peer, subject.keyed, subject.hnsw_path.with_suffix(".npz"))
        askers = {"Nearword": subject.model, "HNSW": peer(subject.hnsw), "gensim": peer()}
        ours, hnsw, gensim = (
            Side(name, asker, stack.enter_context(serving(name, subject, first))) for name, asker in askers.items()
        )
        for cell in filter(subject.wanted, cells):
            peers, reached = [gensim], ""
            if cell.indexed:
                ef, reached = _tune(subject, cell, hnsw.python, gensim.python)
                hnsw.server.get(f"/ef-search?value={ef}")
                peers = [hnsw] if cell.method == "neighbors_batch" else [hnsw, gensim]
            _row(cell, reached, ours, peers, subject.seconds)


def _header(title: str) -> None:
    report.header(title, "Peer", "Recall", "Python, µs", "Peer's", "Ratio", "HTTP, requests/s", "Peer's", "Ratio")


def _row(cell: Cell, reached: str, ours: Side, peers: list[Side], seconds: int) -> None:
    own = [fields | cell.extra for fields in cell.requests]
    with threadpool_limits(1):
        timers = [_timer(ours, cell, cell.requests if "encoding_format" in cell.extra else own)]
        timers += [_timer(peer, cell, cell.requests) for peer in peers]
        mine, *others = medians([partial(next, timer) for timer in timers], PYTHON_ROUNDS)
    theirs = min(others)
    peer = peers[others.index(theirs)]
    path = PATHS.get(cell.method, f"/v1/{cell.method}")
    bodies = [json.dumps(fields, ensure_ascii=False) for fields in own]
    listing = [f"{path}\t{body}" for body in bodies]
    for side in ours, peer:
        for body in bodies[-20:]:
            side.server.get(path, body)
    loads = [partial(next, _rates(side, listing, seconds)) for side in (ours, peer)]
    rate, peer_rate = medians(loads, HTTP_ROUNDS)
    python = f"{mine:,.1f}", f"{theirs:,.1f}", f"{theirs / mine:.2f}x"
    over_http = f"{rate:,.0f}", f"{peer_rate:,.0f}", f"{rate / peer_rate:.2f}x"
    report.row([cell.name, peer.name, reached, *python, *over_http])


def _timer(side: Side, cell: Cell, requests: list[Fields]) -> Iterator[float]:
    """Microseconds a call, for one twentieth of a second after another. Each goes on with the next requests."""
    call, pending = getattr(side.python, cell.method), cycle(requests)
    for fields in requests[-3:]:
        call(**fields)
    while True:
        started, count = time.perf_counter(), 0
        while (elapsed := time.perf_counter() - started) < 0.05:
            call(**next(pending))
            count += 1
        yield elapsed * 1e6 / count


def _rates(side: Side, listing: list[str], seconds: int) -> Iterator[float]:
    """Each round starts elsewhere in the list."""
    for start in range(0, len(listing), len(listing) // HTTP_ROUNDS):
        yield side.server.load(listing[start:] + listing[:start], seconds, 16).per_second


def _tune(subject: Subject, cell: Cell, hnsw: Peer, gensim: Peer) -> tuple[int, str]:
    """HNSW's `efSearch`, and Nearword's recall. Each is held to its own exact answers."""
    sample = [{"word": word} for word in cell.requests[0]["words"]] if "words" in cell.requests[0] else cell.requests
    sample = sample[: 300 if sample[0].get("k", 10) == 10 else 25]
    method = cell.method.removesuffix("_batch")

    def answers(asked: object, **more: Any) -> list[set[str]]:
        return [{word for word, _ in getattr(asked, method)(**fields | more)} for fields in sample]

    def recall_at(ef: int) -> float:
        subject.hnsw.hnsw.efSearch = ef
        return recall(answers(hnsw), truth)

    truth = answers(subject.model, exact=True, **cell.extra)
    ours = recall(answers(subject.model, **cell.extra), truth)
    if "distinct" in sample[0] or "text" in sample[0]:
        truth = answers(gensim)
    subject.hnsw.hnsw.efSearch = ef = tuning.lowest(recall_at, 4096, precision=0.06)
    return ef, f"{ours:.3f}"


def _tune_dense(made: Subject, cell: Cell) -> int:
    """The `efSearch` for the recall that Nearword promises for documents."""
    directions = made.model.document_vectors([fields["text"] for fields in cell.requests[:500]]).array
    truth = list(map(set, faiss.knn(directions, made.hnsw.reconstruct_n(), 10, faiss.METRIC_INNER_PRODUCT)[1].tolist()))

    def recall_at(ef: int) -> float:
        made.hnsw.hnsw.efSearch = ef
        return recall(made.hnsw.search(directions, 10)[1].tolist(), truth)

    made.hnsw.hnsw.efSearch = ef = tuning.lowest(recall_at, 4096, target=0.98)
    return ef


def commands(subject: Subject) -> None:
    word = next(key for key in subject.keys[len(subject.keys) // 2 :] if key.isalpha())
    script = (
        "import sys, gensim; print(gensim.models.KeyedVectors.load(sys.argv[1], mmap='r').most_similar(sys.argv[2]))"
    )
    programs = {
        "`nearword neighbors`": [NEARWORD, "neighbors", subject.model_path, word],
        "A gensim script on its own mapped file": [sys.executable, "-c", script, subject.gensim_path, word],
    }
    if subject.composes:
        programs["`fasttext nn`"] = ["fasttext", "nn", subject.source]
    report.header("Command line", "Seconds")
    for name, command in programs.items():
        seconds = []
        for _ in range(3):
            started = time.perf_counter()
            subprocess.run(command, input=word, text=True, check=True, capture_output=True)
            seconds.append(time.perf_counter() - started)
        report.row([name, f"{median(seconds):.2f}"])
