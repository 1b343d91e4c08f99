"""Every query that a stored model answers. `nearword.Model` inherits these methods, and the service calls them."""

from collections.abc import Iterable, Sequence, Sized
from math import isfinite
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from nearword.arrays import Floats
from nearword.artifact.artifact import Artifact
from nearword.artifact.vectors import clipped
from nearword.artifact.vectors import unit as unit_vectors
from nearword.errors import EmptyQueryError, InvalidRequestError
from nearword.kernels.rows import score_pairs
from nearword.options import checked, keywords
from nearword.query.arguments import Key, as_key, as_keys, as_list
from nearword.query.query_options import (
    AnalogyOptions,
    DocumentMethod,
    DocumentOptions,
    DocumentSearchOptions,
    ExpandOptions,
    LookupOptions,
    NeighborOptions,
    RankOptions,
    VectorOptions,
)
from nearword.query.resolver import Lookup, Resolution, Resolutions, Resolver, uncorrected
from nearword.query.results import (
    Analogy,
    DocumentVectors,
    Matches,
    Neighbors,
    Outlier,
    Rank,
    Ranks,
    Similarity,
    Term,
    Terms,
    WordVectors,
)
from nearword.query.scan.best_rows import top
from nearword.query.scan.plans import Plan, run, run_together
from nearword.query.scan.scans import Query
from nearword.query.search.collection import Collection
from nearword.query.texts.embedder import Embedder
from nearword.query.tokens import Text, Tokens
from nearword.query.where import Filter
from nearword.query.words.expansion import Expander
from nearword.query.words.neighbors import WordSearch
from nearword.store.store import Store

# The plain types come first, since testing for an abstract one is slow.
_SEQUENCES = (list, tuple, Sized)


