"""Searches whose answers are words: neighbours and analogies, under a caller's options."""

from collections.abc import Iterable, Sequence, Set

import numpy as np

from nearword.artifact.artifact import Artifact
from nearword.artifact.space import word_kind
from nearword.errors import InvalidRequestError
from nearword.query.analogies import analogy_query
from nearword.query.nearest import nearest, precomputed
from nearword.query.options import AnalogyOptions, SearchOptions
from nearword.query.plans import Plan
from nearword.query.resolver import Resolution, Resolver
from nearword.query.results import Analogy, Neighbors
from nearword.query.scans import Hits, Query, Subset

_NO_ROWS: Set[int] = frozenset()
#: Up to this many excluded words are fetched and dropped. More make a filter.
_MOST_SKIPPED = 128
#: Each word of a product is a pass over the model.
_MOST_FACTORS = 32


class WordSearch:
    """One set of options, resolved once for any number of queries."""

    def __init__(self, artifact: Artifact, resolver: Resolver, options: SearchOptions) -> None:
        self._artifact, self._resolver, self._options = artifact, resolver, options
        self._k = min(options.k, len(artifact.vectors))
        self._skip = self._rows(options.exclude) if options.exclude else _NO_ROWS
        self._subset: Subset | None = None
        size, limit = len(artifact.vectors), options.restrict_vocab
        if options.among is not None:
            rows = sorted(row for row in self._rows(options.among) if limit is None or row < limit)
            self._subset = Subset(np.array(rows, np.int64), size)
        elif limit is not None and limit < size:
            self._subset = Subset(limit, size)
        if len(self._skip) > _MOST_SKIPPED:
            mask = self._subset.mask.copy() if self._subset else np.ones(size, np.bool_)
            mask[list(self._skip)] = False
            self._subset, self._skip = Subset(mask, size), _NO_ROWS

    def of_word(self, found: Resolution) -> Plan[Neighbors]:
        """A word is not its own neighbour. One without a direction has none."""
        hits = None
        if found.source == "unknown" or self._resolver.is_blank(found):
            hits = Hits([], [], True)
        elif found.row is not None and not self._options.exact:
            hits = precomputed(self._artifact.space, found.row, self._k, self._skip, self._subset)
        if hits is None:
            direction = self._resolver.vectors([found], normalize=True)[0]
            hits = yield from self._nearest(Query(word_kind(found.row), direction), [found])
        return Neighbors(*self._ranking(hits), found)

    def of_vector(self, query: Query) -> Plan[Neighbors]:
        return Neighbors(*self._ranking((yield from self._nearest(query, []))))

    def analogy(self, positive: list[Resolution], negative: list[Resolution], options: AnalogyOptions) -> Plan[Analogy]:
        inputs = positive + negative
        if options.method == "3cosmul" and (not positive or len(inputs) > _MOST_FACTORS):
            raise InvalidRequestError(
                f"3cosmul takes up to {_MOST_FACTORS} words, one at least positive.", param="positive"
            )
        units = self._resolver.vectors(inputs, normalize=True)
        query = analogy_query(
            self._artifact.space, units, [found.row for found in inputs], len(positive), options.method
        )
        hits = yield from self._nearest(query, inputs if options.filter_inputs else [])
        return Analogy(*self._ranking(hits), options.method, options.filter_inputs, inputs)

    def _nearest(self, query: Query, inputs: Sequence[Resolution]) -> Plan[Hits]:
        skip = self._skip | {found.row for found in inputs if found.row is not None}
        # Only the usual three-word product is calibrated: the direction is a poor guide to other products.
        exact = self._options.exact or (query.product is not None and query.kind == "vector")
        return nearest(self._artifact.space, query, self._k, skip, self._subset, exact=exact)

    def _ranking(self, hits: Hits) -> tuple[list[str], list[float], bool]:
        rows, scores, exact = hits
        if (lowest := self._options.min_score) is not None:
            scores = [score for score in scores if score >= lowest]
            rows = rows[: len(scores)]
        return self._artifact.vocabulary.take(rows), scores, exact

    def _rows(self, words: Iterable[str]) -> Set[int]:
        """Words that are no key are passed over: they could not be in an answer."""
        lookup = self._options.lookup
        found = (self._resolver.resolve(word, "normalized" if lookup == "subword" else lookup) for word in words)
        return {each.row for each in found if each.row is not None}
