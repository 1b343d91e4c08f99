"""From a corpus to the embeddings that the builder takes."""

import tempfile
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from nearword.artifact.tokenizer import Tokenizer
from nearword.builder.embeddings import Embeddings
from nearword.corpus.documents import Corpus
from nearword.errors import InputError, NearwordError
from nearword.progress import log
from nearword.training.defaults import complete, default_min_count
from nearword.training.predictive import learn
from nearword.training.settings import SUBWORD_OPTIONS, TrainSettings
from nearword.training.tokenized import tokenize

# The origin is served with every manifest, and a folder can hold a million files.
_NAMES_IN_ORIGIN = 20


def train(corpus: Corpus, settings: TrainSettings, *, language: str | None = None) -> Embeddings:
    """Read `corpus` once and train on it. Keys come most frequent first, and ties in order of appearance."""
    tokenizer = Tokenizer(language=language, lowercase=not settings.keep_case)
    with tempfile.TemporaryDirectory(prefix="nearword-train-") as scratch:
        try:
            text = tokenize(corpus, tokenizer, Path(scratch, "tokens"))
        except OSError as error:
            message = f"cannot write tokens to {scratch} ({error.strerror}): set TMPDIR to a folder with more room"
            raise NearwordError(message) from error
        tokens = text.counts.total()
        counts = _frequent(text.counts, settings.min_count or default_min_count(tokens), corpus)
        settings = complete(settings, tokens=tokens, words=len(counts))
        log.info(
            f"{tokens:,} tokens in {text.documents:,} documents; {len(counts):,} words reach "
            f"--min-count {settings.min_count}. Training {settings.method} with --epochs {settings.epochs}."
        )
        vectors, subwords = learn(text, counts, settings)
    return Embeddings(
        keys=list(counts),
        vectors=vectors,
        origin=_origin(corpus, settings, tokens),
        counts=np.fromiter(counts.values(), np.int64),
        document_counts=np.fromiter((text.document_counts[key] for key in counts), np.int64),
        documents=text.documents,
        subwords=subwords,
        tokenizer=tokenizer,
    )


def _frequent(counts: Counter[str], min_count: int, corpus: Corpus) -> dict[str, int]:
    name = corpus.names[0] if len(corpus.files) == 1 else f"{len(corpus.files):,} files"
    if not counts:
        raise InputError(f"the corpus ({name}) is empty: it needs lines of text with words in them")
    if len(counts) == 1:
        raise InputError(f"the corpus ({name}) has only one distinct word: it needs words separated by spaces")
    kept = Counter({word: count for word, count in counts.items() if count >= min_count})
    if len(kept) < 2:
        raise InputError(
            f"{'only one' if kept else 'no'} word of the corpus ({name}) reaches --min-count {min_count}: "
            f"lower it to {counts.most_common(2)[1][1]} or less, or add text",
            param="min_count",
        )
    return dict(kept.most_common())


def _origin(corpus: Corpus, settings: TrainSettings, tokens: int) -> dict[str, Any]:
    unused = () if settings.method == "fasttext" else SUBWORD_OPTIONS
    return {
        "method": settings.method,
        "settings": {name: value for name, value in asdict(settings).items() if name not in ("method", *unused)},
        "corpus": corpus.names[:_NAMES_IN_ORIGIN],
        "files": len(corpus.files),
        "tokens": tokens,
    }
