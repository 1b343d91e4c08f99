"""`Model`: every question that a stored model answers. The command line and the service call these methods."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nearword.artifact.artifact import Artifact
from nearword.artifact.locations import locate
from nearword.artifact.store import Store
from nearword.artifact.vectors import unit as unit_vectors
from nearword.errors import EmptyQueryError, InvalidRequestError
from nearword.query.averages import average
from nearword.query.options import AnalogyOptions, DocumentOptions, LookupOptions, SearchOptions
from nearword.query.plans import Plan, run, run_together
from nearword.query.resolver import Lookup, Resolution, Resolver
from nearword.query.results import Analogy, DocumentVectors, Neighbors, Outlier, Similarity, WordVectors
from nearword.query.scans import Query
from nearword.query.tokens import Text, TokenReader
from nearword.query.words import WordSearch


def load(model: str | os.PathLike[str]) -> "Model":
    """Open a model folder, `FOLDER@VERSION` or `demo`. Its arrays are mapped, not read."""
    return Model(*locate(model))


class Model:
    """One immutable version of a model. Safe to share between threads."""

    def __init__(self, store: Store, version: str | None = None, *, verify: bool = False) -> None:
        self.store = store
        self.manifest = store.manifest(version)
        self.name, self.version, self.dim = store.name, self.manifest.version, self.manifest.dim
        self.artifact = Artifact.open(store, self.manifest, verify=verify)
        self._resolver = Resolver(self.artifact)
        self._reader = TokenReader(self.artifact)

    def __repr__(self) -> str:
        return f"<Model {self.name}@{self.version}: {len(self):,} words, {self.dim} dimensions>"

    def __len__(self) -> int:
        return self.manifest.words

    def __contains__(self, key: str) -> bool:
        """Whether `key` is in the vocabulary, exactly as written."""
        return self.artifact.vocabulary.row(key) is not None

    def words(self, limit: int | None = None) -> list[str]:
        """The keys, the most frequent first."""
        return self.artifact.vocabulary.take(range(len(self))[:limit])

    def resolve(self, word: str, *, lookup: Lookup = "subword") -> Resolution:
        return self._resolver.resolve(word, _checked(lookup))

    def neighbors(
        self, word: str | None = None, *, text: Text | None = None, vector: ArrayLike | None = None, **options: Any
    ) -> Neighbors:
        """The words nearest to one of `word`, `text` and `vector`. `options` are those of `SearchOptions`."""
        return run(self.plan_neighbors(word, text, vector, SearchOptions.of(options)))

    def neighbors_batch(self, words: Iterable[str], **options: Any) -> list[Neighbors]:
        """`neighbors` of each word, at about half the cost. An unknown word has none."""
        checked = SearchOptions.of(options)
        search = WordSearch(self.artifact, self._resolver, checked)
        return run_together(search.of_word(self._resolver.resolve(word, checked.lookup)) for word in _listed(words))

    def analogy(
        self, *words: str, positive: Iterable[str] = (), negative: Iterable[str] = (), **options: Any
    ) -> Analogy:
        """`analogy(a, b, c)`: a is to b as c is to what? `options` are those of `AnalogyOptions`."""
        words += tuple(options.pop(name) for name in "abc" if name in options)
        return run(self.plan_analogy(words, _listed(positive), _listed(negative), AnalogyOptions.of(options)))

    def vectors(
        self, words: Iterable[str], *, unit: bool = False, explain: bool = False, lookup: Lookup = "subword"
    ) -> WordVectors:
        """The vectors of `words`, as stored or at length one. `explain` adds each word's subwords."""
        lookup, subwords = _checked(lookup), self.artifact.subwords
        found = [self._resolver.resolve(word, lookup) for word in _listed(words)]
        result = WordVectors(self._resolver.vectors(found, normalize=unit), found)
        if explain:
            spellings = (each.resolved or self._resolver.spelling(each.word) for each in found)
            result.ngrams = [subwords.pieces(spelling) if subwords else [] for spelling in spellings]
        return result

    def similarity(self, pairs: Iterable[Sequence[str]], *, lookup: Lookup = "subword") -> list[Similarity]:
        """The cosine of each pair of words. Raises `UnknownWordError` for a word without a vector."""
        lookup, pairs = _checked(lookup), list(pairs)
        if any(isinstance(pair, str) or len(pair) != 2 for pair in pairs):
            raise InvalidRequestError("Give a list of pairs, such as [('king', 'queen')].", param="pairs")
        found = [self._resolver.require(word, lookup, "pairs") for pair in pairs for word in pair]
        units = self._resolver.vectors(found, normalize=True)
        scores = np.vecdot(units[::2], units[1::2]).clip(-1, 1)
        inputs = zip(found[::2], found[1::2], strict=True)
        return list(map(Similarity, scores.tolist(), self.percentiles(scores), inputs))

    def percentiles(self, scores: ArrayLike) -> list[float]:
        """For each cosine, the percentage of this model's random pairs of words that score lower."""
        table = self.artifact.parts["pairs"].arrays
        percentiles: list[float] = (
            np.interp(np.asarray(scores), table["cosines"], table["percentiles"]).round(3).tolist()
        )
        return percentiles

    def outlier(self, words: Iterable[str], *, lookup: Lookup = "subword") -> list[Outlier]:
        """The words by their distance from their mean: the odd one out comes first."""
        lookup = _checked(lookup)
        found = [self._resolver.require(word, lookup, "words") for word in _listed(words)]
        if len(found) < 2:
            raise InvalidRequestError("Give at least two words.", param="words")
        units = self._resolver.vectors(found, normalize=True)
        distances = np.maximum(1 - units @ unit_vectors(units.sum(axis=0)), 0).tolist()
        outliers = (Outlier(each.word, distance, each) for each, distance in zip(found, distances, strict=True))
        return sorted(outliers, key=lambda outlier: -outlier.distance)

    def document_vectors(self, texts: Iterable[Text], **options: Any) -> DocumentVectors:
        """A vector for each text or list of tokens. `options` are those of `DocumentOptions`."""
        checked = DocumentOptions.of(options)
        method = checked.method or ("doc2vec" if self.artifact.doc2vec else "sif")
        tokens = self._reader.read(_listed(texts), checked.lookup)
        if method != "doc2vec":
            weights = self.artifact.parts["weights"]
            array = average(self.artifact.vectors, weights, tokens, method, pre_normalize=checked.pre_normalize)
        elif checked.pre_normalize:
            raise InvalidRequestError("pre_normalize needs the method sif, idf or mean.", param="pre_normalize")
        else:
            from nearword.query.inference import infer

            array = infer(self.artifact, tokens)
        return DocumentVectors(unit_vectors(array) if checked.unit else array, method, tokens)

    def plan_neighbors(
        self, word: str | None, text: Text | None, vector: ArrayLike | None, options: SearchOptions
    ) -> Plan[Neighbors]:
        """`neighbors`, for a caller that runs the scans of many queries together."""
        if (word is None) + (text is None) + (vector is None) != 2:
            raise InvalidRequestError("Give exactly one of word, text and vector.", param="word")
        search = WordSearch(self.artifact, self._resolver, options)
        if word is not None:
            return (yield from search.of_word(self._resolver.require(word, options.lookup, "word")))
        if text is None:
            return (yield from search.of_vector(self._vector_query(vector)))
        # An average lies among the words, which an inferred vector need not.
        document = self.document_vectors([text], method="sif", lookup=options.lookup)
        if not document.found[0]:
            raise EmptyQueryError("The model has a vector for none of the text's words.", param="text")
        result = yield from search.of_vector(Query("text", document.array[0]))
        result.tokens = document.reading
        return result

    def plan_analogy(
        self, words: Sequence[str], positive: Sequence[str], negative: Sequence[str], options: AnalogyOptions
    ) -> Plan[Analogy]:
        """`analogy`, for a caller that runs the scans of many queries together."""
        if len(words) != (0 if positive or negative else 3):
            raise InvalidRequestError("Give either a, b and c, or the lists positive and negative.")
        search, require = WordSearch(self.artifact, self._resolver, options), self._resolver.require
        if not words:
            added = [require(word, options.lookup, "positive") for word in positive]
            subtracted = [require(word, options.lookup, "negative") for word in negative]
            return (yield from search.analogy(added, subtracted, options))
        a, b, c = (require(word, options.lookup, param) for word, param in zip(words, "abc", strict=True))
        result = yield from search.analogy([b, c], [a], options)
        result.inputs = [a, b, c]
        return result

    def _vector_query(self, vector: ArrayLike | None) -> Query:
        values = np.asarray(vector, np.float64)
        if values.shape != (self.dim,) or not np.isfinite(values).all():
            raise InvalidRequestError(
                f"The vector must be {self.dim} finite numbers; it has {values.size}.", param="vector"
            )
        if not values.any():
            raise EmptyQueryError("The vector is all zeros, so nothing is near it.", param="vector")
        return Query("vector", unit_vectors((values / np.abs(values).max()).astype(np.float32)))


def _checked(lookup: Lookup) -> Lookup:
    return LookupOptions.of({"lookup": lookup}).lookup


def _listed(values: Iterable[Any]) -> list[Any]:
    # A string is iterable too, and would be answered letter by letter.
    if isinstance(values, str):
        raise InvalidRequestError(f"Give a list, such as [{values[:40]!r}], not one string.")
    return list(values)
