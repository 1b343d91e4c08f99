import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nearword.artifact.text.strings import Strings


@pytest.mark.parametrize("offsets", [np.uint32, np.uint64])
@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.text(), min_size=1), st.lists(st.integers(0, 1000)))
def test_strings_come_back_as_they_were_packed(offsets, strings, picks):
    arrays, rows = Strings.pack(strings, "own"), [pick % len(strings) for pick in picks]
    arrays["own_offsets"] = arrays["own_offsets"].astype(offsets)

    assert Strings(arrays, "own").take(rows) == [strings[row] for row in rows]
