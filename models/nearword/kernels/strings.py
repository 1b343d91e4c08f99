"""Copying strings out of a table of them."""

from typing import NamedTuple

import numpy as np

from nearword.kernels.hashing import END
from nearword.kernels.instructions import prefetch
from nearword.kernels.machine_code import kernel
from nearword.kernels.operands import Bytes, Int64s, UInt32s


class Packed(NamedTuple):
    """Strings end to end. The offsets are `wide` if there are more than 4 GB, and the other array is empty."""

    data: Bytes
    narrow: UInt32s
    wide: Int64s


@kernel()
def measure_strings(strings: Packed, rows: Int64s) -> int:
    """The room that `list_strings` needs. Their bytes are on their way from memory meanwhile."""
    size = len(rows)
    for row in rows:
        string = _string(strings, row)
        prefetch(string.ctypes.data)
        size += len(string)
    return size


@kernel()
def list_strings(strings: Packed, rows: Int64s, listed: Bytes) -> int:
    """Each with `END` after it."""
    size = 0
    for row in rows:
        string, copy = _string(strings, row), listed[size:]
        for at in range(min(len(string), len(copy))):
            copy[at] = string[at]
        copy[len(string)] = END
        size += len(string) + 1
    return 0


def _string(strings: Packed, row: int) -> Bytes:
    if len(strings.wide):
        return strings.data[strings.wide[row] : strings.wide[row + 1]]
    return strings.data[np.int64(strings.narrow[row]) : np.int64(strings.narrow[row + 1])]
