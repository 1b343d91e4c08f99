"""Keeping a process no larger than what it holds."""

import ctypes
import gc
import sys

_LIBC = ctypes.CDLL(None) if sys.platform == "linux" else None
_M_ARENA_MAX = -8


def settle() -> None:
    """Call once the models are open, and before any thread starts."""
    gc.freeze()
    gc.set_threshold(20_000)
    if _LIBC and hasattr(_LIBC, "mallopt"):
        # With an arena for each thread, each would keep the room of the last index that it read.
        _LIBC.mallopt(_M_ARENA_MAX, 1)


def give_back() -> None:
    """Return freed memory to the system. The allocator keeps whatever lies between the blocks still in use."""
    gc.collect()  # the tracebacks of failed requests can be cycles that hold their model
    if _LIBC and hasattr(_LIBC, "malloc_trim"):
        _LIBC.malloc_trim(0)
