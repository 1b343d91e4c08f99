"""Full scans and the index's candidates, against a naive ranking."""

import weakref

import numpy as np
import pytest

from nearword.artifact.index import SearchParameters
from nearword.artifact.space import Space
from nearword.artifact.vectors import Vectors, unit
from nearword.builder.index.indexing import build_index
from nearword.query.scan.scans import Query, Scan, Subset, execute


@pytest.mark.parametrize("dtype", ["float32", "int8"])
@pytest.mark.parametrize("queries", [1, 40])
@pytest.mark.parametrize("depth", [1, 70, 9000])
@pytest.mark.parametrize("allowed", [np.arange(8000), np.arange(1, 8000, 3), np.arange(0)])
def test_a_full_scan_ranks_by_score_and_then_by_row(dtype, queries, depth, allowed):
    random = np.random.default_rng(0)
    table = random.normal(size=(500, 32)).astype(np.float32)[random.integers(500, size=8000)]
    table[[4, 7999]] = 0
    space = Space({"vectors": Vectors.build(table, dtype)})
    subset = Subset(allowed, 8000) if len(allowed) < 8000 else None
    directions = unit(random.normal(size=(queries, 32)).astype(np.float32))
    rows = allowed[table[allowed].any(axis=1)]
    found = execute([Scan(space, Query("word", direction), depth, None, subset) for direction in directions])
    for direction, hits in zip(directions[:3], found, strict=False):
        scores = space.vectors.cosines_by_query(direction[None], rows[None])[0]
        best = np.lexsort((rows, -scores))[:depth]
        assert (hits.rows, hits.scores) == (rows[best].tolist(), scores[best].tolist())
    # A filter that is used again is scanned from its own copy of the vectors.
    assert execute([Scan(space, Query("word", direction), depth, None, subset) for direction in directions]) == found


def test_a_filter_and_its_copy_of_the_vectors_are_freed_without_the_collector():
    subset = Subset(np.arange(5), 10)
    alive = weakref.ref(subset)
    del subset
    assert alive() is None


@pytest.mark.parametrize(("dim", "distinct"), [(1, 4100), (3, 1), (40, 4100)])
def test_the_index_gives_each_row_once_and_scores_it_alike_in_any_batch(dim, distinct):
    random = np.random.default_rng(1)
    vectors = Vectors.build(np.resize(random.normal(size=(distinct, dim)), (4100, dim)).astype(np.float32))
    index = build_index(Space({"vectors": vectors}), random)
    # A release that knows no `projection` has to refuse the model.
    assert index.required
    space = Space({"vectors": vectors, "index": index})
    queries = [Query("word", direction) for direction in space.vectors.units(slice(8))]
    scans = [Scan(space, query, 20, SearchParameters(2, space.list_count, 8200)) for query in queries]
    exact = [hits[:2] for hits in execute([Scan(space, query, 20) for query in queries])]
    assert [hits[:2] for hits in execute(scans)] == [execute([scan])[0][:2] for scan in scans] == exact
