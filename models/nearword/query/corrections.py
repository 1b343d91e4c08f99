"""Ranking the keys that a word may be a misspelling of, as a noisy channel does: by their frequency and the slip's."""

from math import log

from nearword.artifact.artifact import Artifact

_MOST_WEIGHED = 60
# In nats, like a key's log frequency. People leave letters out and swap them more often than they add any.
_EDIT, _ADDED_LETTER, _FIRST_LETTER = 3, 3, 2


def corrections(artifact: Artifact, word: str) -> list[tuple[int, int]]:
    """(edits, row) of keys, the likeliest first. Large vocabularies hold misspellings too, so nearest is not best."""
    spellings = artifact.spellings
    typed = spellings.plain(word)

    def surprise(candidate: tuple[int, int, str]) -> float:
        edits, row, key = candidate
        added = typed
        for letter in key:
            added = added.replace(letter, "", 1)
        return _EDIT * edits + _ADDED_LETTER * len(added) + _FIRST_LETTER * (key[:1] != typed[:1]) + log(row + 100)

    return [(edits, row) for edits, row, _ in sorted(spellings.misspelled(word)[:_MOST_WEIGHED], key=surprise)]


def is_correctable(word: str) -> bool:
    """A code or a number one edit from a key is another one, and so is most of what has two letters."""
    return sum(map(str.isalpha, word)) > 2 and not any(map(str.isdigit, word))
