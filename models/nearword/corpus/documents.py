"""A corpus as a stream of documents."""

import io
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from nearword.corpus.files import STDIN, find_files, read_lines, stored_size
from nearword.errors import InvalidRequestError


class Document(NamedTuple):
    #: The line's number, counted from 1 through all the files.
    id: str
    text: str
    #: What the source says of the document besides its text. A line of plain text has nothing.
    fields: Mapping[str, Any]


class Corpus:
    """Text files, folders of them and `-` for standard input: a document for each line that is not blank.

    Only the current line is held in memory. Standard input and pipes can be read only once.
    """

    def __init__(self, sources: Sequence[Path], *, encoding: str = "utf-8") -> None:
        if not sources:
            raise InvalidRequestError("no corpus: name a text file, a folder of them, or - for standard input")
        try:
            io.TextIOWrapper(io.BytesIO(), encoding=encoding)
        except LookupError:
            message = f"--encoding {encoding} is unknown: use a name such as utf-8, utf-16 or cp1252"
            raise InvalidRequestError(message, param="encoding") from None
        self.encoding = encoding
        self.files = [path for source in sources for path in find_files(Path(source))]

    def __iter__(self) -> Iterator[Document]:
        return self.documents()

    @property
    def names(self) -> list[str]:
        """The files' names without their folders, which are nobody else's business."""
        return ["standard input" if path == STDIN else path.name for path in self.files]

    @property
    def size(self) -> int | None:
        """Bytes as stored, or None if a source is a stream."""
        sizes = [stored_size(path) for path in self.files]
        return None if None in sizes else sum(filter(None, sizes))

    def documents(self, advance: Callable[[float], object] = lambda _: None) -> Iterator[Document]:
        """`advance` is told, now and then, how much more of `size` has been read."""
        lines = chain.from_iterable(read_lines(path, self.encoding, advance) for path in self.files)
        return (Document(str(number), line, {}) for number, line in enumerate(lines, 1) if line)
