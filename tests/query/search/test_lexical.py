import numpy as np
import pytest

from nearword.query.scan.best_rows import top
from nearword.query.search.lexical import PostingList, TermQuery, held

SIZE = 40_000


def random_lists(random):
    """From one document to nearly all, with few distinct weights so that scores tie."""
    lists = []
    for length in random.choice([1, 31, 33, 200, 3000, 9000, 39_000], random.integers(1, 6)):
        rows = np.sort(random.choice(SIZE, length, replace=False)).astype(np.int32)
        weights = (random.integers(1, 9, length) * np.log1p(SIZE / length) / 8).astype(np.float32)
        boost = float(random.choice([1, 0.3]))
        lists.append(PostingList(rows, weights, boost * float(weights.max()), boost))
    return lists


def plain_scores(lists):
    totals = np.zeros(SIZE, np.float32)
    for rows, weights, _, boost in sorted(lists, key=lambda each: -each.peak):
        totals[rows] += boost * weights
    return totals


@pytest.mark.parametrize("seed", range(60))
def test_the_best_documents_are_those_of_a_plain_sum(seed):
    random = np.random.default_rng(seed)
    lists, k = random_lists(random), int(random.choice([1, 10, 64, 5000]))
    mask = random.random(SIZE) < random.choice([0.01, 0.5]) if seed % 2 else None
    totals = plain_scores(lists)
    skip = {int(totals.argmax())} if seed % 3 == 0 else set()
    matching = [row for row in np.flatnonzero(totals * (1 if mask is None else mask)).tolist() if row not in skip]
    expected = sorted(matching, key=lambda row: -totals[row])[:k]

    rows, scores = TermQuery(lists).best(k, SIZE, skip, mask)

    assert rows.tolist() == expected
    assert scores.tolist() == totals[expected].tolist()


@pytest.mark.parametrize("seed", range(20))
def test_looking_documents_up_agrees_with_reading_every_list(seed):
    random = np.random.default_rng(seed)
    lists = random_lists(random)
    rows = np.unique([0, SIZE - 1, *random.integers(SIZE, size=random.choice([5, 500, SIZE]))]).astype(np.int32)
    totals = plain_scores(lists)

    assert TermQuery(lists).all_scores(SIZE).tolist() == totals.tolist()
    assert TermQuery(lists).scores(rows).tolist() == totals[rows].tolist()
    assert held(lists, rows).tolist() == (totals[rows] > 0).tolist()


def test_ties_go_to_the_earlier_row_whatever_the_sign_of_zero():
    rows, scores = top(np.arange(5), np.array([-1, -0.0, 0.0, 2, -0.0], np.float32), 4)
    assert (rows.tolist(), scores.tolist()) == ([3, 1, 2, 4], [2, 0, 0, 0])
    assert top(np.arange(0), np.empty(0, np.float32), 3)[0].tolist() == []
