"""Recall by default, for each kind of query, at two sizes and under each filter, against a plain numpy scan."""

from collections.abc import Callable
from typing import Any

import numpy as np

from bench import report
from bench.subject import Subject
from bench.workloads import Workload, recall, top

QUERIES = 500


def run(subject: Subject) -> None:
    random, keys, model, units = np.random.default_rng(7 + subject.seed), subject.keys, subject.model, subject.units
    size = len(keys)
    frequent = min(size // 2, 30_000)
    chosen = {"among": random.permutation(size)[: size // 5], "exclude": np.arange(size // 5)}
    everything = np.ones(size, bool)
    cases: dict[str, tuple[dict[str, Any], np.ndarray]] = {
        "k 10": ({}, everything),
        "k 100": ({"k": 100}, everything),
        "restrict_vocab, 8%": ({"restrict_vocab": size // 12}, np.arange(size) < size // 12),
        "restrict_vocab, 50%": ({"restrict_vocab": size // 2}, np.arange(size) < size // 2),
        "among, 20%": ({"among": [keys[row] for row in chosen["among"]]}, np.isin(np.arange(size), chosen["among"])),
        "exclude, first 20%": ({"exclude": keys[: size // 5]}, np.arange(size) >= size // 5),
    }
    report.header("Recall", *cases)

    def measure(name: str, scores: Callable[[slice], np.ndarray], ask: Callable[[Any], list[Any]]) -> None:
        truths: dict[str, list[set[int]]] = {case: [] for case in cases}
        for start in range(0, QUERIES, 100):
            for own in scores(slice(start, start + 100)):
                for case, (options, allowed) in cases.items():
                    truths[case].append(top(np.where(allowed, own, -np.inf), options.get("k", 10)))
        cells = []
        for case, (options, _) in cases.items():
            found = [[subject.keyed.key_to_index[word] for word in answer.words] for answer in ask(options)]
            cells.append(f"{recall(found, truths[case][: len(found)]):.3f}")
        report.row([name, *cells])

    def words(name: str, sample: list[str], scores: Callable[[slice], np.ndarray]) -> None:
        measure(name, scores, lambda options: model.neighbors_batch(sample, **options))

    for name, low, high in ("frequent words", 0, frequent), ("rare words", frequent, size):
        load = Workload(name, random.integers(low, high, (QUERIES, 1)))
        words(name, [keys[row] for (row,) in load.rows], lambda part, load=load: load.scores(units, part))
    if model.artifact.subwords:
        typos = (
            word[:2] + letter + word[2:]
            for word, letter in zip(random.choice(keys, 2 * QUERIES), "xaeks" * QUERIES, strict=False)
        )
        unseen = [word for word in typos if model.resolve(word).source == "subword"][:QUERIES]
        words("OOV words", unseen, lambda part: subject.keyed[unseen[part]] @ units.T)
    for name, method in ("3CosAdd", "3cosadd"), ("3CosMul", "3cosmul"):
        load = Workload(name, random.integers(0, frequent, (QUERIES, 3)), method)

        def ask(options: dict[str, Any], load: Workload = load) -> list[Any]:
            # A long list of words is resolved again for each analogy, which takes longer than the search.
            rows = load.rows[: 100 if options.keys() & {"among", "exclude"} else QUERIES]
            return [model.analogy(*(keys[row] for row in own), method=load.method, **options) for own in rows]

        measure(name, lambda part, load=load: load.scores(units, part), ask)
