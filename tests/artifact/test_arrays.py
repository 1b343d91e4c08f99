"""Keys and vectors come back as they were packed."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nearword.artifact.text.vocabulary import Vocabulary
from nearword.artifact.vectors import Vectors
from nearword.store.part import Part


@given(st.lists(st.text(), min_size=1, unique=True), st.text())
def test_a_vocabulary_is_a_list_and_its_index(keys, other):
    vocabulary = Vocabulary(Vocabulary.build(keys))
    assert list(vocabulary) == keys
    assert [vocabulary.row(key) for key in keys] == list(range(len(keys)))
    assert vocabulary.row(other) == (keys.index(other) if other in keys else None)


def test_every_finite_float16_widens_as_numpy_has_it():
    values = np.arange(2**16, dtype=np.uint16).view(np.float16)
    values = values[np.isfinite(values)][:, None]
    vectors = Vectors(Part({"values": values, "inverse_norms": np.ones(len(values), np.float32), "blank": None}))
    np.testing.assert_array_equal(vectors.stored(slice(None)), values.astype(np.float32))


@pytest.mark.parametrize(("dtype", "tolerance"), [("float32", 0), ("float16", 1e-3), ("int8", 1e-2)])
def test_narrow_storage_keeps_vectors_of_any_size(dtype, tolerance):
    table = np.float32([[3, -4, 0.5]]) * np.float32([[1], [1e-12], [1e25], [0]])
    vectors = Vectors(Vectors.build(table, dtype))
    assert (np.abs(vectors.stored(slice(None)) - table) <= tolerance * np.abs(table[:, 1:2])).all()
    np.testing.assert_allclose(np.linalg.norm(vectors.units(np.arange(4)), axis=1), [1, 1, 1, 0], atol=1e-6)


@given(st.sets(st.text("aé\0", max_size=4), min_size=1), st.lists(st.text("aé\0b", max_size=4), min_size=1))
def test_many_keys_at_once_get_the_rows_of_a_dict(keys, asked):
    rows = {key: row for row, key in enumerate(sorted(keys))}
    assert Vocabulary(Vocabulary.build(list(rows))).rows(asked * 64) == [rows.get(key) for key in asked] * 64
