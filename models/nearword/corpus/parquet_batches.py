"""A Parquet file's rows, unless they decode to far more than the file could honestly hold."""

from collections.abc import Iterator, Sequence
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from nearword.corpus.packing import HARMLESS_BYTES
from nearword.errors import InputError

#: What a damaged file raises.
DAMAGE = (pa.ArrowException, OSError, UnicodeError)

# Higher than an archive's, because an honest column of repeats takes no room at all.
_BOMB_RATIO = 1000
_BATCH_BYTES = 64 << 20


class ParquetBatches:
    def __init__(self, label: str, file: IO[bytes]) -> None:
        self._label, self._stream = label, file
        self._allowance = max(HARMLESS_BYTES, _BOMB_RATIO * file.seek(0, 2))
        self._file = self._open()
        self.schema = self._file.schema_arrow

    def read(self, columns: Sequence[str], rows: int) -> Iterator[Any]:
        """Arrow batches of at most `rows`."""
        metadata = self._file.metadata
        # By row group: asked about a damaged column's metadata, pyarrow aborts the process.
        groups = map(metadata.row_group, range(metadata.num_row_groups))
        self._check(sum(max(group.total_byte_size, 4 * group.num_rows) for group in groups))

        leaves = map(self._file.schema.column, range(metadata.num_columns))
        texts = [leaf.path for leaf in leaves if leaf.physical_type == "BYTE_ARRAY" and leaf.path in columns]
        rows = max(min(rows, _BATCH_BYTES // max(self._longest_repeat(texts), 1)), 1)
        decoded = 0
        for batch in self._file.iter_batches(rows, columns=columns, use_threads=False):
            self._check(decoded := decoded + batch.nbytes)
            yield batch

    def _longest_repeat(self, columns: list[str]) -> int:
        """A string is stored once, however many rows of a batch it fills. A row group's first row brings them all."""
        file, longest = self._open(read_dictionary=columns, metadata=self._file.metadata), 0
        for group in range(file.num_row_groups if columns else 0):
            for array in next(file.iter_batches(1, [group], columns, use_threads=False), ()):
                if pa.types.is_dictionary(array.type):
                    longest = max(longest, pc.max(pc.binary_length(array.dictionary)).as_py() or 0)
        return longest

    def _open(self, **options: Any) -> Any:
        # Unbuffered, a whole row group is read at once, and that can be the whole file.
        return pq.ParquetFile(self._stream, buffer_size=1 << 20, pre_buffer=False, **options)

    def _check(self, size: int) -> None:
        if size > self._allowance:
            raise InputError(
                f"{self._label}: decodes to over {_BOMB_RATIO:,} times its size, like a compression bomb. "
                "If you trust it, export it as CSV."
            )
