"""Compiled kernels refuse what would make them read the wrong memory."""

import numpy as np
import pytest

from nearword.artifact.text.vocabulary import Vocabulary
from nearword.artifact.vectors import Vectors
from nearword.kernels import machine_code
from nearword.kernels.hashing import find_key
from nearword.kernels.machine_code import FOLDER, file_name
from nearword.kernels.rows import normalize

SQUARE = np.ones((4, 4), np.float32)


def test_the_installed_package_holds_its_machine_code():
    assert (FOLDER / file_name()).exists()


@pytest.mark.parametrize(
    "arguments",
    [
        (),
        (SQUARE, SQUARE),
        (None,),
        ([[1.0]],),
        (SQUARE[0],),
        (SQUARE[:, ::2],),
        (SQUARE.astype(np.int32),),
        (SQUARE @ np.eye(4),),
    ],
)
def test_an_array_of_another_type_or_layout_is_refused(arguments):
    with pytest.raises(TypeError, match="normalize"):
        normalize(*arguments)


def test_a_tuple_or_bytes_of_another_kind_are_refused():
    keys = Vocabulary(Vocabulary.build(["a"])).keys
    for arguments in (keys, "a"), (keys[:2], b"a"), (list(keys), b"a"):
        with pytest.raises(TypeError):
            find_key(*arguments)


def test_a_row_past_the_end_raises():
    vectors = Vectors(Vectors.build(SQUARE))
    with pytest.raises(IndexError):
        vectors.stored(np.array([4]))
    with pytest.raises(IndexError):
        vectors.sums(np.array([0, 2**40]), [0, 2])


def test_a_damaged_hash_table_raises():
    part = Vocabulary.build(["a", "b"])
    part.arrays["bucket_rows"][:] = 2**30
    with pytest.raises(IndexError):
        Vocabulary(part).find(["a"])


@pytest.mark.parametrize("dtype", ["float32", "float16", "int8"])
@pytest.mark.parametrize("dim", [1, 15, 16, 17, 32, 50, 301])
def test_rows_are_read_and_added_up_as_numpy_does(dtype, dim):
    random = np.random.default_rng(dim)
    part = Vectors.build((random.normal(size=(99, dim)) * 10 ** random.uniform(-6, 6, (99, 1))).astype("f"), dtype)
    table = part.arrays["values"].astype(np.float32) * part.arrays.get("scales", np.ones(99, "f"))[:, None]
    vectors, rows, weights = Vectors(part), random.integers(99, size=500), random.random(99, np.float32)
    assert vectors.stored(rows).tobytes() == table[rows].tobytes()

    units = table / np.linalg.norm(table.astype(float), axis=1, keepdims=True)
    sums, totals = vectors.sums(np.append(rows, -1), [0, 0, 3, 501], weights, of_units=True)
    spans = rows[:0], rows[:3], rows[3:]
    np.testing.assert_allclose(sums, [weights[span] @ units[span] for span in spans], atol=1e-4)
    np.testing.assert_allclose(totals, [weights[span].sum() for span in spans], rtol=1e-5)
    cosines = vectors.cosines_by_query(vectors.units(rows[:1]), rows[None])[0]
    np.testing.assert_allclose(cosines, units[rows] @ units[rows[0]], atol=1e-6)


@pytest.mark.parametrize("writable", [True, False])
def test_another_processor_compiles_once_or_at_each_launch_without_a_cache(tmp_path, monkeypatch, caplog, writable):
    (tmp_path / "file").touch()
    monkeypatch.setenv("NEARWORD_CACHE", str(tmp_path / ("cache" if writable else "file")))
    monkeypatch.setattr(machine_code, "file_name", lambda: "other.o")
    monkeypatch.setattr(machine_code, "compiled", iter([b"first", b"second"]).__next__)

    assert machine_code._object_code() == b"first"
    assert machine_code._object_code() == (b"first" if writable else b"second")
    assert "another processor" in caplog.text
