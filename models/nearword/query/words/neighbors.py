"""Searches whose answers are words: neighbours and analogies, under a caller's options."""

from collections.abc import Callable, Sequence, Set
from itertools import islice
from typing import TypeAlias

import numpy as np

from nearword.arrays import Integers
from nearword.artifact.artifact import Artifact
from nearword.artifact.space import word_kind
from nearword.errors import InvalidRequestError
from nearword.query.query_options import AnalogyOptions, ExpandOptions, NeighborOptions
from nearword.query.resolver import Resolution, Resolutions, Resolver, keys_only
from nearword.query.results import Analogy, Json, Neighbors
from nearword.query.scan.analogies import analogy_query
from nearword.query.scan.nearest import nearest, precomputed
from nearword.query.scan.plans import Plan
from nearword.query.scan.scans import Hits, Query, Subset
from nearword.query.words.variants import Variants

#: Whether a key, given with its row, may be in the answer.
Wanted: TypeAlias = Callable[[str, int], bool]

_NO_ROWS: Set[int] = frozenset()
#: Up to this many excluded words are fetched and dropped. More make a filter.
_MOST_SKIPPED = 128
#: Each word of a product is a pass over the model.
_MOST_FACTORS = 32


class WordSearch:
    """One set of options, resolved once for any number of queries. `subset` holds the rows that meet `where`."""

    def __init__(
        self, artifact: Artifact, resolver: Resolver, options: NeighborOptions | ExpandOptions, subset: Subset | None
    ) -> None:
        self._artifact, self._resolver, self._options = artifact, resolver, options
        self._attributes = artifact.attributes if options.get("attributes") else None
        if options.get("attributes") and artifact.attributes is None:
            raise InvalidRequestError(
                "attributes: the model's words have none. Build it with --attributes.", param="attributes"
            )
        size, limit = len(artifact.vectors), options["restrict_vocab"]
        self._k = min(options["k"], size)
        self._skip: Set[int] = set(self._rows(options["exclude"]).tolist()) if options["exclude"] else _NO_ROWS
        if options["among"] is not None:
            rows = self._rows(options["among"])
            rows = rows[: rows.searchsorted(min(limit or size, size))]
            subset = Subset(rows[subset.mask[rows]] if subset else rows, size)
        elif limit is not None and limit < size:
            subset = Subset(subset.rows[: subset.rows.searchsorted(limit)] if subset else limit, size)
        if len(self._skip) > _MOST_SKIPPED:
            mask = subset.mask.copy() if subset else np.ones(size, np.bool_)
            mask[list(self._skip)] = False
            subset, self._skip = Subset(mask, size), _NO_ROWS
        self._subset = subset

    def of_word(self, found: Resolution, wanted: Wanted | None = None) -> Plan[Neighbors]:
        """A word is not its own neighbour. One without a direction has none."""
        found = self._resolver.meaningful(found)
        if found.source == "unknown" or self._resolver.is_blank(found):
            return self._neighbors(Hits([], [], True), found)
        hits = yield from self._sifted(lambda k: self._near_word(found, k), [found], wanted)
        return self._neighbors(hits, found)

    def of_vector(self, query: Query) -> Plan[Neighbors]:
        return self._neighbors((yield from self._sifted(lambda k: self._nearest(query, [], k), [])), None)

    def analogy(self, positive: list[Resolution], negative: list[Resolution], options: AnalogyOptions) -> Plan[Analogy]:
        inputs = positive + negative
        if options["method"] == "3cosmul" and (not positive or len(inputs) > _MOST_FACTORS):
            raise InvalidRequestError(
                f"3cosmul takes up to {_MOST_FACTORS} words, one at least positive.", param="positive"
            )
        units = self._resolver.vectors(Resolutions.of(inputs), normalize=True)
        query = analogy_query(
            self._artifact.space, units, [found.row for found in inputs], len(positive), options["method"]
        )
        barred = inputs if options["filter_inputs"] else []
        hits = yield from self._sifted(lambda k: self._nearest(query, barred, k), barred)
        words, scores, attributes = self._ranking(hits)
        return Analogy(
            words, scores, hits.exact, options["method"], options["filter_inputs"], inputs, attributes=attributes
        )

    def analogy_of_known(
        self, positive: list[Resolution], negative: list[Resolution], options: AnalogyOptions
    ) -> Plan[Analogy]:
        """`analogy`, less the words that the model lacks. It takes one of the positives, if there are any."""
        inputs = positive + negative
        added, subtracted = ([found for found in side if found.source != "unknown"] for side in (positive, negative))
        if not (added if positive else subtracted):
            raise self._resolver.unknown(inputs[0].word, "positive" if positive else "negative")
        result = yield from self.analogy(added, subtracted, options)
        result.inputs, result.skipped = inputs, [found.word for found in inputs if found.source == "unknown"]
        return result

    def _sifted(
        self, search: Callable[[int], Plan[Hits]], inputs: Sequence[Resolution], wanted: Wanted | None = None
    ) -> Plan[Hits]:
        return self._deepened(search, inputs, wanted) if wanted or self._options["distinct"] else search(self._k)

    def _deepened(
        self, search: Callable[[int], Plan[Hits]], inputs: Sequence[Resolution], wanted: Wanted | None
    ) -> Plan[Hits]:
        """For tests that only the words themselves can pass: search ever deeper, until `k` have."""
        depth, lowest = 2 * self._k + 8, self._options["min_score"]
        while True:
            rows, scores, exact = yield from search(depth)
            variants = Variants(self._artifact.tokenizer, (found.resolved or found.word for found in inputs))
            passing = (
                at
                for at, word in enumerate(map(self._artifact.vocabulary.__getitem__, rows))
                if (not wanted or wanted(word, rows[at])) and (not self._options["distinct"] or variants.is_new(word))
            )
            kept = list(islice(passing, self._k))
            if len(kept) == self._k or len(rows) < depth or (lowest is not None and scores[-1] < lowest):
                return Hits([rows[at] for at in kept], [scores[at] for at in kept], exact)
            depth *= 3

    def _near_word(self, found: Resolution, k: int) -> Plan[Hits]:
        if found.row is not None and not self._options["exact"]:
            hits = precomputed(self._artifact.space, found.row, k, self._skip, self._subset)
            if hits is not None:
                return hits
        direction = self._resolver.vectors(Resolutions.of([found]), normalize=True)[0]
        return (yield from self._nearest(Query(word_kind(found.row), direction), [found], k))

    def _nearest(self, query: Query, inputs: Sequence[Resolution], k: int) -> Plan[Hits]:
        skip = self._skip | {found.row for found in inputs if found.row is not None}
        # Only the usual three-word product is calibrated: the direction is a poor guide to other products.
        exact = self._options["exact"] or (query.product is not None and query.kind == "vector")
        return nearest(self._artifact.space, query, k, skip, self._subset, exact=exact)

    def _neighbors(self, hits: Hits, query: Resolution | None) -> Neighbors:
        words, scores, attributes = self._ranking(hits)
        return Neighbors(words, scores, hits.exact, query, attributes=attributes)

    def _ranking(self, hits: Hits) -> tuple[list[str], list[float], list[Json] | None]:
        rows, scores, _ = hits
        if (lowest := self._options["min_score"]) is not None:
            scores = [score for score in scores if score >= lowest]
            rows = rows[: len(scores)]
        attributes = None if self._attributes is None else self._attributes.take(rows)
        return self._artifact.vocabulary.take(rows), scores, attributes

    def _rows(self, words: Sequence[str]) -> Integers:
        """Distinct and ascending. Words that are no key are passed over: they could not be in an answer."""
        rows = self._resolver.resolve_all(words, keys_only(self._options["lookup"])).rows
        rows.sort()
        return rows.compress(rows != np.concatenate(([-1], rows[:-1])))
