import io

import pyarrow as pa
import pyarrow.parquet as pq
import pytest


@pytest.fixture
def saved(tmp_path):
    """Saves text, bytes, or a dict of columns as Parquet."""

    def save(name, content, pack=bytes):
        if isinstance(content, dict):
            pq.write_table(pa.table(content), buffer := io.BytesIO())
            content = buffer.getvalue()
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pack(content.encode() if isinstance(content, str) else content))
        return path

    return save
