"""The scratch file of tokens, laid out in the batches that gensim's `corpus_file` reader takes."""

from array import array
from typing import BinaryIO

#: gensim reads lines until it holds more than this many tokens, then silently drops the excess.
BATCH_TOKENS = 10_000
# So a full batch ends with one token too many that it can afford to lose. U+001C is a token to C++ but
# whitespace to Python, so it is in no vocabulary, and `str.split` reads the file as if it were not there.
_END_OF_BATCH = b" \x1c\n"


class BatchWriter:
    """Writes tokens between spaces and a document to a line, with a further line break after each batch."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._room = 0
        #: The byte at which each batch starts.
        self.offsets = array("q")
        #: The line at which each batch starts.
        self.first_lines = array("q")
        self.lines = 0

    def write(self, tokens: list[str]) -> None:
        """Add `tokens` to the current document."""
        start = 0
        while start < len(tokens):
            if not self._room:
                self.offsets.append(self._file.tell())
                self.first_lines.append(self.lines)
                self._room = BATCH_TOKENS
            piece = tokens[start : start + self._room]
            start += len(piece)
            self._room -= len(piece)
            self._file.write(" ".join(piece).encode() + (b" " if self._room else _END_OF_BATCH))
            self.lines += not self._room

    def end_document(self) -> None:
        if self._room:
            self._file.write(b"\n")
            self.lines += 1
