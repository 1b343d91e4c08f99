"""From documents to rows. Each distinct run of text that needs the tokenizer is split and resolved once."""

import re
import struct
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count

import numpy as np
from numpy.typing import NDArray

from nearword.arrays import Floats, Integers
from nearword.artifact.artifact import Artifact
from nearword.artifact.text.phrases import Phrases, fingerprint, joinable
from nearword.artifact.text.spellings import JOINER
from nearword.artifact.vectors import blocks
from nearword.kernels.plain_words import UNKNOWN, UNSETTLED, splice
from nearword.query.plain_reader import PlainReader, decoded
from nearword.query.plain_reader import Text as Text
from nearword.query.resolver import COMPOSED_TOGETHER, SOURCES, Lookup, Resolution, Resolver, keys_only, unknown_words

# A token is four int32s. The first is its row or, if it has none, a negative key into the memo's `oov_by_key`.
# The last two are its fingerprint where a phrase may run into it and on from it, and 0 beside punctuation.
_RECORD = struct.Struct("=4i")
_ROW, _SOURCE, _JOINS_LEFT, _JOINS_RIGHT = range(4)
_SOURCE_CODES = {source: code for code, source in enumerate(SOURCES)}
_NEGATED = re.compile(r"(?i)\b([a-z]{1,7}n)['’]t\b")
_MEMO_BYTES = 24 * 2**20
_NOWHERE = np.empty(0, np.int64)


@dataclass(slots=True)
class Tokens:
    """The tokens of some documents, end to end. Document `i` has those from `bounds[i]` to `bounds[i + 1]`."""

    #: -1 for a token that is out of vocabulary.
    rows: Integers
    #: Positions in `SOURCES`.
    sources: Integers
    bounds: list[int]
    #: Where the tokens without a row are.
    oov_positions: Integers
    #: Most callers only count them, so what became of each may be left to be worked out.
    _oov: list[Resolution] | Callable[[], list[Resolution]]
    #: What was read, and how.
    texts: Sequence[Text] = ()
    lookup: Lookup = "subword"

    @property
    def oov(self) -> list[Resolution]:
        if callable(self._oov):
            self._oov = self._oov()
        return self._oov

    def documents_of(self, positions: Integers) -> Integers:
        return np.searchsorted(self.bounds, positions, side="right") - 1

    def composed(self, resolver: Resolver) -> tuple[Integers, Iterator[Floats]]:
        """The positions and vectors of the tokens that subwords gave a vector."""
        vectors = resolver.compositions([found for found in self.oov if found.source == "subword"])
        return self.oov_positions[self.sources[self.oov_positions] == _SOURCE_CODES["subword"]], vectors


class _Memo(dict[bytes, bytes]):
    """Packed tokens by unsettled run of text."""

    def __init__(self, artifact: Artifact, lookup: Lookup) -> None:
        self.oov_by_key: dict[int, Resolution] = {}
        # A Chinese clause seldom comes twice, but its words do.
        self._by_token: dict[tuple[str, bool, bool], bytes] = {}
        self.size = 0
        self.lookup: Lookup = lookup
        self.plain = PlainReader(artifact, lookup)
        self._keys = count(UNSETTLED - 1, -1)
        self._resolver, self._tokenizer = Resolver(artifact), artifact.tokenizer
        self._row = artifact.vocabulary.row
        self._has_phrases = artifact.phrases is not None

    def __missing__(self, unsettled: bytes) -> bytes:
        chunk, given = decoded(unsettled)
        small_letters = not self._has_phrases and chunk.isalpha() and chunk.islower()
        if given or (small_letters and self._row(chunk) is not None):
            packed = self._pack(self._resolver.resolve(chunk, self.lookup), left=False, right=False)
        else:
            packed = self._pack_text(chunk)
        self[unsettled] = packed
        self.size += 150 + len(packed) + len(unsettled)
        return packed

    def _keep(self, key: int, found: Resolution) -> None:
        if found.composed is not None:
            self.size += found.composed.nbytes + 120
            if self.size > _MEMO_BYTES:
                found = found._replace(composed=None)
        self.oov_by_key[key] = found
        self.size += 250 + 2 * len(found.word)

    def _pack_text(self, chunk: str) -> bytes:
        tokens = joinable(chunk, self._resolver.runs(chunk), self._tokenizer)
        packed = b"".join([self._by_token.get(each) or self._pack_token(*each) for each in tokens])
        return _RECORD.pack(0, -1, 0, 0) if self._has_phrases and not packed else packed

    def _pack_token(self, token: str, left: bool, right: bool) -> bytes:
        found = self._resolver.resolve_token(token, self.lookup)
        packed = self._by_token[token, left, right] = b"".join(
            [
                self._pack(each, left=left and at == 1, right=right and at == len(found))
                for at, each in enumerate(found, 1)
            ]
        )
        self.size += 220 + len(packed) + 2 * len(token)
        return packed

    def _pack(self, found: Resolution, *, left: bool, right: bool) -> bytes:
        row = found.row
        if row is None:
            self._keep(row := next(self._keys), found)
        mark = fingerprint(found.word, self._tokenizer) if self._has_phrases else 0
        return _RECORD.pack(row, _SOURCE_CODES[found.source], mark * left, mark * right)


