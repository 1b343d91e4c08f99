"""Remembering what a method gave for a word, since queries share most of their words."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar

Owner = TypeVar("Owner")
Result = TypeVar("Result")

_MOST_WORDS, _LONGEST_WORD = 20_000, 64


def remembered(method: Callable[[Owner, str], Result]) -> Callable[[Owner, str], Result]:
    """Unlike `lru_cache`, this does not keep the instance alive, and with it the files that a model has mapped."""
    name = f"_{method.__name__}_by_word"

    @wraps(method)
    def recall(self: Owner, word: str) -> Result:
        try:
            known: Result = self.__dict__[name][word]
        except KeyError:
            known, memo = method(self, word), self.__dict__.setdefault(name, {})
            if len(memo) >= _MOST_WORDS:
                memo.clear()
            if len(word) <= _LONGEST_WORD:
                memo[word] = known
        return known

    return recall
