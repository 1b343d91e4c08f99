"""Telling whether a file is in frequency order."""

import random

import pytest

from nearword.builder.statistics import in_frequency_order


@pytest.mark.parametrize(
    ("arrange", "expected"),
    [(list, True), (sorted, False), (lambda keys: random.Random(0).sample(keys, len(keys)), False)],
)
def test_real_keys_show_their_order(demo, arrange, expected):
    assert in_frequency_order(arrange(demo.words())) is expected


def test_an_unordered_file_gets_a_notice_and_even_weights(demo, make_model, caplog):
    model = make_model(sorted(demo.words(500)))
    assert "not in frequency order" in caplog.text
    idf, mean = (model.document_vectors(["a water of"], method=method).array for method in ("idf", "mean"))
    assert idf == pytest.approx(mean, abs=1e-6)
