"""Document vectors as weighted means of word vectors."""

from typing import Literal, TypeAlias

import numpy as np

from nearword.arrays import Floats
from nearword.artifact.vectors import NONE, Vectors, unit
from nearword.kernels.rows import finish_means
from nearword.query.resolver import Resolver
from nearword.query.tokens import Tokens
from nearword.store.part import Part

Weighting: TypeAlias = Literal["sif", "idf", "mean"]


def weighted_means(
    vectors: Vectors,
    tokens: Tokens,
    weights: Floats,
    *,
    pre_normalize: bool,
    common: Floats = NONE,
    resolver: Resolver | None = None,
) -> Floats:
    """One vector per document, less its part along `common`; zeros without a usable token.

    The last of `weights` is for subword vectors. Those need the `resolver` that read the tokens, or are left out.
    """
    sums, totals = vectors.sums(tokens.rows, tokens.bounds, weights, of_units=pre_normalize)
    if resolver and resolver.composes and tokens.oov:
        positions, composed = tokens.composed(resolver)
        weight, documents = weights[-1] if len(weights) else 1, tokens.documents_of(positions)
        np.add.at(totals, documents, weight)
        for document, vector in zip(documents.tolist(), composed, strict=True):
            sums[document] += weight * (unit(vector) if pre_normalize else vector)
    finish_means(sums, totals, common)
    return sums


def average(
    vectors: Vectors,
    weights: Part,
    tokens: Tokens,
    method: Weighting,
    *,
    pre_normalize: bool,
    resolver: Resolver | None = None,
) -> Floats:
    # Fixed at build time, so that a text's vector never depends on its batch.
    common = weights.arrays["common_components"][int(pre_normalize)] if method == "sif" else NONE
    by_row = weights.arrays.get(method, NONE)
    return weighted_means(vectors, tokens, by_row, pre_normalize=pre_normalize, common=common, resolver=resolver)