class Engine:
    """One immutable version of a model. Safe to share between threads."""

    def __init__(self, store: Store, version: str | None = None, *, verify: bool = False) -> None:
        self.store = store
        self.manifest = store.manifest(version)
        self.name, self.version, self.dim = store.name, self.manifest.version, self.manifest.dim
        self.artifact = Artifact.open(store, self.manifest, verify=verify)
        self._resolver = Resolver(self.artifact)
        self._embedder = Embedder(self.artifact)
        self.reader = self._embedder.reader
        self._filter = Filter(self.artifact.attributes)
        documents = self.artifact.documents
        self._collection = Collection(self.artifact, documents, self._embedder) if documents else None

    def __len__(self) -> int:
        return self.manifest.words

    def __contains__(self, key: Key) -> bool:
        """Whether `key` is in the vocabulary, exactly as written."""
        return self.artifact.vocabulary.row(as_key(key)) is not None

    def words(self, limit: int | None = None) -> list[str]:
        """The keys, the most frequent first."""
        return self.artifact.vocabulary.take(range(len(self))[:limit])

    def resolve(self, word: Key, *, lookup: Lookup = "subword") -> Resolution:
        return self._resolver.resolve(as_key(word), _checked(lookup))

    @keywords
    def neighbors(
        self,
        word: Key | None = None,
        *,
        text: Text | None = None,
        vector: ArrayLike | None = None,
        **options: Unpack[NeighborOptions],
    ) -> Neighbors:
        """The words nearest to one of `word`, `text` and `vector`."""
        return run(self.plan_neighbors(word, text, vector, checked(NeighborOptions, options)))

    @keywords
    def neighbors_batch(self, words: Iterable[Key], **options: Unpack[NeighborOptions]) -> list[Neighbors]:
        """`neighbors` of each word, at about half the cost. An unknown word has none."""
        options = checked(NeighborOptions, options)
        found = self._resolver.resolve_all(as_keys(words, "words"), options["lookup"])
        return run_together(map(self._word_search(options).of_word, found.each()))

    @keywords
    def analogy(
        self,
        a: Key | None = None,
        b: Key | None = None,
        c: Key | None = None,
        *,
        positive: Iterable[Key] = (),
        negative: Iterable[Key] = (),
        **options: Unpack[AnalogyOptions],
    ) -> Analogy:
        """`a` is to `b` as `c` is to what? Or give the words to add and to subtract."""
        words = [word for word in (a, b, c) if word is not None]
        added, subtracted = as_list(positive, "positive"), as_list(negative, "negative")
        return run(self.plan_analogy(words, added, subtracted, checked(AnalogyOptions, options)))

    @keywords
    def vectors(self, words: Iterable[Key], **options: Unpack[VectorOptions]) -> WordVectors:
        """The vectors of `words`, as stored or at length one."""
        return self.word_vectors(as_keys(words, "words"), checked(VectorOptions, options))

    def similarity(self, pairs: Iterable[Sequence[Key]], *, lookup: Lookup = "subword") -> list[Similarity]:
        """The cosine of each pair of words. Raises `UnknownWordError` for a word without a vector."""
        lookup, pairs = _checked(lookup), as_list(pairs, "pairs")
        if not all(map(_is_pair, pairs)):
            raise InvalidRequestError("Give a list of pairs, such as [('king', 'queen')].", param="pairs")
        found = self._required([word for pair in pairs for word in pair], lookup, "pairs")
        score_pairs(self._resolver.vectors(found, normalize=True), cosines := np.empty(len(pairs)))
        scores, inputs = cosines.tolist(), iter(found.each())
        percentiles = map(self.artifact.random_pairs.percentile_of, scores)
        return list(map(Similarity, scores, percentiles, zip(inputs, inputs, strict=True)))

    def outlier(self, words: Iterable[Key], *, lookup: Lookup = "subword") -> list[Outlier]:
        """The words by their distance from their mean: the odd one out comes first."""
        lookup = _checked(lookup)
        found = self._required(words, lookup, "words")
        if len(found.words) < 2:
            raise InvalidRequestError("Give at least two words.", param="words")
        units = self._resolver.vectors(found, normalize=True)
        distances = np.maximum(1 - units @ unit_vectors(units.sum(axis=0)), 0).tolist()
        outliers = (Outlier(each.word, distance, each) for each, distance in zip(found.each(), distances, strict=True))
        return sorted(outliers, key=lambda outlier: -outlier.distance)

    @keywords
    def document_vectors(self, texts: Iterable[Text], **options: Unpack[DocumentOptions]) -> DocumentVectors:
        """A vector for each text or list of tokens."""
        return self.text_vectors(as_list(texts, "texts"), checked(DocumentOptions, options))

    def placeholder(self, options: DocumentOptions) -> Floats:
        """A fixed unit vector to store for a text that has none: as near to orthogonal to real texts as can be."""
        return self._embedder.placeholder(options)

    @keywords
    def rank(self, query: Text, texts: Iterable[Text], **options: Unpack[RankOptions]) -> Ranks:
        """`texts` by their cosine with `query`, less those without a vector."""
        options, texts = checked(RankOptions, options), [query, *as_list(texts, "texts")]
        vectors = self.document_vectors(texts, method=options["method"], lookup=options["lookup"])
        found = vectors.found
        if not found[0]:
            raise EmptyQueryError("The model has a vector for none of the query's words.", param="query")
        rows = np.flatnonzero(found[1:])
        cosines = clipped(np.vecdot(vectors.array[1:][rows], vectors.array[0]))
        best, scores = top(rows, cosines, options["k"] or len(rows))
        return Ranks(map(Rank, best.tolist(), scores.tolist()), vectors.method, vectors.reading)

    @keywords
    def search(
        self, text: str | None = None, *, id: Key | None = None, **options: Unpack[DocumentSearchOptions]
    ) -> Matches:
        """A collection's documents that match `text`, or are like the one with `id`."""
        return run(self.plan_search(text, id, checked(DocumentSearchOptions, options)))

    @keywords
    def expand(self, text: str, **options: Unpack[ExpandOptions]) -> Terms:
        """Corrections and related words for each distinct token."""
        options = checked(ExpandOptions, options)
        tokens, found = self.terms(text, lookup=options["lookup"])
        return Terms(self.expand_terms(found, options), tokens)

    def terms(self, text: str, *, lookup: Lookup = "subword") -> tuple[Tokens, list[Resolution]]:
        """The tokens of `text`, and how each distinct one resolved."""
        if not isinstance(text, str):
            raise InvalidRequestError(f"text: give a string, not {type(text).__name__}.", param="text")
        tokens = self._embedder.reader.read([text], uncorrected(_checked(lookup)))
        found = self._embedder.reader.resolutions(text, tokens, uncorrected(lookup))
        if lookup == "spelling":
            found = [self._resolver.resolve_oov(each.word, lookup) if each.oov else each for each in found]
        return tokens, found

    def expand_terms(self, terms: Iterable[Resolution], options: ExpandOptions) -> list[Term]:
        """`expand`, for terms that are already resolved."""
        if options["min_score"] is None:
            lowest = self.artifact.random_pairs.cosine_at(options["min_percentile"])
            options = {**options, "min_score": lowest}
        expander = Expander(self.artifact, self._resolver, self._word_search(options), options)
        return run_together(map(expander.expand, terms))

    def word_vectors(self, words: Sequence[str], options: VectorOptions) -> WordVectors:
        """`vectors`, for arguments that are already checked."""
        found = self._resolver.resolve_all(words, options["lookup"])
        result = WordVectors(self._resolver.vectors(found, normalize=options["unit"]), found)
        if options["explain"]:
            subwords = self.artifact.subwords
            spellings = (each.resolved or self._resolver.spelling(each.word) for each in result.inputs)
            result.ngrams = [subwords.pieces(spelling) if subwords else [] for spelling in spellings]
        return result

    def text_vectors(self, texts: Sequence[Text], options: DocumentOptions) -> DocumentVectors:
        """`document_vectors`, for arguments that are already checked."""
        return self._embedder.embed(texts, options)

    def plan_search(self, text: str | None, id: Key | None, options: DocumentSearchOptions) -> Plan[Matches]:
        """`search`, for a caller that runs the scans of many queries together."""
        if self._collection is None:
            raise InvalidRequestError(
                f"{self.name} holds no documents. Build a collection with `nearword index`.", param="model"
            )
        return self._collection.search(text, None if id is None else as_key(id, "id"), options)

    def plan_neighbors(
        self, word: Key | None, text: Text | None, vector: ArrayLike | None, options: NeighborOptions
    ) -> Plan[Neighbors]:
        """`neighbors`, for a caller that runs the scans of many queries together."""
        if (word is None) + (text is None) + (vector is None) != 2:
            raise InvalidRequestError("Give exactly one of word, text and vector.", param="word")
        search = self._word_search(options)
        if word is not None:
            return (yield from search.of_word(self._resolver.require(word, options["lookup"], "word")))
        if text is None:
            return (yield from search.of_vector(self._vector_query(vector)))
        # An average lies among the words, which an inferred vector need not.
        method: DocumentMethod = "pieces" if self.artifact.averaging else "sif"
        document = self.document_vectors([text], method=method, lookup=options["lookup"])
        if not (document.found[0] and self._means_something(document.reading, options["lookup"])):
            raise EmptyQueryError("The model has a vector for none of the text's words.", param="text")
        result = yield from search.of_vector(Query("text", document.array[0]))
        result.tokens = document.reading
        return result

    def plan_analogy(
        self, words: Sequence[Key], positive: Sequence[Key], negative: Sequence[Key], options: AnalogyOptions
    ) -> Plan[Analogy]:
        """`analogy`, for a caller that runs the scans of many queries together."""
        if len(words) != (0 if positive or negative else 3):
            raise InvalidRequestError("Give either a, b and c, or the lists positive and negative.")
        search, require = self._word_search(options), self._resolver.require
        if options["skip_unknown"]:
            if words:
                message = "skip_unknown applies to the lists positive and negative. Leave it out with a, b and c."
                raise InvalidRequestError(message, param="skip_unknown")
            added = self._resolver.directed(as_keys(positive, "positive"), options["lookup"], "positive")
            subtracted = self._resolver.directed(as_keys(negative, "negative"), options["lookup"], "negative")
            return (yield from search.analogy_of_known(added, subtracted, options))
        if not words:
            added = [require(word, options["lookup"], "positive") for word in positive]
            subtracted = [require(word, options["lookup"], "negative") for word in negative]
            return (yield from search.analogy(added, subtracted, options))
        a, b, c = (require(word, options["lookup"], param) for word, param in zip(words, "abc", strict=True))
        result = yield from search.analogy([b, c], [a], options)
        result.inputs = [a, b, c]
        return result

    def _required(self, words: Iterable[Key], lookup: Lookup, param: str) -> Resolutions:
        return self._resolver.require_all(as_keys(words, param), lookup, param)

    def _means_something(self, tokens: Tokens, lookup: Lookup) -> bool:
        found = (self._resolver.meaningful(self._resolver.resolve_oov(each.word, lookup)) for each in tokens.oov)
        return len(tokens.oov) < len(tokens.rows) or any(each.source != "unknown" for each in found)

    def _word_search(self, options: NeighborOptions | ExpandOptions) -> WordSearch:
        return WordSearch(self.artifact, self._resolver, options, self._filter(options["where"]))

    def _vector_query(self, vector: ArrayLike | None) -> Query:
        try:
            values = np.asarray(vector, np.float64)
        except (ValueError, TypeError, OverflowError):
            raise InvalidRequestError(f"The vector must be one list of {self.dim} numbers.", param="vector") from None
        if values.shape != (self.dim,) or not isfinite(peak := np.abs(values).max()):
            raise InvalidRequestError(
                f"The vector must be {self.dim} finite numbers; it has {values.size}.", param="vector"
            )
        if not peak:
            raise EmptyQueryError("The vector is all zeros, so nothing is near it.", param="vector")
        return Query("vector", unit_vectors(values / peak))


def _is_pair(pair: object) -> bool:
    return isinstance(pair, _SEQUENCES) and not isinstance(pair, str) and len(pair) == 2


def _checked(lookup: Lookup) -> Lookup:
    return lookup if lookup == "subword" else checked(LookupOptions, {"lookup": lookup})["lookup"]
