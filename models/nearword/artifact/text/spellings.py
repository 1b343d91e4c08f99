"""Finding the key that a caller meant: in another case or Unicode form, without its accents, or misspelled."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice

import numpy as np

from nearword.arrays import Mask
from nearword.artifact.text.sketches import alike, sketches, within
from nearword.artifact.text.strings import DECODED_END, HashTable, encode
from nearword.artifact.text.tokenizer import Tokenizer
from nearword.artifact.text.unicode import normalized
from nearword.artifact.text.vocabulary import Vocabulary
from nearword.artifact.vectors import blocks
from nearword.store.part import Part

JOINER = "_"

_SAME = str.maketrans({" ": JOINER, "’": "'", "‐": "-", "\u00ad": None})
# Accents, and the optional vowel points of Hebrew and Arabic. Indic and Thai marks are letters, so they stay.
_ACCENTS = (*range(0x300, 0x370), *range(0x5B0, 0x5BE), *range(0x64B, 0x653))
_PLAIN = str.maketrans("ıøłđ", "iold") | dict.fromkeys(_ACCENTS)
_MOST_CANDIDATES = 2000


def fold(word: str, tokenizer: Tokenizer) -> str:
    """Equal for words that differ only in Unicode form, case, or a space for the phrase joiner."""
    if word.isascii() and not tokenizer.dotted_i:
        return word.lower().replace(" ", JOINER)
    return tokenizer.lower(normalized("NFKC", word)).casefold().translate(_SAME)


def unaccented(folded: str) -> str:
    if folded.isascii():
        return folded
    return normalized("NFC", normalized("NFD", folded).translate(_PLAIN))


class Spellings:
    """Keys by their plainest form, and a sketch of each one's letters. Plain keys are found in the vocabulary."""

    def __init__(self, part: Part, vocabulary: Vocabulary, tokenizer: Tokenizer) -> None:
        self._table = HashTable(part.arrays)
        self._letters = part.arrays["letters"]
        self._lengths = part.arrays["lengths"]
        self._vocabulary = vocabulary
        self._tokenizer = tokenizer
        #: What tells a kernel that no key is another spelling of a word.
        self.screen = self._table.buckets, self._letters, self._lengths

    @staticmethod
    def build(keys: Sequence[str], tokenizer: Tokenizer) -> Part:
        letters, lengths = np.empty(len(keys), np.uint32), np.empty(len(keys), np.uint8)
        others: dict[int, str] = {}
        for block in blocks(len(keys), 65_536):
            plain = [unaccented(fold(key, tokenizer)) for key in keys[block]]
            others |= {row: form for row, form in enumerate(plain, block.start) if form != keys[row]}
            letters[block], lengths[block] = sketches(plain)
        table = HashTable.pack(list(others.values()), np.fromiter(others, np.int64))
        return Part(table | {"letters": letters, "lengths": lengths})

    def plain(self, word: str) -> str:
        return unaccented(fold(word, self._tokenizer))

    def row(self, word: str, *, known_missing: bool = False) -> int | None:
        """The most frequent key that folds as `word` does, else the most frequent that also differs in accents."""
        folded = fold(word, self._tokenizer)
        plain = unaccented(folded)
        own = None if known_missing and plain == word else self._vocabulary.row(plain)
        if others := self._table.candidates(encode(plain)):
            others = [row for row in others if self._lengths[row] == min(len(plain), 255)]
        if not others:
            return own
        rows = others if own is None else sorted([own, *others])
        forms = [(row, fold(self._vocabulary[row], self._tokenizer)) for row in rows]
        matches = [row for row, form in forms if form == folded]
        return next(iter(matches or [row for row, form in forms if unaccented(form) == plain]), None)

    def misspelled(self, word: str) -> list[tuple[int, int, str]]:
        """(edits, row, plainest form), in order, for keys within two edits of `word`, or one if it is short."""
        plain = self.plain(word)
        edits = 1 if len(plain) < 5 else 2
        rows = alike(plain, edits, _MOST_CANDIDATES, self._letters, self._lengths)
        keys = self._vocabulary.take(rows)
        places = self._respelled.take(rows).nonzero()[0].tolist()
        # Folding them as one string spares the calls for each.
        forms = self.plain(DECODED_END.join([keys[at] for at in places])).split(DECODED_END)
        for at, form in zip(places, forms, strict=False):
            keys[at] = form
        return sorted((distance, rows.item(at), key) for key, distance, at in within(plain, edits, keys))

    @cached_property
    def _respelled(self) -> Mask:
        """Which keys are not in their plainest form."""
        mask = np.zeros(len(self._vocabulary), np.bool_)
        mask[self._table.buckets.rows] = True
        return mask

    def decorated(self, word: str) -> Iterator[int]:
        """Keys that hold `word` as a whole piece, as `/c/en/otter`, `ENTITY/Otter_Bay` and `otter_NOUN` do."""
        (letters,), (length,) = sketches([self.plain(word)])
        rows = np.flatnonzero((self._letters & letters == letters) & (self._lengths > length))
        piece = re.compile(rf"(?<![^\W_]){re.escape(self.plain(word))}(?![^\W_])")
        marked = rows[self._letters[rows] & 1 == 1]
        return (row for row in islice(marked.data, 10 * _MOST_CANDIDATES) if self._holds(row, piece))

    def _holds(self, row: int, piece: re.Pattern[str]) -> bool:
        return piece.search(self.plain(self._vocabulary[row])) is not None
