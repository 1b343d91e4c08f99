"""A list of pairs of words, as people type one."""

import csv
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from nearword.errors import InputError

_LONGEST_LINE = 1 << 14


def read_pairs(path: Path) -> Iterator[tuple[str, str]]:
    """One pair a line, parted by a tab, a comma, a semicolon or a space. `#` starts a comment."""
    for number, line in _lines(path):
        if line.strip(",;\t") and not line.startswith("#"):
            readings = (next(csv.reader([line], delimiter=mark, skipinitialspace=True)) for mark in "\t,;| ")
            words = ([cell.strip() for cell in cells if cell.strip()] for cells in readings)
            first, *rest = next((each for each in words if len(each) > 1), [line])
            if len(rest) != 1:
                raise InputError(f"{path}, line {number}: not two words. Write a pair as `men's, women's`.")
            yield first, rest[0]


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            for number, line in enumerate(iter(partial(file.readline, _LONGEST_LINE + 1), ""), 1):
                if len(line) > _LONGEST_LINE:
                    raise InputError(f"{path}, line {number}: too long for two words. Write one pair on each line.")
                yield number, line.strip()
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8. Save it as UTF-8.") from None
