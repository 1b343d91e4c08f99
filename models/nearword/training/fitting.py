"""Running gensim's `corpus_file` kernels over the token file.

gensim's own loop around them starts each thread at a byte offset but stops it at a word count, so some text
is trained twice and some never. It also slows the learning rate's fall within an epoch by the number of threads,
and reports only when an epoch ends. Here threads take one batch at a time instead.
"""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from gensim.models import Doc2Vec, FastText, Word2Vec
from gensim.models.doc2vec_corpusfile import d2v_train_epoch_dbow, d2v_train_epoch_dm
from gensim.models.word2vec_corpusfile import CythonVocab

from nearword.progress import step
from nearword.training.batches import BATCH_TOKENS
from nearword.training.tokenized import TokenizedCorpus

_QUEUED_PER_WORKER = 256


def fit(
    model: Word2Vec, text: TokenizedCorpus, *, title: str = "Training", epochs: int | None = None, frozen: bool = False
) -> int:
    """Train on every batch once an epoch, and return gensim's count of tokens after subsampling.

    While `frozen`, the words' vectors stay as they are.
    """
    is_fasttext = isinstance(model, FastText)
    for name in ("vectors_vocab_lockf", "vectors_ngrams_lockf") if is_fasttext else ("vectors_lockf",):
        setattr(model.wv, name, np.full(1, not frozen, np.float32))
    vocabulary = CythonVocab(model.wv, hs=model.hs, fasttext=is_fasttext)
    run = partial(_documents if isinstance(model, Doc2Vec) else _words, model, text, vocabulary)
    usual, batches = model.epochs, len(text.batches)
    # The kernel sets the learning rate by how far through `model.epochs` it is, so each batch counts as one.
    model.epochs = (epochs or usual) * batches
    random = np.random.default_rng(model.seed)
    queued, trained = _QUEUED_PER_WORKER * model.workers, 0
    text.path.with_suffix(".documents").write_bytes(b"")
    with step(title, model.epochs) as advance, ThreadPoolExecutor(model.workers) as pool:
        for first in range(0, model.epochs, batches):
            # Corpora come sorted by topic or date, and in a fixed order the last part would have the last word.
            order = random.permutation(batches).tolist()
            turns = range(first, first + batches)
            for start in range(0, batches, queued):
                for tokens in pool.map(run, turns[start : start + queued], order[start : start + queued]):
                    trained += tokens
                    advance(1)
    model.epochs = usual
    return trained


def _words(model: Word2Vec, text: TokenizedCorpus, vocabulary: CythonVocab, turn: int, batch: int) -> int:
    # The kernel stops after the first batch that takes it past `total_words`.
    memory = model._get_thread_working_mem()
    _, tokens, _ = model._do_train_epoch(
        str(text.path), 0, text.batches[batch], vocabulary, memory, turn, total_words=1
    )
    return int(tokens)


def _documents(model: Doc2Vec, text: TokenizedCorpus, vocabulary: CythonVocab, turn: int, batch: int) -> int:
    """The vectors of the batch's lines wait in a file between epochs, so that memory does not follow the corpus."""
    first, count = text.lines[batch], text.lines[batch + 1] - text.lines[batch]
    vectors = np.zeros((count, model.vector_size), np.float32)
    kernel = partial(d2v_train_epoch_dbow, train_words=True) if model.sg else d2v_train_epoch_dm
    # This kernel stops after the first line that takes it past its share of `words`.
    place, words = (str(text.path), text.batches[batch], 0), BATCH_TOKENS * model.workers
    with text.path.with_suffix(".documents").open("r+b") as file:
        file.seek(first * vectors[0].nbytes)
        file.readinto(vectors.data)
        memory = model._get_thread_working_mem()
        _, tokens, _ = kernel(model, *place, vocabulary, turn, count, words, *memory, count, doctag_vectors=vectors)
        file.seek(first * vectors[0].nbytes)
        file.write(vectors.data)
    return int(tokens) - count  # it counts each line as a token
