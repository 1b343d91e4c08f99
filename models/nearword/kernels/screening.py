"""Finding the few values above a floor, with one branch for each `LANES` of them."""

from typing import Any

from numpy.typing import NDArray

from nearword.kernels.instructions import LANES, compare_lanes, trailing_zeros


def above(values: NDArray[Any], start: int, floor: Any) -> Any:
    """A bit for each of the `LANES` values from `start` on that is above `floor`."""
    rest, bits = values[start:], 0
    if len(rest) >= LANES:
        return compare_lanes(rest, floor)
    for at in range(len(rest)):
        bits |= int(rest[at] > floor) << at
    return bits


def first_of(bits: int, start: int) -> tuple[int, int]:
    """The place of the first such value, and the bits of the others."""
    return start + trailing_zeros(bits), bits & bits - 1
