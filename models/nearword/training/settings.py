"""The options of `nearword train`. The command line imports this to show its help, so it stays light."""

import math
from dataclasses import dataclass
from typing import Literal, NoReturn, TypeAlias, get_args

from nearword.errors import InvalidRequestError

Method: TypeAlias = Literal["fasttext", "word2vec"]

# The upper bounds catch slips of the keyboard before they become an overflow or exhaust memory.
_WHOLE_RANGES = {
    "dim": (1, 10_000),
    "window": (1, 10_000),
    "min_count": (1, math.inf),
    "epochs": (1, 100_000),
    "seed": (0, 2**32 - 1),
    "workers": (1, 1024),
    "negative": (0, 1000),
    "min_n": (1, 32),
    "max_n": (1, 32),
    "buckets": (1, 100_000_000),
}
SUBWORD_OPTIONS = ("min_n", "max_n", "buckets")


@dataclass(frozen=True, kw_only=True)
class TrainSettings:
    """How to train. What is left as None is chosen to suit the corpus and the machine."""

    method: Method = "fasttext"
    """fasttext also gives vectors to unseen words; word2vec is faster and smaller."""
    dim: int = 100
    """Numbers in each vector."""
    window: int = 10
    """The furthest that a context word can be, on either side."""
    min_count: int | None = None
    """Leave out words seen fewer times. Default: 1 to 10, rising with the corpus's size."""
    epochs: int | None = None
    """Passes over the corpus. Default: 100 to 5, falling with the corpus's size."""
    alpha: float = 0.05
    """The learning rate at the start. It falls to nearly zero."""
    seed: int = 1
    """Seeds every random choice. A run repeats exactly only with one worker."""
    workers: int | None = None
    """Training threads. Default: the usable cores."""
    cbow: bool = False
    """Predict a word from its context instead of skip-gram: faster, but weaker on rare words."""
    hs: bool = False
    """Use hierarchical softmax instead of negative sampling."""
    negative: int | None = None
    """Noise words drawn for each example. Default: 5, or 0 with --hs."""
    ns_exponent: float = 0.75
    """Noise words are drawn by their count to this power."""
    sample: float | None = None
    """Thin out words above this share of the corpus; 0 keeps all. Default: 0.0001, more for a small corpus."""
    min_n: int = 3
    """The shortest character n-gram (fasttext)."""
    max_n: int = 6
    """The longest character n-gram (fasttext)."""
    buckets: int | None = None
    """Rows in the n-gram table (fasttext). Default: 4 for each word, from 1,000 to 2,000,000."""
    keep_case: bool = False
    """Keep Apple and apple apart instead of lower-casing the text."""

    def __post_init__(self) -> None:
        self._check_ranges()
        self._check_combinations()

    def _check_ranges(self) -> None:
        if self.method not in get_args(Method):
            self._refuse("method", f"use {' or '.join(get_args(Method))}")
        for name, (least, most) in _WHOLE_RANGES.items():
            value = getattr(self, name)
            if value is not None and not (isinstance(value, int) and least <= value <= most):
                self._refuse(name, f"use a whole number from {least} " + ("up" if most == math.inf else f"to {most:,}"))
        if not 0 < self.alpha <= 1:
            self._refuse("alpha", "use a rate above 0 and at most 1, such as 0.05")
        if not -2 <= self.ns_exponent <= 2:
            self._refuse("ns_exponent", "use a power from -2 to 2, such as 0.75")
        # gensim would read 1 or more as a count.
        if self.sample is not None and not 0 <= self.sample < 1:
            self._refuse("sample", "use a share from 0 to below 1, such as 0.0001")

    def _check_combinations(self) -> None:
        if self.negative == 0 and not self.hs:
            self._refuse("negative", "nothing would be learned, so raise it or add --hs")
        for name in SUBWORD_OPTIONS:
            if self.method != "fasttext" and getattr(self, name) != getattr(TrainSettings, name):
                self._refuse(name, f"{self.method} has no n-grams, so drop it or use --method fasttext")
        if self.min_n > self.max_n:
            self._refuse("min_n", f"it is above --max-n {self.max_n}, so lower it or raise that")

    def _refuse(self, name: str, remedy: str) -> NoReturn:
        raise InvalidRequestError(f"--{name.replace('_', '-')} cannot be {getattr(self, name)}: {remedy}", param=name)
