"""The first pass over texts, which finds the words that need no tokenizer and hands back the rest."""

from collections.abc import Sequence
from functools import cache
from string import ascii_uppercase, digits
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nearword.artifact.artifact import Artifact
from nearword.artifact.text.spellings import fold, unaccented
from nearword.artifact.text.strings import LIST_END
from nearword.artifact.text.tokenizer import Tokenizer
from nearword.artifact.text.unicode import normalized
from nearword.kernels import plain_words as classes
from nearword.kernels.hashing import TOGETHER
from nearword.kernels.plain_words import GIVEN, Lexicon, Reading, read_words
from nearword.query.arguments import as_keys
from nearword.query.resolver import SOURCES, Lookup

#: Text for the model's tokenizer, or tokens that are neither split nor merged.
Text: TypeAlias = str | Sequence[str]

_GIVEN = bytes([GIVEN])
_PUNCTUATION = ".,;:!?\"'()[]{}*«»‘’“”–—…"
#: Letters from here on may combine with each other, or need the segmenter.
_PAST_SIMPLE_LETTERS = 0x800
_LAST_SPACE = 0x3000
_SOURCES = np.array([SOURCES.index(source) for source in ("vocabulary", "normalized", "unknown")], np.int32)


class PlainWords(NamedTuple):
    #: One for each word or unsettled run, with `UNKNOWN` or `UNSETTLED` in place of a row that was not found.
    records: NDArray[np.int32]
    bounds: NDArray[np.int64]
    #: With a space after each.
    unknown: bytes
    #: For `decoded`.
    unsettled: list[bytes]


class PlainReader:
    def __init__(self, artifact: Artifact, lookup: Lookup) -> None:
        tokenizer = artifact.tokenizer
        # A phrase needs to know the punctuation around each word, and a correction is worth remembering.
        settles = artifact.phrases is None and lookup != "spelling"
        self._lexicon = Lexicon(
            artifact.vocabulary.keys,
            *artifact.spellings.screen,
            _classes(tokenizer if settles else None),
            lowers=tokenizer.lowercase and not tokenizer.items,
            normalizes=lookup != "exact" and not tokenizer.items,
            sources=_SOURCES,
        )

    def read(self, texts: Sequence[Text]) -> PlainWords:
        data = LIST_END.join([*map(_encoded, texts), b""])
        # Room for the most that there could be. Only what is written to takes memory.
        most = len(data) // 2 + data.count(GIVEN)
        records, bounds = np.empty((most, 4), np.int32), np.empty(len(texts) + 1, np.int64)
        unknown, unsettled = np.empty(len(data), np.uint8), np.empty(2 * len(data), np.uint8)
        reading = Reading(records, bounds, unknown, unsettled, np.empty(3, np.int64))
        read_words(self._lexicon, data, data.lower(), np.empty((6, TOGETHER), np.int64), reading)
        count, unknown_bytes, unsettled_bytes = reading.filled.tolist()
        return PlainWords(
            records[:count],
            bounds,
            unknown[:unknown_bytes].tobytes() if unknown_bytes else b"",
            unsettled[: unsettled_bytes - 1].tobytes().split(LIST_END) if unsettled_bytes else [],
        )


def decoded(unsettled: bytes) -> tuple[str, bool]:
    """Its text, and whether it is a token from a list."""
    return unsettled.removeprefix(_GIVEN).decode("utf-8", "surrogatepass"), unsettled.startswith(_GIVEN)


def _encoded(text: Text) -> bytes:
    if isinstance(text, str):
        return text.encode("utf-8", "surrogatepass")
    return _GIVEN.join([b"", *[token.encode("utf-8", "surrogatepass") for token in as_keys(text, "texts")]])


@cache
def _classes(tokenizer: Tokenizer | None) -> NDArray[np.uint8]:
    """What each character is to `tokenizer`. Without one, every run is left unsettled."""
    table = np.full(_LAST_SPACE + 2, classes.OTHER, np.uint8)
    if tokenizer and tokenizer.items:
        table[:] = classes.BARE
    elif tokenizer:
        for letter in filter(str.isalpha, map(chr, range(_PAST_SIMPLE_LETTERS))):
            if letter == letter.lower() == normalized("NFC", letter):
                table[ord(letter)] = classes.BARE if unaccented(fold(letter, tokenizer)) == letter else classes.ACCENTED
        for characters, kind in (
            (digits, classes.BARE),
            (ascii_uppercase.replace("I", "") if tokenizer.dotted_i else ascii_uppercase, classes.CAPITAL),
            (_PUNCTUATION, classes.PUNCTUATION),
            ("-" if tokenizer.dotted_i else "-'", classes.JOINER),
        ):
            table[list(map(ord, characters))] = kind
    table[[point for point in range(_LAST_SPACE + 1) if chr(point).isspace()]] = classes.SPACE
    return table
