"""What the processor can do at once and Python cannot say. The compiler supplies the bodies."""

from typing import Any

from numpy.typing import NDArray

LANES, SUMMED_LANES = 32, 16


def prefetch(address: int) -> None:
    """Ask for memory that will soon be read. Any address is harmless."""


def trailing_zeros(bits: int) -> Any:
    """The place of the lowest bit that is set."""


def compare_lanes(values: NDArray[Any], floor: Any) -> Any:
    """A bit for each of the first `LANES` values that is above `floor`. Nothing checks that there are so many."""


def dot_lanes(values: NDArray[Any], query: NDArray[Any], count: int) -> Any:
    """The float32 dot product of the first `count`, which is `SUMMED_LANES` at least. Nothing checks that either."""
