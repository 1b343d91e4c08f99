"""Values for the options that the user left open, to suit the corpus and the machine."""

import math
import os
from bisect import bisect_right
from dataclasses import replace
from pathlib import Path

from nearword.training.settings import TrainSettings

_CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")
# Vectors settle after about this many tokens, however many passes that takes.
_TOKENS_TO_SEE = 30_000_000


def default_min_count(tokens: int) -> int:
    """A small corpus cannot spare its rare words; in a huge one they are mostly misspellings."""
    return (1, 2, 3, 5, 10)[bisect_right((10_000, 100_000, 1_000_000, 100_000_000), tokens)]


def complete(settings: TrainSettings, *, tokens: int, words: int) -> TrainSettings:
    """`settings` with every option that its method uses decided, for `words` distinct words that are kept."""
    # A fixed share would throw most of a small corpus away. This one spares any word seen under 100 times.
    sample = float(f"{min(max(100 / tokens, 1e-4), 0.1):.1g}")
    buckets = min(max(4 * words, 1000), 2_000_000) if settings.method == "fasttext" else None
    return replace(
        settings,
        min_count=settings.min_count or default_min_count(tokens),
        epochs=settings.epochs or min(max(round(_TOKENS_TO_SEE / tokens), 5), 100),
        workers=settings.workers or usable_cores(),
        negative=(0 if settings.hs else 5) if settings.negative is None else settings.negative,
        sample=sample if settings.sample is None else settings.sample,
        buckets=settings.buckets or buckets,
    )


def usable_cores(quota_file: Path = _CPU_QUOTA) -> int:
    """The cores that this process may run on, or its container's quota if that is less."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    try:
        quota, period = map(int, quota_file.read_text().split())
    except (OSError, ValueError):  # No cgroup, or a quota of "max".
        return cores
    return min(cores, math.ceil(quota / period))
