"""GloVe (Pennington, Socher and Manning, 2014): vectors whose dot products fit the log of the counts.

Words are dealt into groups, which cuts the counts into tiles. A tile's vectors fit in the processor's cache, and
the tiles on one diagonal share none, so threads need no locks and a seed repeats with any number of them.
"""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise, repeat
from pathlib import Path
from typing import Any, NamedTuple

import numba
import numpy as np

from nearword.arrays import Floats, Integers
from nearword.progress import step
from nearword.training.cooccurrence import Sparse, count_pairs

WINDOW = 15
EPOCHS = 10
#: Ten times the paper's rate, which needs several times the epochs.
ALPHA = 0.5

_WEIGHT_POWER = 0.75
_GROUP_WORDS, _MOST_GROUPS = 512, 256
_PAIR = np.dtype([("word", np.uint16), ("context", np.uint16), ("value", np.float32)])
# What is kept beside each vector: its bias, and AdaGrad's sums of squared gradients.
_BIAS, _BIAS_SQUARES, _SQUARES = range(3)


def default_x_max(tokens: int) -> float:
    """The count at which a pair gets its full weight. Few pairs of a small corpus would ever reach 100."""
    return 10.0 if tokens < 100_000_000 else 100.0


class _Tiles(NamedTuple):
    """The lower triangle's pairs. Word `w` is row `w // groups` of group `w % groups`."""

    #: Where each tile starts, at `word's group * groups + context's group`.
    starts: Integers
    #: Each has the log of its count as its value.
    pairs: Any
    weights: Floats


def learn_glove(
    path: Path,
    keys: Sequence[str],
    *,
    dim: int,
    window: int = WINDOW,
    epochs: int = EPOCHS,
    alpha: float = ALPHA,
    x_max: float = 10.0,
    seed: int = 1,
    workers: int = 1,
) -> Floats:
    """The sum of the word and context vectors of each of `keys`, from the token file `path`.

    A word that has no neighbour in the text gets zeros.
    """
    random = np.random.default_rng(seed)
    groups = max(min(math.ceil(len(keys) / _GROUP_WORDS), _MOST_GROUPS), math.ceil(len(keys) / 2**16))
    tiles = _tile(count_pairs(path, keys, [1 / d for d in range(1, window + 1)]), groups, x_max, random)

    # Words, then contexts. Zeros pad each vector to whole cache lines, and stay zeros.
    shape = (2, groups, math.ceil(len(keys) / groups))
    vectors = _aligned_zeros((*shape, math.ceil(dim / 16) * 16))
    vectors[..., :dim] = (random.random((*shape, dim), np.float32) - 0.5) / dim
    state = np.zeros((*shape, 3), np.float32)
    state[..., [_BIAS_SQUARES, _SQUARES]] = 1
    shares = np.array_split(np.arange(groups), min(workers, groups))

    def run(share: Integers, turn: int) -> None:
        mirrored, diagonal = divmod(turn, groups)
        for group in share.tolist():
            other = (group + diagonal) % groups
            tile = slice(*tiles.starts[group * groups + other :][:2])
            left, right = (mirrored, group), (1 - mirrored, other)
            _descend(
                tiles.pairs[tile],
                tiles.weights[tile],
                vectors[left],
                vectors[right],
                state[left],
                state[right],
                alpha,
                dim,
            )

    with step("Training", epochs * 2 * groups) as advance, ThreadPoolExecutor(len(shares)) as pool:
        for _ in range(epochs):
            for turn in random.permutation(2 * groups).tolist():
                list(pool.map(run, shares, repeat(turn)))
                advance(1)

    # Only a word that was never stepped has a bias of exactly zero.
    summed = (vectors[0, ..., :dim] + vectors[1, ..., :dim]) * (state[0, ..., _BIAS, None] != 0)
    return np.ascontiguousarray(summed.swapaxes(0, 1).reshape(-1, dim)[: len(keys)], np.float32)


def _aligned_zeros(shape: tuple[int, ...]) -> Floats:
    room = np.zeros(math.prod(shape) + 16, np.float32)
    return room[-room.ctypes.data % 64 // 4 :][: math.prod(shape)].reshape(shape)


def _tile(counts: Sparse, groups: int, x_max: float, random: np.random.Generator) -> _Tiles:
    pairs, sizes = np.empty(counts.nnz, _PAIR), []
    end = 0
    for group in range(groups):
        band = counts[group::groups].tocoo()
        contexts, others = np.divmod(band.col, groups)
        order = np.argsort(others.astype(np.uint16), kind="stable")
        part = pairs[end : (end := end + band.nnz)]
        part["word"], part["context"], part["value"] = band.row[order], contexts[order], band.data[order]
        sizes.append(np.bincount(others, minlength=groups))
    del counts
    starts = np.concatenate([[0], np.cumsum(sizes)])
    for start, end in pairwise(starts):
        random.shuffle(pairs[start:end].view(np.uint64))
    weights = pairs["value"] / np.float32(x_max)
    np.power(np.minimum(weights, 1, out=weights), _WEIGHT_POWER, out=weights)
    np.log(pairs["value"], out=pairs["value"])
    return _Tiles(starts, pairs, weights)


@numba.njit(nogil=True, fastmath=True, error_model="numpy")  # type: ignore[untyped-decorator]
def _descend(
    pairs: Any, weights: Any, left: Any, right: Any, left_state: Any, right_state: Any, alpha: float, dim: int
) -> None:
    """An AdaGrad step for each pair, with one rate for a whole vector: half the memory, and no root per number.

    A gradient joins the sum before it is divided by it, so steps are bounded and training cannot overflow.
    """
    rate, share = np.float32(alpha), np.float32(1 / dim)
    for index in range(len(pairs)):
        i, j = pairs[index].word, pairs[index].context
        dot = left_length = right_length = np.float32(0)
        for k in range(left.shape[1]):
            dot += left[i, k] * right[j, k]
            left_length += left[i, k] * left[i, k]
            right_length += right[j, k] * right[j, k]
        error = weights[index] * (dot + left_state[i, _BIAS] + right_state[j, _BIAS] - pairs[index].value)
        left_state[i, _SQUARES] += error * error * right_length * share
        right_state[j, _SQUARES] += error * error * left_length * share
        left_state[i, _BIAS_SQUARES] += error * error
        right_state[j, _BIAS_SQUARES] += error * error
        left_step = rate * error / math.sqrt(left_state[i, _SQUARES])
        right_step = rate * error / math.sqrt(right_state[j, _SQUARES])
        for k in range(left.shape[1]):
            a, b = left[i, k], right[j, k]
            left[i, k] = a - left_step * b
            right[j, k] = b - right_step * a
        left_state[i, _BIAS] -= rate * error / math.sqrt(left_state[i, _BIAS_SQUARES])
        right_state[j, _BIAS] -= rate * error / math.sqrt(right_state[j, _BIAS_SQUARES])
