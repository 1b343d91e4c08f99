"""Results on stdout, as aligned text or as JSON."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Keys come from users' files, and must not be able to steer a terminal."""
    return _CONTROLS.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def aligned(rows: Iterable[Sequence[object]], numeric: Sequence[bool] = ()) -> Iterator[str]:
    """A line for each row. The `numeric` columns are set flush right."""
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        columns = zip_longest(row, widths, numeric)
        yield "  ".join(cell.rjust(width) if right else cell.ljust(width) for cell, width, right in columns).rstrip()


def print_table(rows: Iterable[Sequence[object]]) -> None:
    for line in aligned(rows):
        print(line)


def print_json(value: object) -> None:
    import orjson

    print(orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_INDENT_2).decode())


def size(count: float) -> str:
    return f"{count / 1e9:,.2f} GB" if count >= 1e9 else f"{count / 1e6:,.1f} MB"
