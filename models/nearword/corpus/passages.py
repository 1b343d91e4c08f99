"""Text in pieces of one size, whether a corpus is a million short lines or one long one."""

import re
from collections.abc import Iterable, Iterator

from nearword.corpus.documents import Document

_CHARACTERS = 1 << 16
_WHITESPACE = re.compile(r"\s")


def slices(text: str) -> Iterator[str]:
    """`text` cut at whitespace: as a list of words, a corpus on one line would take ten times its size."""
    start = 0
    while gap := _WHITESPACE.search(text, start + _CHARACTERS):
        yield text[start : gap.start()]
        start = gap.end()
    yield text[start:]


def passages(documents: Iterable[Document]) -> Iterator[list[str]]:
    """Runs of consecutive texts, each of about ten thousand words."""
    passage, size = [], 0
    for document in documents:
        for text in slices(document.text):
            passage.append(text)
            size += len(text) + 1
            if size >= _CHARACTERS:
                yield passage
                passage, size = [], 0
    if passage:
        yield passage
