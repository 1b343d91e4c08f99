"""Finding, for each kind of query and each `k`, the cheapest search parameters that keep the index's recall."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from nearword.arrays import Floats, Integers
from nearword.artifact.index import SearchParameters
from nearword.artifact.space import Kind, Space
from nearword.artifact.vectors import blocks
from nearword.builder import parallel
from nearword.builder.index.sample_queries import SampleQuery
from nearword.progress import step
from nearword.query.scan.scans import Scan, execute
from nearword.store.part import Part

SAMPLE_SIZE = 768
#: For each `k`, the share of the samples that tune it. A longer answer says more.
_SHARES = {10: 1, 32: 1 / 2, 100: 1 / 4, 300: 1 / 12, 1000: 1 / 16}
_FEWEST_SAMPLES = 256
_CANDIDATES_AT_ONCE = 500_000

# The documented recall is 0.99 on any caller's sample, so the aim is well above it.
_MISSES = 0.005
#: A few analogies hold most of their misses, so a sample says less about them. They may miss this share as much.
_FOR_ANALOGIES = 0.75
#: A neighbour is missed if its lists are not read or its codes rank too low. The first may cause these shares.
_UNREAD = np.array([0.9, 0.8, 0.65, 0.5])


def calibrate(space: Space, index: Part, samples: Mapping[Kind, list[SampleQuery]], *, misses: float = _MISSES) -> Part:
    """A kind or a `k` that is left out gets an exact scan, because the index would cost as much."""

    def tune(kind: Kind) -> list[dict[str, Any]]:
        allowed = misses * _FOR_ANALOGIES if kind.startswith("3cos") else misses
        tuner, entries, candidates_per_row = _Tuner(space, index, samples[kind], allowed), [], 60.0
        for k in _SHARES:
            if (tuned := tuner.cheapest(k, round(k * candidates_per_row))) is None:
                break
            parameters, recall = tuned
            entries.append({"k": k, **parameters._asdict(), "recall": round(recall, 4)})
            candidates_per_row = 1.3 * parameters.candidates / k
        return entries

    kinds = [kind for kind, sample in samples.items() if len(sample) >= _FEWEST_SAMPLES]
    kinds.sort(key=lambda kind: samples[kind][0].query.product is None)  # the slowest first, to even out the threads
    settings: dict[str, Any] = {}
    _ = space.index  # read once, before the threads race for it
    with step("Calibrating", len(kinds)) as advance:
        for kind, entries in zip(kinds, parallel.each(tune, kinds), strict=True):
            settings[kind] = entries
            advance(1)
    return Part(settings=settings, required=False)


class _Needs(NamedTuple):
    """What it takes to find each true neighbour, by sample. One that is a candidate is found, as scores are exact."""

    margins: Floats
    #: More than `tried` for a neighbour that was not among them.
    candidates: Integers
    tried: int

    def half(self, which: int) -> "_Needs":
        return _Needs(self.margins[which::2], self.candidates[which::2], self.tried)

    def recall(self, parameters: SearchParameters) -> float:
        enough = self.candidates <= min(parameters.candidates, self.tried)
        return float(np.mean((self.margins <= parameters.margin) & enough))


class _Tuner:
    """Queries of one kind, with their true neighbours."""

    def __init__(self, space: Space, index: Part, samples: list[SampleQuery], misses: float) -> None:
        self._space, self._samples, self._misses = space, samples, misses
        self._lists = index.arrays["lists"]
        self._directions: Floats = np.array([sample.query.direction for sample in samples])
        self._gaps = space.index.gaps(self._directions)
        depths = [max(k for k in _SHARES if at < self._count(k)) for at in range(len(samples))]
        scans = [Scan(space, own.query, k + len(own.inputs)) for own, k in zip(samples, depths, strict=True)]
        # A batch goes as deep as its deepest scan, so the few very deep ones run apart.
        hits = execute(scans[: self._count(300)]) + execute(scans[self._count(300) :])
        pairs = zip(samples, hits, strict=True)
        self._truth = [[row for row in found.rows if row not in own.inputs] for own, found in pairs]

    def cheapest(self, k: int, candidates: int) -> tuple[SearchParameters, float] | None:
        """The parameters for `k` and their recall, if the index pays. `candidates` is a guess at what is enough."""
        truth = np.array([rows[:k] for rows in self._truth[: self._count(k)]])
        margins = self._gaps[np.arange(len(truth))[:, None, None], self._lists[truth]].min(axis=2)
        narrowest, *_, widest = self._choices(margins)
        candidates = max(candidates, 3 * self._parameters(widest, 0).lists)  # the more is read, the more rivals
        while self._pays(self._parameters(narrowest, candidates // 4)):
            needs = _Needs(margins, self._places(truth, self._parameters(widest, candidates)) + 1, candidates)
            if (best := self._fitted(needs, k)).candidates <= candidates:
                # Each half of the samples is searched with the parameters that the other half would have given.
                recalls = [needs.half(1 - half).recall(self._fitted(needs.half(half), k)) for half in range(2)]
                return (best, float(np.mean(recalls))) if self._pays(best) else None
            candidates *= 3
        return None

    def _count(self, k: int) -> int:
        return round(_SHARES[k] * len(self._samples))

    def _fitted(self, needs: _Needs, k: int) -> SearchParameters:
        options = []
        for margin in self._choices(needs.margins):
            candidates = np.where(needs.margins <= margin, needs.candidates, needs.tried + 1)
            # Every row may come twice, and so may a query's own three words.
            enough = max(int(np.quantile(candidates, 1 - self._misses, method="higher")), 2 * (k + 3))
            options.append(self._parameters(margin, enough))
        return min(options, key=lambda each: (each.candidates > needs.tried, self._space.index_cost(each)))

    def _choices(self, margins: Floats) -> list[float]:
        return [round(max(each, 0) + 1e-4, 5) for each in np.quantile(margins, 1 - _UNREAD * self._misses).tolist()]

    def _parameters(self, margin: float, candidates: int) -> SearchParameters:
        gaps = self._gaps[:_FEWEST_SAMPLES]
        return SearchParameters(margin, round(np.count_nonzero(gaps <= margin) / len(gaps)), candidates)

    def _pays(self, parameters: SearchParameters) -> bool:
        return self._space.index_cost(parameters) < 0.6 * Scan(self._space, self._samples[0].query, 1).cost

    def _places(self, truth: Integers, parameters: SearchParameters) -> Integers:
        """Where each true neighbour first stands among its sample's candidates; past the end if it does not."""
        places, count = np.empty_like(truth), parameters.candidates
        for batch in blocks(len(truth), _CANDIDATES_AT_ONCE // count + 1):
            keys = self._space.index.candidates(self._directions[batch], parameters) * count + np.arange(count)
            keys.sort()
            for own, wanted, out in zip(keys, truth[batch] * count, places[batch], strict=True):
                np.subtract(own.take(own.searchsorted(wanted), mode="clip"), wanted, out=out)
        return np.where((places >= 0) & (places < count), places, count)
