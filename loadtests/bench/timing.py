"""Timing the sides of a comparison in turns, so that a busy moment on the machine slows them all."""

from collections.abc import Callable, Sequence
from statistics import median


def medians(measures: Sequence[Callable[[], float]], rounds: int) -> list[float]:
    return list(map(median, zip(*([measure() for measure in measures] for _ in range(rounds)), strict=True)))
