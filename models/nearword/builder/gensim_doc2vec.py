"""The inference weights of a gensim `Doc2Vec`, whether trained here or imported."""

from typing import Any

import numpy as np

from nearword.artifact.doc2vec import Objective, Schedule, Tree


def objective_of(model: Any) -> Objective:
    """For the words of `model.wv`, in its order."""
    words = model.wv.expandos
    schedule = Schedule(
        dm=not model.sg,
        mean=bool(model.cbow_mean),
        window=int(model.window),
        shrink_windows=bool(model.shrink_windows),
        negative=max(int(model.negative), 0),
        epochs=int(model.epochs),
        alpha=float(model.alpha),
        min_alpha=float(model.min_alpha),
    )
    every = np.ones(len(model.wv))
    keep = words["sample_int"] / (2**32 - 1) if model.sample else every
    noise = np.diff(model.cum_table.astype(np.int64), prepend=0) if schedule.negative else every
    tree = None
    if model.hs:
        starts = np.cumsum([0, *map(len, words["point"])])
        points, codes = (np.concatenate(words[name]).astype(np.int32) for name in ("point", "code"))
        tree = Tree(np.asarray(model.syn1, np.float32), starts, points, codes)
    return Objective(schedule, keep.astype(np.float32), noise.astype(np.float32), tree)
