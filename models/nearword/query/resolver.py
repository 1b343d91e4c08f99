"""From a caller's word to a vector."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, repeat
from typing import Literal, NamedTuple, TypeAlias, cast, get_args

import numpy as np
from numpy.typing import NDArray

from nearword.arrays import Floats
from nearword.artifact.artifact import Artifact
from nearword.artifact.text.segmenter import is_emoji, join_into_keys, split_into_keys
from nearword.artifact.text.tokenizer import LONGEST_TOKEN
from nearword.artifact.vectors import unit
from nearword.errors import EmptyQueryError, UnknownWordError, quote
from nearword.query.arguments import Key, as_key
from nearword.query.corrections import corrections, is_correctable
from nearword.query.tuples import maker

Lookup: TypeAlias = Literal["exact", "normalized", "subword", "spelling"]
Source: TypeAlias = Literal["vocabulary", "normalized", "subword", "unknown", "spelling"]
SOURCES: tuple[Source, ...] = get_args(Source)

COMPOSED_TOGETHER = 512


class Resolution(NamedTuple):
    """`resolved` is the key that stands for `word`, and `row` its row. A `subword` has `composed` in their place.

    A long text's tokens may have dropped that vector: `Resolver.compositions` gives it either way.
    """

    word: str
    resolved: str | None
    source: Source
    row: int | None = None
    composed: Floats | None = None

    @property
    def oov(self) -> bool:
        """Out of vocabulary, as a misspelling is even once it has been corrected."""
        return self.row is None or self.source == "spelling"

    def json(self) -> dict[str, object]:
        return {"word": self.word, "resolved": self.resolved, "source": self.source}


_made = maker(Resolution)


@dataclass(slots=True)
class Resolutions:
    """Those of many words. Each is made only when it is asked for, since most callers want only the rows."""

    words: Sequence[str]
    #: -1 for a word without one.
    rows: NDArray[np.int64]
    #: By position, those of the words that are not keys as they stand.
    others: dict[int, Resolution]

    @classmethod
    def of(cls, found: Sequence[Resolution]) -> "Resolutions":
        rows = np.array([-1 if each.row is None else each.row for each in found], np.int64)
        return cls([each.word for each in found], rows, dict(enumerate(found)))

    def each(self) -> list[Resolution]:
        words = self.words
        found = list(map(_made, zip(words, words, repeat("vocabulary"), self.rows.tolist(), repeat(None))))
        for at, other in self.others.items():
            found[at] = other
        return found


def _composed(word: str, vector: Floats | None) -> Resolution:
    return _made((word, None, "unknown" if vector is None else "subword", None, vector))


def unknown_words(words: Sequence[str]) -> list[Resolution]:
    nothing = repeat(None)
    return list(map(_made, zip(words, nothing, repeat("unknown"), nothing, nothing)))


def keys_only(lookup: Lookup) -> Lookup:
    """`lookup`, but stopping short of corrections and subwords."""
    return "exact" if lookup == "exact" else "normalized"


def uncorrected(lookup: Lookup) -> Lookup:
    return "subword" if lookup == "spelling" else lookup


class Resolver:
    def __init__(self, artifact: Artifact) -> None:
        self._artifact = artifact
        self.composes = artifact.subwords is not None

    def resolve(self, word: str, lookup: Lookup) -> Resolution:
        row = self._artifact.vocabulary.row(word)
        return self.resolve_oov(word, lookup) if row is None else _made((word, word, "vocabulary", row, None))

    def resolve_all(self, words: Sequence[str], lookup: Lookup) -> Resolutions:
        """`resolve` of each word, in a fraction of the time."""
        rows, missing = self._artifact.vocabulary.find(words)
        if not missing:
            return Resolutions(words, rows, {})
        places, for_keys = (rows < 0).nonzero()[0].tolist(), "normalized" if lookup == "subword" else lookup
        others = [self.resolve_oov(words[at], for_keys) for at in places]
        if lookup == "subword":
            others = self.compose_all(others)
        rows[places] = [-1 if each.row is None else each.row for each in others]
        return Resolutions(words, rows, dict(zip(places, others, strict=True)))

    def compose_all(self, found: list[Resolution]) -> list[Resolution]:
        """`found`, with a vector from subwords for each unknown word that they can compose."""
        if subwords := self._artifact.subwords:
            places = [at for at, each in enumerate(found) if each.row is None and self._may_vary(each.word)]
            for at, vector in zip(
                places, subwords.vectors([self.spelling(found[at].word) for at in places]), strict=True
            ):
                found[at] = _composed(found[at].word, vector)
        return found

    def resolve_oov(self, word: str, lookup: Lookup) -> Resolution:
        """`resolve`, for a word that is known to be no key."""
        artifact, tokenizer = self._artifact, self._artifact.tokenizer
        if lookup != "exact" and self._may_vary(word):
            trimmed = word if word.isalnum() else " ".join(word.split())
            row = artifact.spellings.row(word, known_missing=True) if trimmed == word else self._key_row(trimmed)
            if row is None and tokenizer.dotted_i:
                row = artifact.spellings.row(tokenizer.without_suffixes(tokenizer.normalize(trimmed)))
            if row is not None:
                return Resolution(word, artifact.vocabulary[row], "normalized", row)
            if lookup == "spelling" and is_correctable(word):
                for _, row in corrections(artifact, trimmed):
                    return Resolution(word, artifact.vocabulary[row], "spelling", row)
            if lookup != "normalized" and artifact.subwords:
                return _composed(word, artifact.subwords.vector(self.spelling(word)))
        return _made((word, None, "unknown", None, None))

    def _key_row(self, word: str) -> int | None:
        row = self._artifact.vocabulary.row(word)
        return self._artifact.spellings.row(word, known_missing=True) if row is None else row

    def _may_vary(self, word: str) -> bool:
        return len(word) <= LONGEST_TOKEN and not self._artifact.tokenizer.items

    def resolve_chunk(self, chunk: str, lookup: Lookup) -> list[Resolution]:
        """What the distinct tokens of a run of text without whitespace resolve to."""
        tokens = dict.fromkeys(chain.from_iterable(self.runs(chunk)))
        return [found for token in tokens for found in self.resolve_token(token, lookup)]

    def runs(self, chunk: str) -> list[list[str]]:
        """The tokenizer's `runs`, cut as the keys are."""
        tokenizer, row = self._artifact.tokenizer, self._artifact.vocabulary.row
        runs = tokenizer.runs(chunk)
        if not (tokenizer.recut and tokenizer.cuts(chunk)):
            return runs

        def is_key(word: str) -> bool:
            return row(word) is not None

        # Splitting comes first, since a key may start in the middle of a word: 很好 吃 is 很 好吃 to other segmenters.
        pieces = {word: split_into_keys(word, is_key) for word in set(chain.from_iterable(runs))}
        return [list(join_into_keys([piece for word in run for piece in pieces[word]], is_key)) for run in runs]

    def resolve_token(self, token: str, lookup: Lookup) -> list[Resolution]:
        """A compound that is no key gives way to its parts."""
        parts = self._artifact.tokenizer.parts(token) if len(token) <= LONGEST_TOKEN else [token]
        if parts != [token] and (whole := self.resolve(token, keys_only(lookup))).row is not None:
            return [whole]
        found = [self.resolve(part, lookup) for part in parts]
        # The n-grams of an emoji that training never met would only add noise to a text's vector.
        return list(map(self.meaningful, found)) if self._artifact.tokenizer.segments and is_emoji(token) else found

    def spelling(self, word: str) -> str:
        """What subwords are taken from: the word as training would have seen it, where that is known."""
        tokenizer, word = self._artifact.tokenizer, word.strip()
        return tokenizer.without_suffixes(tokenizer.normalize(word)) if tokenizer.lowercase else word

    def meaningful(self, found: Resolution) -> Resolution:
        """`found`, or `unknown` for several words or a foreign alphabet. Subwords give those a vector too."""
        if found.source != "subword":
            return found
        spelling, alphabet = self.spelling(found.word), self._artifact.vocabulary.alphabet
        letters = list(filter(str.isalpha, spelling)) or spelling
        familiar = len(spelling.split()) == 1 and 2 * sum(map(alphabet.__contains__, letters)) >= len(letters)
        return found if familiar else _composed(found.word, None)

    def is_blank(self, found: Resolution) -> bool:
        vectors = self._artifact.vectors
        return found.row is not None and len(vectors.blank) > 0 and not vectors.inverse_norms[found.row]

    def require(self, word: Key, lookup: Lookup, param: str) -> Resolution:
        """A resolution that has a direction, or the error that says why there is none."""
        return self.with_direction(self.resolve(as_key(word, param), lookup), param)

    def require_all(self, words: Sequence[str], lookup: Lookup, param: str) -> Resolutions:
        found = self.resolve_all(words, lookup)
        if found.others or len(self._artifact.vectors.blank):
            for each in found.each():
                self.with_direction(each, param)
        return found

    def directed(self, words: Sequence[str], lookup: Lookup, param: str) -> list[Resolution]:
        """`require_all`, except that a word which the model lacks is `unknown` and no error."""
        found = self.resolve_all(words, lookup)
        found.others = {at: self.meaningful(each) for at, each in found.others.items()}
        if not len(self._artifact.vectors.blank):
            return found.each()
        return [each if each.source == "unknown" else self.with_direction(each, param) for each in found.each()]

    def with_direction(self, found: Resolution, param: str) -> Resolution:
        word = found.word
        if found.row is None and self.meaningful(found).source == "unknown":
            raise self.unknown(word, param)
        if self.is_blank(found):
            raise EmptyQueryError(f"The vector of {quote(word)} is all zeros, so nothing is near it.", param=param)
        return found

    def unknown(self, word: str, param: str) -> UnknownWordError:
        remedy = " For several words, send `text`." if len(word.split()) > 1 and self._may_vary(word) else ""
        message = f"The model has no vector for {quote(word)}.{remedy}"
        return UnknownWordError(message, word, self.suggestions, param=param)

    def vectors(self, found: Resolutions, *, normalize: bool) -> Floats:
        """One row each; zeros for an unknown word."""
        vectors = self._artifact.vectors
        table = vectors.units(found.rows) if normalize else vectors.stored(found.rows)
        for at, each in found.others.items():
            if each.source == "subword":
                vector = next(self.compositions([each]))
                table[at] = unit(vector) if normalize else vector
        return table

    def compositions(self, found: Sequence[Resolution]) -> Iterator[Floats]:
        """The vector of each `subword`. Those that were dropped are made again, a block at a time."""
        subwords = self._artifact.subwords
        for start in range(0, len(found), COMPOSED_TOGETHER):
            block = found[start : start + COMPOSED_TOGETHER]
            dropped = [self.spelling(each.word) for each in block if each.composed is None]
            again = iter(subwords.vectors(dropped) if subwords and dropped else ())
            for each in block:
                yield cast(Floats, next(again)) if each.composed is None else each.composed

    def suggestions(self, word: str) -> list[str]:
        """Up to five keys that the caller may have meant."""
        if not 0 < len(word) <= LONGEST_TOKEN:
            return []
        spellings = self._artifact.spellings
        close, decorated = corrections(self._artifact, word), list(islice(spellings.decorated(word), 5))
        closest = [row for edits, row in close if edits < 2]
        rows = dict.fromkeys(chain(closest[:3], decorated, (row for _, row in close)))
        return self._artifact.vocabulary.take(islice(rows, 5))
