"""The two ways to answer "a is to b as c is to what?"."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np

from nearword.arrays import Floats
from nearword.artifact.space import FREQUENT, Kind, Space
from nearword.errors import EmptyQueryError
from nearword.query.scan.scans import Product, Query

AnalogyMethod: TypeAlias = Literal["3cosadd", "3cosmul"]

_KINDS: dict[AnalogyMethod, tuple[Kind, Kind]] = {
    "3cosadd": ("3cosadd", "3cosadd_rare"),
    "3cosmul": ("3cosmul", "3cosmul_rare"),
}
_SAME_DIRECTION = 0.982


def analogy_query(
    space: Space, units: Floats, rows: Sequence[int | None], positives: int, method: AnalogyMethod
) -> Query:
    """`units` are the inputs' unit vectors, positives first, and `rows` their rows."""
    signs = np.array([1] * positives + [-1] * (len(units) - positives), np.float32)
    direction = signs @ units
    kind: Kind = "vector"
    rare = any(row is None or row >= FREQUENT for row in rows)
    if (positives, len(units)) == (2, 3):
        kind = _KINDS[method][rare]
    elif method == "3cosadd" and positives == len(units) and not rare:
        kind = "text"  # which is a sum of frequent words too
    if method == "3cosmul":
        # The index finds directions, so it gets the product's gradient where the answers lie. There the
        # logarithm of each factor has slope 1 / (1 + cosine), and a few rounds settle what the cosines are.
        for _ in range(3):
            direction = (signs / (1 + units @ direction * (space.reach / _length(direction)))) @ units
        return Query(kind, direction / _length(direction), Product(units, positives))
    if (length := _length(direction)) <= 1e-5:
        raise EmptyQueryError("The positive and negative words cancel out. Change one of them.")
    return Query(kind, direction / length)


def redirected(space: Space, query: Query, answers: Sequence[int]) -> Query | None:
    """A product's query along its gradient at the answers found, if that is far from the direction that found them.

    The few such queries hold half of all that the index misses.
    """
    if query.product is None:
        return None
    factors, positives = query.product
    slopes = (1 / (1.000001 + space.vectors.cosines(factors, np.array(answers)))).sum(axis=1)
    slopes[positives:] *= -1
    direction = slopes @ factors
    direction /= _length(direction)
    return query._replace(direction=direction) if direction @ query.direction < _SAME_DIRECTION else None


def _length(vector: Floats) -> float:
    return max(float(float(vector @ vector) ** 0.5), 1e-5)
