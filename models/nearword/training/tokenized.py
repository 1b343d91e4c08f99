"""The one pass over a corpus: its tokens go to a scratch file, and its counts stay in memory."""

import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from nearword.artifact.tokenizer import LONGEST_TOKEN, Tokenizer
from nearword.corpus.documents import Corpus
from nearword.progress import log, step
from nearword.training.batches import BatchWriter

_CHUNKS_REMEMBERED = 500_000
_SLICE_CHARACTERS = 1 << 16
_WHITESPACE = re.compile(r"\s")


@dataclass(frozen=True)
class TokenizedCorpus:
    path: Path
    #: The byte of `path` at which each batch starts.
    batches: Sequence[int]
    counts: Counter[str]
    #: How many of the `documents` held each token.
    document_counts: Counter[str]
    #: Those with at least one token.
    documents: int


def tokenize(corpus: Corpus, tokenizer: Tokenizer, path: Path) -> TokenizedCorpus:
    """Write the tokens of `corpus` to `path`. Memory follows the vocabulary and the longest line."""
    chunks = _Chunks(tokenizer)
    counts: Counter[str] = Counter()
    document_counts: Counter[str] = Counter()
    documents = 0
    with path.open("wb") as file, step("Reading", corpus.size) as advance:
        writer = BatchWriter(file)
        for document in corpus.documents(advance):
            seen: set[str] = set()
            for text in _slices(document.text):
                tokens = list(chain.from_iterable(map(chunks.__getitem__, text.split())))
                counts.update(tokens)
                seen.update(tokens)
                writer.write(tokens)
            if seen:
                writer.end_document()
                document_counts.update(seen)
                documents += 1
    if chunks.overlong:
        log.warning(
            f"Skipped tokens longer than {LONGEST_TOKEN} characters: {chunks.overlong:,}. "
            "Text written without spaces must be split into words first."
        )
    return TokenizedCorpus(path, writer.offsets, counts, document_counts, documents)


class _Chunks(dict[str, tuple[str, ...]]):
    """The tokens of each run of text between whitespace. Most runs recur, and so are split only once."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._split = tokenizer.split
        self.overlong = 0

    def __missing__(self, chunk: str) -> tuple[str, ...]:
        found = self._split(chunk)
        # Interned, `word` and `Word,` share one string, which counting then compares by address.
        tokens = tuple(sys.intern(token) for token in found if len(token) <= LONGEST_TOKEN)
        self.overlong += len(found) - len(tokens)
        if len(chunk) <= LONGEST_TOKEN:
            if len(self) >= _CHUNKS_REMEMBERED:
                self.clear()
            self[chunk] = tokens
        return tokens


def _slices(text: str) -> Iterator[str]:
    """`text` cut at whitespace: as a list of words, a corpus on one line would take ten times its size."""
    start = 0
    while gap := _WHITESPACE.search(text, start + _SLICE_CHARACTERS):
        yield text[start : gap.start()]
        start = gap.end()
    yield text[start:]
