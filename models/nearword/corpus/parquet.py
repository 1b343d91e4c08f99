"""Parquet, of which only the columns asked for are read."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from typing import IO, Any

import orjson
import pyarrow as pa

from nearword.corpus.parquet_batches import DAMAGE, ParquetBatches
from nearword.corpus.table import BATCH_ROWS, Batch, Table, records


class Parquet(Table):
    unit = "row"

    def __init__(self, label: str, file: IO[bytes]) -> None:
        super().__init__(label)
        with self._reporting():
            self._file = ParquetBatches(label, file)
            self.columns = [name for name in self._file.schema.names if not name.startswith("__index_level_")]

    def batches(self, verbatim: Sequence[str], fields: Sequence[str] | None = ()) -> Iterator[Batch]:
        sources = self.field_columns(verbatim, fields)
        names, start = list(dict.fromkeys([*verbatim, *sources.values()])), 1
        with self._reporting():
            for batch in self._file.read(names, BATCH_ROWS):
                values = {name: self._json_values(name, batch[name]) for name in names}
                found = records({name: values[column] for name, column in sources.items()}, len(batch))
                yield Batch(range(start, start + len(batch)), [values[name] for name in verbatim], found)
                start += len(batch)

    def _json_values(self, name: str, array: Any) -> list[Any]:
        kind = array.type
        if pa.types.is_timestamp(kind):  # Python's times stop at microseconds.
            array = array.cast(pa.timestamp("us", kind.tz), safe=False)
        elif pa.types.is_float32(kind):  # Widened directly, 19.99 would be 19.989999771118164 and match no filter.
            array = array.cast(pa.string()).cast(pa.float64())
        try:
            values: list[Any] = array.to_pylist()
            if pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_integer(kind):
                return values
            return list(orjson.loads(orjson.dumps(values, default=_plain)))
        except (TypeError, ValueError, OverflowError):
            raise self.error(
                f"the column {name!r} ({kind}) is not UTF-8 text, numbers or dates. Leave it out."
            ) from None

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except DAMAGE as error:
            cause = " ".join(str(error).split())
            raise self.error(f"not a whole Parquet file ({cause}). Copy or export it again.") from error


def _plain(value: object) -> object:
    if isinstance(value, Decimal):
        return int(value) if value == int(value) and abs(value) < 2**63 else float(value)
    if isinstance(value, bytes):
        return value.decode()
    raise TypeError
