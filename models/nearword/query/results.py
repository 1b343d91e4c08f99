"""What queries return. `json()` is the body of the HTTP answer, and of `--json` on the command line."""

from binascii import b2a_base64
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, Literal, NamedTuple, TypeAlias, overload

import numpy as np

from nearword.arrays import Floats, Mask
from nearword.display import html_table
from nearword.query.resolver import Resolution, Resolutions, Source
from nearword.query.tokens import Tokens

Encoding: TypeAlias = Literal["float", "base64"]
Json: TypeAlias = dict[str, Any]


class Neighbor(NamedTuple):
    word: str
    score: float


@dataclass(slots=True)
class Ranking(Sequence[Neighbor]):
    """A sequence of (word, score), best first."""

    words: list[str]
    scores: list[float]
    #: Each word's attributes, if they were asked for.
    attributes: list[Json] | None = field(default=None, kw_only=True)

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[Neighbor]:
        return map(Neighbor, self.words, self.scores)

    @overload
    def __getitem__(self, at: int) -> Neighbor: ...
    @overload
    def __getitem__(self, at: slice) -> list[Neighbor]: ...
    def __getitem__(self, at: int | slice) -> Neighbor | list[Neighbor]:
        return list(self)[at] if isinstance(at, slice) else Neighbor(self.words[at], self.scores[at])

    def _repr_html_(self) -> str:
        if self.attributes is None:
            return html_table(Neighbor._fields, self)
        names = list(dict.fromkeys(name for own in self.attributes for name in own))
        pairs = zip(self, self.attributes, strict=True)
        rows = ([*neighbor, *(str(own.get(name, "")) for name in names)] for neighbor, own in pairs)
        return html_table([*Neighbor._fields, *names], rows)

    def entries(self) -> list[Json]:
        entries: list[Json] = [
            {"word": word, "score": score} for word, score in zip(self.words, self.scores, strict=True)
        ]
        if self.attributes:
            for entry, own in zip(entries, self.attributes, strict=True):
                entry["attributes"] = own
        return entries


@dataclass(slots=True)
class Neighbors(Ranking):
    #: Every word was scanned. Scores are exact either way.
    exact: bool
    #: How the word resolved. None for a text or a vector.
    query: Resolution | None = None
    tokens: Tokens | None = field(default=None, repr=False)

    def json(self) -> Json:
        return {"query": self.query and self.query.json(), "neighbors": self.entries(), "exact": self.exact}


@dataclass(slots=True)
class Analogy(Ranking):
    exact: bool
    method: str
    filter_inputs: bool
    #: `a`, `b` and `c`, or the positives and then the negatives.
    inputs: list[Resolution]
    #: With `skip_unknown`, the inputs that the model lacks.
    skipped: list[str] | None = None

    def json(self) -> Json:
        return {
            "method": self.method,
            "filter_inputs": self.filter_inputs,
            "inputs": [found.json() for found in self.inputs],
            "neighbors": self.entries(),
            "exact": self.exact,
        } | ({} if self.skipped is None else {"skipped": self.skipped})


class Similarity(NamedTuple):
    """A cosine, and the percentage of this model's random pairs that score lower."""

    score: float
    percentile: float
    inputs: tuple[Resolution, Resolution]

    def json(self) -> Json:
        return {"score": self.score, "percentile": self.percentile, "inputs": [found.json() for found in self.inputs]}


class Outlier(NamedTuple):
    """`distance` is one minus the cosine with the mean of all the words."""

    word: str
    distance: float
    input: Resolution

    def json(self) -> Json:
        return self.input.json() | {"distance": self.distance}


@dataclass(slots=True)
class WordVectors:
    #: One row per word. A word without a vector has zeros here, and False in `found`.
    array: Floats
    _inputs: Resolutions | list[Resolution]
    #: Each word's subwords, if they were asked for.
    ngrams: list[list[str]] | None = None

    def __repr__(self) -> str:
        return f"WordVectors(array={self.array!r}, inputs={self.inputs!r}, ngrams={self.ngrams!r})"

    @property
    def inputs(self) -> list[Resolution]:
        if isinstance(self._inputs, Resolutions):
            self._inputs = self._inputs.each()
        return self._inputs

    @property
    def found(self) -> Mask:
        return np.array([each.source != "unknown" for each in self.inputs], np.bool_)

    def entries(self, encoding: Encoding = "float") -> Iterator[Json]:
        vectors = encode(self.array, encoding)
        for position, (found, vector) in enumerate(zip(self.inputs, vectors, strict=True)):
            entry = found.json()
            entry["vector"] = None if found.source == "unknown" else vector
            if self.ngrams is not None:
                entry["ngrams"] = self.ngrams[position]
            yield entry


