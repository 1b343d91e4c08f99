"""word2vec and fastText, on gensim's `corpus_file` kernels.

gensim's own loop around them starts each thread at a byte offset but stops it at a word count, so some text
is trained twice and some never. It also slows the learning rate's fall within an epoch by the number of threads,
and reports only when an epoch ends. Here threads take one batch at a time instead.
"""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from gensim.models import FastText, Word2Vec
from gensim.models.word2vec_corpusfile import CythonVocab

from nearword.arrays import Floats
from nearword.builder.embeddings import NgramTable
from nearword.errors import InvalidRequestError
from nearword.progress import step
from nearword.training.settings import TrainSettings
from nearword.training.tokenized import TokenizedCorpus

_QUEUED_PER_WORKER = 256
_FINAL_SHARE_OF_ALPHA = 0.002


def learn(
    text: TokenizedCorpus, counts: Mapping[str, int], settings: TrainSettings
) -> tuple[Floats, NgramTable | None]:
    """A vector for each word of `counts`, in its order, and fastText's n-grams. `settings` must be complete."""
    with step("Preparing"):
        model = new_model(counts, settings)
    fit(model, text)
    subwords = None
    if isinstance(model, FastText):
        # Each word becomes the mean of its own row and its n-grams' rows.
        with np.errstate(over="ignore", invalid="ignore"):
            model.wv.adjust_vectors()
        subwords = NgramTable(model.wv.vectors_ngrams, settings.min_n, settings.max_n)
    if not np.isfinite(model.wv.vectors).all():
        raise InvalidRequestError(f"training diverged with --alpha {settings.alpha}: lower it", param="alpha")
    return model.wv.vectors, subwords


def new_model(counts: Mapping[str, int], settings: TrainSettings) -> Word2Vec:
    """An untrained model of the words in `counts`, which come most frequent first."""
    options = {
        "vector_size": settings.dim,
        "window": settings.window,
        "epochs": settings.epochs,
        "alpha": settings.alpha,
        "min_alpha": settings.alpha * _FINAL_SHARE_OF_ALPHA,
        "seed": settings.seed,
        "workers": settings.workers,
        "sg": int(not settings.cbow),
        "hs": int(settings.hs),
        "negative": settings.negative,
        "ns_exponent": settings.ns_exponent,
        "sample": settings.sample,
        "min_count": 1,
        "sorted_vocab": 0,
    }
    if settings.method == "fasttext":
        model = FastText(**options, min_n=settings.min_n, max_n=settings.max_n, bucket=settings.buckets)
    else:
        model = Word2Vec(**options)
    model.build_vocab_from_freq(counts)
    return model


def fit(model: Word2Vec, text: TokenizedCorpus) -> int:
    """Train on every batch once an epoch, and return how many tokens that was after subsampling."""
    vocabulary = CythonVocab(model.wv, hs=model.hs, fasttext=isinstance(model, FastText))
    epochs, batches = model.epochs, len(text.batches)
    # The kernel sets the learning rate by how far through `model.epochs` it is, so each batch counts as one.
    model.epochs = epochs * batches

    def run(turn: int, offset: int) -> int:
        # The kernel stops after the first batch that takes it past `total_words`.
        memory = model._get_thread_working_mem()
        _, tokens, _ = model._do_train_epoch(str(text.path), 0, offset, vocabulary, memory, turn, total_words=1)
        return int(tokens)

    random = np.random.default_rng(model.seed)
    queued, trained = _QUEUED_PER_WORKER * model.workers, 0
    with step("Training", model.epochs) as advance, ThreadPoolExecutor(model.workers) as pool:
        for epoch in range(epochs):
            # Corpora come sorted by topic or date, and in a fixed order the last part would have the last word.
            order = random.permutation(text.batches).tolist()
            turns = range(epoch * batches, (epoch + 1) * batches)
            for start in range(0, batches, queued):
                for tokens in pool.map(run, turns[start : start + queued], order[start : start + queued]):
                    trained += tokens
                    advance(1)
    model.epochs = epochs
    return trained