class TokenReader:
    """Safe to share between threads. A memo that grows too large is replaced, so memory is bounded."""

    def __init__(self, artifact: Artifact) -> None:
        self._artifact = artifact
        self._resolver = Resolver(artifact)
        self._memos: dict[Lookup, _Memo] = {}

    def read(self, texts: Sequence[Text], lookup: Lookup) -> Tokens:
        memo = self._memos.get(lookup)
        if memo is None:
            memo = self._memos[lookup] = _Memo(self._artifact, lookup)
        records, ends, unknown, unsettled = memo.plain.read(texts)
        if unsettled:
            records = _spliced(records, ends, list(map(memo.__getitem__, unsettled)))
            if memo.size > _MEMO_BYTES:
                self._memos.pop(lookup, None)
        bounds = ends.tolist()
        if unsettled and self._artifact.phrases:
            records, bounds = self._merge(self._artifact.phrases, records, bounds, memo)
        rows, sources = records[:, _ROW].astype(np.int64), records[:, _SOURCE]
        if not (unknown or unsettled):
            return Tokens(rows, sources, bounds, _NOWHERE, [], texts, lookup)
        positions = (rows < 0).nonzero()[0]
        settled = {}
        if unsettled:
            keys = rows[positions]
            settled = {at: memo.oov_by_key[keys[at]] for at in (keys != UNKNOWN).nonzero()[0].tolist()}
            rows[positions] = -1
        if not (self._resolver.composes and lookup == "subword"):
            oov = partial(_in_order, unknown, settled, unknown_words)
            return Tokens(rows, sources, bounds, positions, oov, texts, lookup)
        composed = _in_order(unknown, settled, self._composed)
        sources[positions] = [_SOURCE_CODES[found.source] for found in composed]
        return Tokens(rows, sources, bounds, positions, composed, texts, lookup)

    def resolutions(self, text: str, tokens: Tokens, lookup: Lookup) -> list[Resolution]:
        """The distinct `tokens` of `text`, each as the caller spelled it. A phrase is spelled as its key is."""
        resolver, vocabulary = self._resolver, self._artifact.vocabulary
        chunks = dict.fromkeys(text.split())
        spelled = {each.row: each for chunk in chunks for each in resolver.resolve_chunk(chunk, lookup)}
        oov = iter(tokens.oov)
        found = (
            next(oov) if row < 0 else spelled.get(row) or resolver.resolve(vocabulary[row], "exact")
            for row in tokens.rows.tolist()
        )
        # `don't` may have fallen into `don` and `t`, and is no form of the name.
        negated = {match.lower() for match in _NEGATED.findall(text)}
        return list({each.word: each for each in found if each.word.lower() not in negated}.values())

    def _composed(self, unknown: list[str]) -> list[Resolution]:
        distinct, by_word = list(dict.fromkeys(unknown)), {}
        for block in blocks(len(distinct), COMPOSED_TOGETHER):
            # A vector for every made-up word of a long text would be hundreds of times the size of the text.
            fits = block.stop * 4 * self._artifact.vectors.dim <= _MEMO_BYTES
            for found in self._resolver.compose_all(unknown_words(distinct[block])):
                by_word[found.word] = found if fits else found._replace(composed=None)
        return list(map(by_word.__getitem__, unknown))

    def _merge(
        self, phrases: Phrases, records: NDArray[np.int32], bounds: list[int], memo: _Memo
    ) -> tuple[NDArray[np.int32], list[int]]:
        """Turn each longest run of tokens that is a key into one token, from left to right."""
        # Source -1 marks what is dropped: the tail of a phrase, or lone punctuation, which only breaks phrases.
        records[[bound - 1 for bound in bounds if bound], _JOINS_RIGHT] = 0
        vocabulary, resolver, end = self._artifact.vocabulary, self._resolver, 0
        for start in phrases.openings(records[:-1, _JOINS_RIGHT], records[1:, _JOINS_LEFT]):
            if start < end:
                continue
            words: list[str] = []
            for row, _, left, right in records[start : start + phrases.longest].tolist():
                if words and not left:
                    break
                words.append(vocabulary[row] if row >= 0 else memo.oov_by_key[row].word)
                if not right:
                    break
            for length in range(len(words), 1, -1):
                found = resolver.resolve(JOINER.join(words[:length]), keys_only(memo.lookup))
                if found.row is not None:
                    end = start + length
                    records[start, :2] = found.row, _SOURCE_CODES[found.source]
                    records[start + 1 : end, _SOURCE] = -1
                    break
        kept = (records[:, _SOURCE] >= 0).nonzero()[0]
        return records[kept], kept.searchsorted(bounds).tolist()


def _spliced(records: NDArray[np.int32], bounds: NDArray[np.int64], packed: list[bytes]) -> NDArray[np.int32]:
    tokens = np.frombuffer(b"".join(packed), np.int32).reshape(-1, 4)
    spliced = np.empty((len(records) - len(packed) + len(tokens), 4), np.int32)
    splice(records, bounds, np.array([len(each) // _RECORD.size for each in packed]), tokens, spliced)
    return spliced


def _in_order(
    unknown: bytes, settled: dict[int, Resolution], resolve: Callable[[list[str]], list[Resolution]]
) -> list[Resolution]:
    """The `unknown` plain words, among the other tokens without a row, which are `settled` by their places."""
    words = unknown.decode("utf-8", "surrogatepass").split()
    plain = iter(resolve(words))
    return [settled.get(at) or next(plain) for at in range(len(words) + len(settled))]
