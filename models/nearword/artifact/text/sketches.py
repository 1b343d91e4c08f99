"""Finding the words that are a slip or two from another, by a small sketch of each."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from nearword.artifact.text.strings import listed
from nearword.kernels.characters import screen_sketches, sketch_words

_ANY_LENGTH = np.empty(0, np.uint8)


def sketches(words: Sequence[str]) -> tuple[NDArray[np.uint32], NDArray[np.uint8]]:
    """Per word, a set of its characters in 32 bits, and its length. Bit 0 stands for ASCII punctuation."""
    letters, lengths = np.empty(len(words), np.uint32), np.empty(len(words), np.uint8)
    sketch_words(listed(words, "replace"), letters, lengths)
    return letters, lengths


def alike(
    word: str, edits: int, most: int, letters: NDArray[np.uint32], lengths: NDArray[np.uint8] = _ANY_LENGTH
) -> NDArray[np.int64]:
    """The places of sketches within one or two `edits` of `word`: the nearest first, and `most` at each distance."""
    found, counts = np.empty((edits + 1, most), np.int64), np.empty(edits + 1, np.int64)
    screen_sketches(word.encode(errors="replace"), letters, lengths, np.empty(2048, np.int32), found, counts)
    return np.concatenate([found[apart, :count] for apart, count in enumerate(counts.tolist())])


def within(word: str, edits: int, others: Sequence[str]) -> list[tuple[str, int, int]]:
    """Those of `others` that are so near, each with its distance and place. A swap of neighbours is one edit."""
    from rapidfuzz import distance, process

    return process.extract(word, others, scorer=distance.OSA.distance, score_cutoff=edits, limit=None)
