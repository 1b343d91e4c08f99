"""Document vectors as plain means of a tokenizer's pieces, as model2vec makes them."""

from array import array
from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from nearword.arrays import Floats
from nearword.artifact.pieces import Averaging, Pieces
from nearword.artifact.text.tokenizer import LONGEST_TOKEN
from nearword.artifact.text.vocabulary import Vocabulary
from nearword.artifact.vectors import NONE
from nearword.kernels.rows import finish_means, normalize
from nearword.query.arguments import as_keys
from nearword.query.tokens import Text, Tokens

_ID_BYTES = 4
_UNKNOWN = array("i", [-1]).tobytes()
_MEMO_BYTES = 16 * 2**20


class _Memo(dict[str, bytes]):
    """Packed pieces by run of text. Joining bytes is the one step per word, and it runs in C."""

    def __init__(self, pieces: Pieces) -> None:
        self._pieces, self._size = pieces, 0

    def __missing__(self, chunk: str) -> bytes:
        packed = array("i", self._pieces.splitter.word_rows(chunk)).tobytes()
        if len(chunk) <= LONGEST_TOKEN:
            if self._size > _MEMO_BYTES:
                self.clear()
                self._size = 0
            self[chunk] = packed
            self._size += 150 + len(packed) + 2 * len(chunk)
        return packed


class PieceMeans:
    """Safe to share between threads."""

    def __init__(self, pieces: Pieces, averaging: Averaging) -> None:
        self._pieces, self._averaging, self._known = pieces, averaging, _Memo(pieces).__getitem__
        self._characters = slice(averaging.max_characters)
        self._bytes = slice(averaging.max_pieces and averaging.max_pieces * _ID_BYTES)

    def __call__(self, texts: Sequence[Text], *, unit: bool) -> Floats:
        """One vector per text; zeros without a known piece."""
        packed = list(map(self._pack, texts))
        joined, bounds = b"".join(packed), [0, *accumulate([len(text) // _ID_BYTES for text in packed])]
        rows = np.frombuffer(joined, np.int32)
        if _UNKNOWN in joined:
            kept = (rows >= 0).nonzero()[0]
            rows, bounds = rows[kept], kept.searchsorted(bounds).tolist()
        sums, counts = self._pieces.sums(rows, bounds)
        if unit:
            normalize(sums)
        else:
            finish_means(sums, counts, NONE)
        return sums

    def _pack(self, text: Text) -> bytes:
        text = (text if isinstance(text, str) else " ".join(as_keys(text, "texts")))[self._characters]
        if self._averaging.by_word:
            # The tokenizer has its own idea of other whitespace, so that is left to it.
            return b"".join(map(self._known, text.split(" ")))[self._bytes]
        return array("i", self._pieces.splitter.text_rows(text)).tobytes()[self._bytes]


def as_resolved(tokens: Tokens, vocabulary: Vocabulary) -> list[Text]:
    """Each document's keys and composed words, without the words that its lookup left unknown."""
    composed = (found.word if found.source == "subword" else "" for found in tokens.oov)
    words = [next(composed) if row < 0 else vocabulary[row] for row in tokens.rows.tolist()]
    return [" ".join(filter(None, words[start:stop])) for start, stop in pairwise(tokens.bounds)]