@dataclass(slots=True)
class DocumentVectors:
    #: One row per document. A document without a vector has zeros here, and False in `found`.
    array: Floats
    method: str
    #: A method that needs no words leaves them to be read on request, since that takes longer than the vectors do.
    _reading: Tokens | Callable[[], Tokens] = field(repr=False)

    @property
    def reading(self) -> Tokens:
        if callable(self._reading):
            self._reading = self._reading()
        return self._reading

    def counted(self) -> "DocumentVectors":
        """The same, with the words read now, in the caller's thread."""
        return DocumentVectors(self.array, self.method, self.reading)

    def __reduce__(self) -> tuple[object, ...]:
        return DocumentVectors, (self.array, self.method, self.reading)

    @property
    def found(self) -> Mask:
        return np.logical_or.reduce(self.array, axis=1)  # type: ignore[no-any-return]

    @property
    def tokens(self) -> list[int]:
        """How many tokens each document has."""
        return [stop - start for start, stop in pairwise(self.reading.bounds)]

    @property
    def oov_tokens(self) -> list[int]:
        """How many of them are out of vocabulary, whether or not subwords gave them a vector."""
        if not len(self.reading.oov_positions):
            return [0] * len(self.array)
        bounds = self.reading.oov_positions.searchsorted(self.reading.bounds).tolist()
        return [stop - start for start, stop in pairwise(bounds)]

    @property
    def coverage(self) -> list[float]:
        """The share of each document's tokens that the vocabulary holds."""
        return [1 - oov / count if count else 0.0 for count, oov in zip(self.tokens, self.oov_tokens, strict=True)]

    def entries(self, encoding: Encoding = "float") -> Iterator[Json]:
        vectors = encode(self.array, encoding)
        for vector, found, count, oov in zip(vectors, self.found.tolist(), self.tokens, self.oov_tokens, strict=True):
            yield {"vector": vector if found else None, "tokens": count, "oov_tokens": oov}


class Match(NamedTuple):
    """A document of a collection."""

    id: str
    score: float
    text: str
    fields: Json


class Correction(NamedTuple):
    """What a query said, and what was searched for in its place."""

    term: str
    correction: str


class Matches(list[Match]):
    """Best first. `tokens` is how the query's text resolved; None for a search by id."""

    def __init__(
        self, matches: Iterable[Match], mode: str, tokens: Tokens | None, corrections: list[Correction]
    ) -> None:
        super().__init__(matches)
        self.mode, self.tokens, self.corrections = mode, tokens, corrections

    def json(self) -> Json:
        results = [{"id": key, "score": score, "text": text, "fields": fields} for key, score, text, fields in self]
        return {"mode": self.mode, "corrections": [each._asdict() for each in self.corrections], "results": results}

    def _repr_html_(self) -> str:
        names = list(dict.fromkeys(name for match in self for name in match.fields))
        rows = ([key, score, text, *(str(fields.get(name, "")) for name in names)] for key, score, text, fields in self)
        return html_table(["id", "score", "text", *names], rows)


class Rank(NamedTuple):
    """A text's place in the list that was given, and its cosine with the query."""

    index: int  # type: ignore[assignment]
    score: float


class Ranks(list[Rank]):
    """Best first. `tokens` is how the query and the texts resolved."""

    def __init__(self, ranks: Iterable[Rank], method: str, tokens: Tokens) -> None:
        super().__init__(ranks)
        self.method, self.tokens = method, tokens

    def json(self) -> Json:
        return {"method": self.method, "results": [rank._asdict() for rank in self]}

    def _repr_html_(self) -> str:
        return html_table(Rank._fields, self)


class Term(NamedTuple):
    """A token of a query, the keys that it may be a misspelling of, and the words to search for besides."""

    term: str
    source: Source
    corrections: list[str]
    expansions: list[Neighbor]

    def json(self) -> Json:
        return self._asdict() | {"expansions": [expansion._asdict() for expansion in self.expansions]}


class Terms(list[Term]):
    """In the order of the text. `tokens` is how it resolved."""

    def __init__(self, terms: Iterable[Term], tokens: Tokens) -> None:
        super().__init__(terms)
        self.tokens = tokens

    def json(self) -> Json:
        return {"terms": [term.json() for term in self]}

    def _repr_html_(self) -> str:
        rows = ([term.term, ", ".join(term.corrections), ", ".join(dict(term.expansions))] for term in self)
        return html_table(["term", "corrections", "expansions"], rows)


def encode(vectors: Floats, encoding: Encoding) -> Iterator[Floats | str]:
    """Each row as an array, which orjson writes fastest, or as its little-endian float32 bytes in base64."""
    if encoding == "float":
        return iter(vectors)
    data, width = vectors.tobytes(), 4 * vectors.shape[1]
    return (b2a_base64(data[start : start + width], newline=False).decode() for start in range(0, len(data), width))
