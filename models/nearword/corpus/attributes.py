"""A table of facts about words or items, for filtering."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from nearword.corpus.contents import contents
from nearword.corpus.files import Member, check_encoding, find_files, read_file
from nearword.corpus.table import Table

_KEY_COLUMNS = ("word", "key", "item", "item_id", "token", "term", "id", "product_id", "sku")


def read_attributes(
    path: Path, *, encoding: str = "utf-8", id_field: str | None = None
) -> Iterator[tuple[str, Mapping[str, Any]]]:
    """Each row's key, as written, and its other columns that have a value, as JSON values.

    The key is in `id_field`, or else in a column with a name such as `word` or `id`, or else in the first.
    """
    check_encoding(encoding)

    def reader(member: Member) -> Iterator[tuple[str, Mapping[str, Any]]]:
        with contents(member, encoding, [id_field] if id_field else _KEY_COLUMNS, tabular=True) as table:
            if isinstance(table, Table):
                yield from _rows(table, id_field)

    for file in find_files(Path(path)):
        yield from read_file(file, reader)


def _rows(table: Table, id_field: str | None) -> Iterator[tuple[str, Mapping[str, Any]]]:
    column = table.require(id_field, "--id-field") if id_field else table.find(*_KEY_COLUMNS) or table.columns[0]
    for places, (values,), fields in table.batches([column], None):
        for key, attributes, place in zip(table.keys(column, values, places), fields, places, strict=True):
            if key:
                yield key, attributes
            elif attributes:
                raise table.error(f"no key in the column {column!r}: fill it in, or remove the row", place)
