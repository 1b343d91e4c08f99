"""What gensim's `save` writes: a pickle, with its large arrays in `.npy` files beside it."""

import re
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from nearword.arrays import Integers
from nearword.builder.embeddings import Embeddings, NgramTable
from nearword.formats.keys import Keys, quote
from nearword.formats.source import Source
from nearword.formats.table import first_not_finite

# Protocols 2 and up announce themselves. Older ones start with the name of what they build.
_PICKLE = re.compile(rb"\x80[\x02-\x05]|ccopy_reg\n|\(?[ci]gensim\.[\w.]+\n")


def recognizes(head: bytes) -> bool:
    return bool(_PICKLE.match(head))


def read(source: Source) -> Embeddings:
    model = _load(source)
    words = _word_vectors(source, model)
    if getattr(model, "dbow", False) and not model.dbow_words:
        source.notice("this Doc2Vec model has dm=0 and dbow_words=0, so its word vectors were never trained")

    # A table that was allocated ahead has None for the keys that it never got.
    names = ["" if key is None else str(key) for key in words.index_to_key]
    vectors, counts = np.asarray(words.vectors), _real_counts(words)
    first = slice(min(len(names), source.options.max_words or len(names)))
    if counts is not None and (counts[1:] > counts[:-1]).any():
        # Training further appends new words, however frequent they are.
        order = np.argsort(-counts, kind="stable")[first]
        names, vectors, counts = [names[row] for row in order], vectors[order], counts[order]

    keys = Keys(source)
    rows = keys.add(names[first])
    with np.errstate(over="ignore"):
        vectors = np.ascontiguousarray(vectors[rows], np.float32)
    embeddings = Embeddings(
        keys.finish(),
        vectors,
        {"format": "gensim", "class": type(model).__name__},
        counts=None if counts is None else counts[rows],
    )
    if (bad := first_not_finite(vectors)) is not None:
        raise source.error(f"the vector of {quote(embeddings.keys[bad])} is not finite; remove it or train again")

    if getattr(words, "bucket", 0) and words.max_n >= max(words.min_n, 1):
        table = np.ascontiguousarray(words.vectors_ngrams, np.float32)
        if first_not_finite(table) is not None:
            raise source.error("its n-gram vectors are not finite; train it again with a lower learning rate")
        embeddings.subwords = NgramTable(table, max(int(words.min_n), 1), int(words.max_n))
    return embeddings


def _load(source: Source) -> Any:
    if not source.options.trust_pickle:
        raise source.error(
            "is a pickle, as gensim saves them, and loading one runs any code in it; "
            "if you trust its author, pass --trust-pickle"
        )
    if source.member is not None:
        raise source.error("is a gensim file, which is read with the files beside it; unpack the zip first")

    from gensim.utils import SaveLoad

    # Mapping leaves the training weights on the disk. gensim packs the arrays of these two suffixes.
    mmap = None if source.path.suffix in (".gz", ".bz2") else "c"
    try:
        with warnings.catch_warnings():
            # Old pickles name modules that have moved since, which is nothing that the user can mend.
            warnings.simplefilter("ignore", DeprecationWarning)
            return SaveLoad.load(str(source.path.absolute()), mmap=mmap)
    except FileNotFoundError as error:
        missing = Path(error.filename or "a file").name
        raise source.error(f"needs {missing}, which gensim saved beside it; copy that into the same folder") from error
    except Exception as error:  # unpickling can raise anything
        raise source.error(
            f"is not a model that gensim can load ({type(error).__name__}: {error}); "
            "export it with save_word2vec_format where it was made"
        ) from error


def _word_vectors(source: Source, model: Any) -> Any:
    from gensim.models import KeyedVectors

    for candidate in (model, getattr(model, "wv", None), getattr(model, "kv", None)):
        if isinstance(candidate, KeyedVectors):
            return candidate
    raise source.error(
        f"is a gensim {type(model).__name__}, which has no word vectors; "
        "give a KeyedVectors, Word2Vec, FastText or Doc2Vec file"
    )


def _real_counts(words: Any) -> Integers | None:
    counts = np.asarray(words.expandos.get("count", ()))
    if len(counts) != len(words.index_to_key) or counts.dtype.kind not in "iuf" or not (counts >= 1).all():
        return None
    counts = counts.astype(np.int64)
    # For a file with no counts, gensim makes up N, N - 1, N - 2, ...
    return None if (np.diff(counts) == -1).all() else counts
