"""The requests of each cell of the surface."""

from collections.abc import Callable, Iterator
from random import Random
from typing import Any, NamedTuple

import numpy as np

from bench.collection import misspelt, runs
from bench.subject import Subject
from bench.workloads import slip

Fields = dict[str, Any]


class Cell(NamedTuple):
    name: str
    method: str
    requests: list[Fields]
    #: Whether HNSW can answer. If so, it is timed at the lowest `efSearch` that gives 0.99, and so is gensim's scan.
    indexed: bool = False
    #: Fields that the peer has no counterpart to.
    extra: Fields = {}  # noqa: RUF012


def many(make: Callable[[], Fields], count: int = 3000) -> list[Fields]:
    return [make() for _ in range(count)]


class Cells:
    def __init__(self, subject: Subject) -> None:
        self._subject, self._keys = subject, subject.keys
        self._random, self._chance = np.random.default_rng([11, subject.seed]), Random(subject.seed)

    def of_neighbours(self) -> Iterator[Cell]:
        words, word = self._words, self._word
        yield Cell("neighbours", "neighbors", word(), indexed=True)
        yield Cell("`k` 100", "neighbors", word(k=100), indexed=True)
        yield Cell("`k` 1,000", "neighbors", word(k=1000), indexed=True)
        yield Cell("batch of 100", "neighbors_batch", many(lambda: {"words": words(100)}, 300), indexed=True)
        yield Cell("`exact`", "neighbors", word(exact=True))
        yield Cell("`restrict_vocab` 10,000", "neighbors", word(restrict_vocab=10_000))
        yield Cell("`among` 1,000", "neighbors", many(lambda: {"word": words(1)[0], "among": words(1000)}, 300))
        yield Cell("`exclude` 20", "neighbors", many(lambda: {"word": words(1)[0], "exclude": words(20)}), indexed=True)
        yield Cell("`distinct`", "neighbors", word(distinct=True), indexed=True)
        vectors = [{"vector": self._subject.keyed[each].tolist()} for each in words(3000)]
        yield Cell("by `vector`", "neighbors", vectors, indexed=True)
        yield Cell("by `text`", "neighbors", many(lambda: {"text": " ".join(words(4, 30_000))}), indexed=True)
        triples = many(lambda: dict(zip("abc", words(3, 30_000), strict=True)), 20_000)
        yield Cell("3CosAdd", "analogy", triples, indexed=True)
        yield Cell("3CosMul", "analogy", [each | {"method": "3cosmul"} for each in triples])
        for count in 5, 100:
            baskets = many(lambda count=count: {"positive": words(count - 1, 30_000) + self._typos(1)})
            extra = {"skip_unknown": True, "lookup": "exact"}
            yield Cell(f"`skip_unknown`, {count} words", "analogy", baskets, indexed=True, extra=extra)
        if self._subject.composes:
            yield Cell("OOV neighbours", "neighbors", [{"word": each} for each in self._typos(20_000)], indexed=True)

    def of_words(self) -> Iterator[Cell]:
        words = self._words
        yield Cell("1 word's vector", "vectors", many(lambda: {"words": words(1)}, 20_000))
        hundreds = many(lambda: {"words": words(100)}, 1000)
        yield Cell("100 words' vectors", "vectors", hundreds)
        yield Cell("the same in base64", "vectors", hundreds, extra={"encoding_format": "base64"})
        for count in 1, 20:
            slips = many(lambda count=count: {"words": self._slips(count), "lookup": "spelling"}, 6000 // count)
            yield Cell(f"`spelling`, {count} at a time", "vectors", slips)
        if self._subject.composes:
            yield Cell("100 OOV vectors", "vectors", many(lambda: {"words": self._typos(100)}, 300))
        yield Cell("1 similarity", "similarity", many(lambda: {"pairs": [words(2)]}, 20_000))
        yield Cell("100 similarities", "similarity", many(lambda: {"pairs": [words(2) for _ in range(100)]}, 300))
        yield Cell("outlier of 5", "outlier", many(lambda: {"words": words(5)}, 10_000))

    def of_texts(self) -> Iterator[Cell]:
        text, method = self._text, "document_vectors"
        yield Cell("a 10-token document", method, many(lambda: {"texts": [text(10)]}, 10_000))
        yield Cell("50 of 200 tokens", method, many(lambda: {"texts": [text(200) for _ in range(50)]}, 60))
        yield Cell("one of 20,000 tokens", method, many(lambda: {"texts": [text(20_000)]}, 30))
        yield Cell("100 tokens, half OOV", method, many(lambda: {"texts": [" ".join([text(50), *self._typos(50)])]}))
        for size in 10, 500:
            lists = [{"query": text(5), "texts": [text(20) for _ in range(size)]} for _ in range(20_000 // size)]
            yield Cell(f"`rank` {size} texts", "rank", lists)

    def of_attributes(self) -> Iterator[Cell]:
        for share in 1, 50:
            requests = self._word(where={"price": {"lt": share}})
            yield Cell(f"`where` {share}%, `attributes`", "neighbors", requests, True, {"attributes": True})

    def of_search(self, words: list[str]) -> Iterator[Cell]:
        """`words` are the running text that the collection was cut from."""
        queries = runs(words, self._random, 10_000, 1, 5)
        for name, texts, fields in (
            ("hybrid", queries, {}),
            ("lexical", queries, {"mode": "lexical"}),
            ("dense", queries, {"mode": "dense"}),
            ("misspelt", misspelt(queries), {}),
            ("`prefix`", [query[:-2].strip() or query for query in queries], {"prefix": True}),
            ("third page", queries, {"offset": 20}),
            ("`not`", queries, {"where": {"not": {"price": {"lt": 50}}}}),
        ):
            yield Cell(name, "search", [{"text": text, **fields} for text in texts])

    def running_text(self) -> list[str]:
        """The known words of the real text, or words drawn by Zipf's law. Collections are kept, so it has no seed."""
        if self._subject.text:
            return [word for word in self._subject.text.read_text().split() if word in self._subject.keyed.key_to_index]
        return [word for word in _zipf_words(self._keys, np.random.default_rng(0), 4_000_000) if word.isalpha()]

    def _words(self, count: int, most: int | None = None) -> list[str]:
        return [self._keys[row] for row in self._random.integers(min(most or np.inf, len(self._keys)), size=count)]

    def _word(self, **options: Any) -> list[Fields]:
        return [{"word": each, **options} for each in self._words(20_000)]

    def _typos(self, count: int) -> list[str]:
        return [f"{word[:2]}{word[:1]}q{word[2:]}" for word in self._words(count)]

    def _slips(self, count: int) -> list[str]:
        return [slip(word.ljust(4, word[-1]), self._chance) for word in self._words(count, 30_000)]

    def _text(self, count: int) -> str:
        return " ".join(_zipf_words(self._keys, self._random, count))


def _zipf_words(keys: list[str], random: np.random.Generator, count: int) -> list[str]:
    return [keys[int(row)] for row in np.exp(random.uniform(0, np.log(len(keys)), count)) - 1]
