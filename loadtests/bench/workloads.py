"""Seeded queries, and their true answers by a plain numpy scan."""

from dataclasses import dataclass
from random import Random
from string import ascii_lowercase
from urllib.parse import urlencode

import numpy as np

from bench.subject import Subject

COUNT = 100_000


@dataclass
class Workload:
    name: str
    #: One word a query, or a, b and c.
    rows: np.ndarray
    method: str | None = None

    def paths(self, keys: list[str]) -> list[str]:
        if self.method is None:
            return [f"/v1/neighbors?{urlencode({'word': keys[row]})}" for (row,) in self.rows.tolist()]
        return [
            f"/v1/analogy?{urlencode({'a': keys[a], 'b': keys[b], 'c': keys[c], 'method': self.method})}"
            for a, b, c in self.rows.tolist()
        ]

    def directions(self, units: np.ndarray, count: int) -> np.ndarray:
        inputs = units[self.rows[:count]]
        summed = inputs[:, 0] if self.method is None else inputs[:, 1] - inputs[:, 0] + inputs[:, 2]
        return summed / np.maximum(np.linalg.norm(summed, axis=1, keepdims=True), 1e-30)

    def scores(self, units: np.ndarray, queries: slice) -> np.ndarray:
        """Every row's score for some of the queries; their own words last."""
        rows = self.rows[queries]
        if self.method == "3cosmul":
            a, b, c = ((1 + units[column] @ units.T) / 2 for column in rows.T)
            scores = b * c / (a + 1e-6)
        else:
            scores = self.directions(units, queries.stop)[queries] @ units.T
        np.put_along_axis(scores, rows, -np.inf, axis=1)
        return scores

    def truth(self, units: np.ndarray, count: int, k: int = 10) -> list[set[int]]:
        return [top(scores, k) for at in range(0, count, 100) for scores in self.scores(units, slice(at, at + 100))]


def top(scores: np.ndarray, k: int) -> set[int]:
    # Partitioning is slow when most values are equal, as those of filtered rows are.
    rows = np.flatnonzero(scores > -np.inf)
    return set(rows[np.argpartition(scores[rows], -min(k, len(rows)))[-k:]].tolist())


def recall(found: list[list[int]], truth: list[set[int]]) -> float:
    return sum(len(true.intersection(rows)) for rows, true in zip(found, truth, strict=True)) / sum(map(len, truth))


def zipf(random: np.random.Generator, size: int, shape: tuple[int, ...]) -> np.ndarray:
    weights = 1 / np.arange(1, size + 1)
    return random.choice(size, shape, p=weights / weights.sum())


def workloads(subject: Subject) -> list[Workload]:
    random, size = np.random.default_rng(2027 + subject.seed), len(subject.keys)
    triples = random.integers(0, min(size, 30_000), (COUNT, 3))
    return [
        Workload("neighbours, Zipf", zipf(random, size, (COUNT, 1))),
        Workload("neighbours, uniform", random.integers(0, size, (COUNT, 1))),
        Workload("3CosAdd", triples, "3cosadd"),
        Workload("3CosMul", triples, "3cosmul"),
    ]


def slip(word: str, chance: Random) -> str:
    """A letter dropped, added or replaced, or two swapped, anywhere in the word."""
    at, letter = chance.randrange(len(word)), chance.choice(ascii_lowercase)
    before, after = word[:at], word[at + 1 :]
    slips = (
        before + after,
        before + letter + word[at:],
        before + letter + after,
        before + after[:1] + word[at] + after[1:],
    )
    return chance.choice([each for each in slips if each != word])
