"""How two models differ: in their words, and in where the shared ones lie."""

from collections.abc import Sequence

import numpy as np

from nearword.analysis.evaluate.neighborhoods import bands, neighbors, spread
from nearword.arrays import Floats, Integers
from nearword.artifact.losses import lost_parts
from nearword.artifact.vectors import blocks
from nearword.builder.transforms import procrustes
from nearword.query.engine import Engine
from nearword.query.results import Json

_ANCHORS = 10_000
_SAMPLE_A_BAND = 500
_LISTED = 10
_CROWD_SIZES = (30, 100, 300, 1000)
_NO_WORDS: Json = {"bands": [], "histogram": [], "moved_most": [], "moved_most_frequent": []}


def compare(old: Engine, new: Engine, probes: Sequence[str] = ()) -> Json:
    """A key counts only if its vector has a direction."""
    before, after = _rows(old), _rows(new)
    rows = np.array([(row, after[key]) for key, row in before.items() if key in after], np.int64).reshape(-1, 2)
    lost, added = [key for key in before if key not in after], [key for key in after if key not in before]
    losses = lost_parts(old.artifact, new.artifact)
    result: Json = {
        "old": _identity(old),
        "new": _identity(new),
        "words": {
            "shared": len(rows),
            "added": len(added),
            "lost": len(lost),
            "most_frequent_added": added[:_LISTED],
            "most_frequent_lost": lost[:_LISTED],
        },
        "words_lost": len(lost) / max(len(before), 1),
        "parts_lost": list(losses),
        "losses": list(losses.values()),
        "frequency_order": old.artifact.in_frequency_order,
        "probes": [_side_by_side(old, new, word, 10) for word in probes],
    }
    if len(rows) < 2:
        return result | dict.fromkeys(("aligned_cosine", "raw_cosine", "neighbor_overlap", "crowding")) | _NO_WORDS

    aligned, raw = _cosines(old, new, rows)
    spans = dict(bands(len(rows)))
    samples = [spread(np.arange(span.start, span.stop), _SAMPLE_A_BAND) for span in spans.values()]
    overlaps = np.split(_overlaps(old, new, rows, np.concatenate(samples)), np.cumsum(list(map(len, samples)))[:-1])
    by_band: list[Json] = [
        {
            "band": name,
            "words": span.stop - span.start,
            "aligned_cosine": _mean(aligned[span]),
            "neighbor_overlap": _mean(overlap),
            "sampled": len(overlap),
        }
        for (name, span), overlap in zip(spans.items(), overlaps, strict=True)
    ]

    def moved(count: int) -> list[Json]:
        worst = np.argsort(aligned[:count], kind="stable")[:_LISTED]
        words = zip(old.artifact.vocabulary.take(rows[worst, 0].tolist()), worst.tolist(), strict=True)
        return [_side_by_side(old, new, word, 4) | {"rank": at + 1, "cosine": float(aligned[at])} for word, at in words]

    return result | {
        "aligned_cosine": _mean(aligned),
        "raw_cosine": _mean(raw) if old.dim == new.dim else None,
        "neighbor_overlap": round(sum(band["neighbor_overlap"] * band["words"] for band in by_band) / len(rows), 6),
        "crowding": _crowding(old, new, rows, np.maximum(aligned, raw)),
        "bands": by_band,
        "histogram": (np.histogram(aligned, 50, (-1, 1))[0] / len(rows)).tolist(),
        "moved_most": moved(len(rows)),
        "moved_most_frequent": moved(min(len(rows) // 10, _ANCHORS)),
    }


def _identity(model: Engine) -> Json:
    return {"model": model.name, "version": model.version, "words": len(model), "dim": model.dim}


def _rows(model: Engine) -> dict[str, int]:
    rows = np.flatnonzero(model.artifact.vectors.inverse_norms).tolist()
    return dict(zip(model.artifact.vocabulary.take(rows), rows, strict=True))


def _mean(values: Floats) -> float:
    # Beyond this, float32 is noise, and a model should match itself exactly.
    return round(float(values.mean(dtype=np.float64)), 5)


def _cosines(old: Engine, new: Engine, rows: Integers) -> Floats:
    """Each shared word's cosine with itself, after the best rotation and as stored."""

    def units(block: slice) -> tuple[Floats, Floats]:
        # Zeros set the smaller space inside the larger without changing any of its cosines.
        ours, theirs = (
            np.pad(model.artifact.vectors.units(own), ((0, 0), (0, max(old.dim, new.dim) - model.dim)))
            for model, own in zip((old, new), rows[block].T, strict=True)
        )
        return ours, theirs

    rotation, cosines = procrustes(*units(slice(_ANCHORS))), np.empty((2, len(rows)), np.float32)
    for block in blocks(len(rows), 8192):
        ours, theirs = units(block)
        cosines[:, block] = np.vecdot(ours @ rotation, theirs), np.vecdot(ours, theirs)
    return cosines.clip(-1, 1)


def _crowding(old: Engine, new: Engine, rows: Integers, stayed: Floats) -> Json:
    """The mean cosine between the words of whichever group it rose most in.

    Training on a narrow corpus can collapse that corpus's words alone, which a sample of all words would miss.
    """
    groups = {
        "a sample of all words": spread(np.arange(len(rows)), _CROWD_SIZES[-1]),
        "the most frequent words": np.argsort(rows[:, 1])[: _CROWD_SIZES[-1]],
    }
    moved = np.argsort(stayed, kind="stable")
    groups |= {f"the {size:,} words that moved most": moved[:size] for size in _CROWD_SIZES if size < len(rows)}

    def between(model: Engine, own: Integers) -> float:
        total = model.artifact.vectors.units(own).sum(axis=0, dtype=np.float64)
        return round(float(total @ total - len(own)) / (len(own) * (len(own) - 1)), 5)

    found = [(between(old, rows[group, 0]), between(new, rows[group, 1]), name) for name, group in groups.items()]
    before, after, name = max(found, key=lambda each: each[1] - each[0])
    return {"old": before, "new": after, "rise": round(after - before, 5), "among": name}


def _overlaps(old: Engine, new: Engine, rows: Integers, sample: Integers) -> Floats:
    """For each sampled word, the share of its new neighbours that were its old ones, among the shared words."""
    # In a tiny model, ten neighbours would be most of the words, whatever their vectors.
    k = min(10, len(rows) // 20 + 1)
    (ours, theirs), vectors = rows.T, old.artifact.vectors
    to_old = np.zeros(len(new), np.int64)
    to_old[theirs] = ours
    were = neighbors(old.artifact.space, ours[sample], k, ours)
    are = to_old[neighbors(new.artifact.space, theirs[sample], k, theirs)]
    # By score and not by name, so that rounding cannot break a tie for the last place differently.
    units = vectors.units(ours[sample])
    last = vectors.cosines_by_query(units, were).min(axis=1, keepdims=True)
    return np.asarray((vectors.cosines_by_query(units, are) >= last - 2e-6).mean(axis=1), np.float32)


def _side_by_side(old: Engine, new: Engine, word: str, k: int) -> Json:
    """As callers get them. A model without a vector for the word gives none."""
    before, after = (model.neighbors_batch([word], k=k)[0] for model in (old, new))
    sources = {"old_source": old.resolve(word).source, "new_source": new.resolve(word).source}
    return {"word": word, "old": before.words, "new": after.words} | sources
