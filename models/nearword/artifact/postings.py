"""The inverted index of a collection: for each term, the documents that hold it and its BM25 weight in each."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nearword.arrays import Floats, Integers
from nearword.artifact.term_dictionary import TermDictionary
from nearword.artifact.text.segmenter import hidden_words
from nearword.artifact.text.spellings import fold, unaccented
from nearword.artifact.text.stems import stem
from nearword.artifact.text.tokenizer import LONGEST_TOKEN, Tokenizer
from nearword.artifact.text.vocabulary import Vocabulary
from nearword.kernels.postings import Lists
from nearword.memos import remembered
from nearword.store.part import Part

#: Documents in ascending order.
Rows: TypeAlias = NDArray[np.int32]

#: Stems share the keys with spellings, which never start with a space.
STEM_MARK = " "
_JOINERS = str.maketrans("", "", "-_,")
#: A shorter run of digits and hyphens is a range or a size, such as `10-20`, and no part number.
_SHORTEST_PART_NUMBER = 7


def idf(holders: Any, documents: int) -> Any:
    """Lucene's, for a count or an array of them."""
    return np.log1p((documents - holders + 0.5) / (holders + 0.5))


class Analyzer:
    """From text to the keys of its terms.

    Unless the collection is `legacy`, `PS-LX350H` and `pslx350h` are one term, and scripts without spaces are cut into
    words even where the model does not cut them.
    """

    def __init__(self, tokenizer: Tokenizer, *, legacy: bool = False) -> None:
        self.tokenizer, self._legacy = tokenizer if legacy else replace(tokenizer, segments=True), legacy

    @remembered
    def tokens(self, chunk: str) -> tuple[str, ...]:
        return tuple(token for token in self.tokenizer.split(chunk) if len(token) <= LONGEST_TOKEN)

    def words(self, chunk: str) -> Iterator[str]:
        """A compound counts whole and by its parts, so that `e-mail` is found by `mail` and best by itself."""
        for token in self.tokens(chunk):
            parts = self.tokenizer.parts(token)
            yield from parts if parts == [token] else (token, *parts)
        # A word is cut differently beside other words, so the same one may be hidden in a document or in a query.
        for run in self.tokenizer.runs(chunk) if self.tokenizer.cuts(chunk) else ():
            yield from hidden_words(run)

    def plain(self, word: str) -> str:
        if self.tokenizer.items or (word.isascii() and word.isalnum() and word.islower()):
            return word
        return self._plain(word)

    @remembered
    def _plain(self, word: str) -> str:
        return unaccented(fold(self._joined(word), self.tokenizer))

    def keys(self, word: str) -> Iterator[str]:
        """A word's spelling comes before its stem, so a later stemmer still finds every word that was indexed."""
        yield self.plain(word)
        if not self.tokenizer.items:
            yield STEM_MARK + stem(self._joined(word), self.tokenizer)

    def _joined(self, word: str) -> str:
        if word.isalnum() or self._legacy:
            return word
        is_range = len(word) < _SHORTEST_PART_NUMBER and "," not in word and not any(map(str.isalpha, word))
        return word if is_range else word.translate(_JOINERS)


class Postings:
    """Terms are stems, whether or not the model has vectors for their words."""

    def __init__(self, part: Part, analyzer: Analyzer, documents: int) -> None:
        self.analyzer, self.documents = analyzer, documents
        self._arrays, self._keys = part.arrays, Vocabulary(part)
        self._terms, self._starts = part.arrays["terms"].data, part.arrays["starts"].data
        self.lists = Lists(
            part.arrays["starts"].astype(np.int64, copy=False), part.arrays["rows"], part.arrays["weights"]
        )
        #: Each term's highest weight.
        self.peaks: Floats = part.arrays["peaks"]

    @cached_property
    def dictionary(self) -> TermDictionary:
        """A collection that was stored without one gets it at first use."""
        if "words" in self._arrays:
            return TermDictionary(self._arrays)
        return TermDictionary(TermDictionary.pack(spellings_among(self.terms_by_key()), {}))

    def terms_by_key(self) -> dict[str, int]:
        return dict(zip(self._keys.take(range(len(self._keys))), self._terms.tolist(), strict=True))

    def term_of_key(self, key: str) -> int | None:
        return None if (row := self._keys.row(key)) is None else self._terms[row]

    @remembered
    def term(self, word: str) -> int | None:
        for key in self.analyzer.keys(word):
            if (term := self.term_of_key(key)) is not None:
                return term
        return None

    def terms(self, text: str) -> dict[int, str]:
        """The distinct terms of `text` that some document holds, each with one of its words."""
        return dict(chain.from_iterable(map(self._terms_of_chunk, dict.fromkeys(text.split()))))

    @remembered
    def _terms_of_chunk(self, chunk: str) -> list[tuple[int, str]]:
        return [(term, word) for word in self.analyzer.words(chunk) if (term := self.term(word)) is not None]

    def holders(self, terms: Integers) -> NDArray[np.int64]:
        """How many documents hold each of `terms`."""
        counts: NDArray[np.int64] = self.lists.starts[1:].take(terms) - self.lists.starts.take(terms)
        return counts

    def __getitem__(self, term: int) -> tuple[Rows, Floats]:
        """The term's documents in order, and its weight in each."""
        span = slice(self._starts[term], self._starts[term + 1])
        return self.lists.rows[span], self.lists.weights[span]


def spellings_among(terms: dict[str, int]) -> dict[str, int]:
    return {key: term for key, term in terms.items() if not key.startswith(STEM_MARK)}
