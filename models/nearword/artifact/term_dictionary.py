"""A collection's words in alphabetical order, for finding those that start with a text or are spelled like it."""

from bisect import bisect_left
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nearword.arrays import Integers
from nearword.artifact.text.sketches import alike, sketches, within
from nearword.artifact.text.strings import Strings

_MOST_CANDIDATES = 1000


class TermDictionary:
    """Words are in their plainest form. A word's number is its place in the order."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self.words, self._written = Strings(arrays, "words"), Strings(arrays, "written")
        #: Each word's term.
        self.terms: Integers = arrays["word_terms"]
        self._by_length, self._length_starts = arrays["by_length"], arrays["length_starts"].tolist()
        self._letters = arrays["letters"]

    @staticmethod
    def pack(terms: Mapping[str, int], written: Mapping[str, str]) -> dict[str, NDArray[Any]]:
        """`written` has the words that documents spell otherwise, as with accents."""
        words = sorted(terms)
        letters, lengths = sketches(words)
        by_length = np.argsort(lengths, kind="stable").astype(np.int32)
        return {
            **Strings.pack(words, "words"),
            **Strings.pack((written.get(word, "") for word in words), "written"),
            "word_terms": np.fromiter(map(terms.__getitem__, words), np.int32),
            "by_length": by_length,
            "length_starts": lengths[by_length].searchsorted(np.arange(257)),
            "letters": letters[by_length],
        }

    def written(self, number: int) -> str:
        return self._written[number] or self.words[number]

    def all_written(self) -> dict[str, str]:
        """What `pack` was given as `written`."""
        numbers = np.flatnonzero(np.diff(self._written.offsets)).tolist()
        return dict(zip(self.words.take(numbers), self._written.take(numbers), strict=True))

    def starting(self, prefix: str) -> slice:
        first = bisect_left(self.words, prefix)
        return slice(first, bisect_left(self.words, prefix + "\U0010ffff", first))

    def near(self, word: str, edits: int) -> list[int]:
        """The words within `edits` of a short `word`."""
        first, end = self._length_starts[max(len(word) - edits, 0)], self._length_starts[len(word) + edits + 1]
        places = alike(word, edits, _MOST_CANDIDATES, self._letters[first:end])[:_MOST_CANDIDATES]
        numbers = self._by_length[first:].take(places)
        return [numbers.item(at) for _, _, at in within(word, edits, self.words.take(numbers))]
