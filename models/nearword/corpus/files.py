"""Finding a corpus's files and opening them, whatever they are packed in."""

import io
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path, PurePath
from typing import IO, NamedTuple, TypeVar

from nearword.corpus.packing import DAMAGE, PAPERWORK, ZIP, Unpacker, is_office_document, starts_with
from nearword.errors import InputError, InvalidRequestError, quote
from nearword.progress import log

T = TypeVar("T")

STDIN = Path("-")
#: The format that each ending of a name stands for.
TABLE_SUFFIXES = {
    **dict.fromkeys((".csv", ".tsv", ".tab"), "delimited"),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "json"),
    ".parquet": "parquet",
}
_PACKED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
_SPARK_MARKERS = ("_SUCCESS", "_metadata", "_common_metadata", "_committed_", "_started_")
_ITEMS_PER_REPORT = 256
# Whole corpora come as one line: text8 is 100 MB, and fastText's fil9 is 713 MB.
_LONGEST_LINE = 1 << 30
_PIECE = 1 << 20


class Member(NamedTuple):
    """One file's unpacked bytes."""

    #: What messages call it.
    label: str
    suffix: str
    stream: IO[bytes]

    def starts_with(self, magic: bytes | tuple[bytes, ...]) -> bool:
        return starts_with(self.stream, magic)


def check_encoding(encoding: str) -> None:
    try:
        "".encode(encoding)
    except (LookupError, ValueError):
        message = f"--encoding {quote(encoding)} is unknown. Use a name such as utf-8, utf-16 or cp1252."
        raise InvalidRequestError(message, param="encoding") from None


def find_files(source: Path) -> list[Path]:
    """`source` itself, or a folder's visible files at any depth, in an order that is the same everywhere."""
    if source == STDIN:
        return [source]
    if not source.exists():
        raise InputError(f"{source} does not exist. Name a file, a folder of them, or - for standard input.")
    if not source.is_dir():
        return [source]
    names = _data_files(sorted(path.relative_to(source) for path in source.rglob("*") if path.is_file()), str(source))
    if not names:
        raise InputError(f"The folder {source} holds no files. Name a file or a folder of them.")
    return [source / name for name in names]


def stored_size(path: Path) -> int | None:
    """None for standard input and pipes."""
    return path.stat().st_size if path != STDIN and path.is_file() else None


def read_file(
    path: Path, reader: Callable[[Member], Iterable[T]], advance: Callable[[float], object] = lambda _: None
) -> Iterator[T]:
    """What `reader` makes of each file packed in `path`. `advance` is told how much more of `stored_size` is read."""
    label = "standard input" if path == STDIN else str(path)
    size, reported = stored_size(path), 0
    try:
        with _open(path) as stored:
            for member in _unpack(Member(label, _suffix(path), stored)):
                for number, item in enumerate(reader(member), 1):
                    yield item
                    if size and number % _ITEMS_PER_REPORT == 0 and (position := stored.tell()) > reported:
                        advance(position - reported)
                        reported = position
    except DAMAGE as error:
        cause = " ".join(str(error).split())
        raise InputError(f"Cannot read {label} ({cause}). Check that it is whole and readable.") from error
    advance((size or 0) - reported)


def decode(member: Member, encoding: str) -> Iterator[str]:
    """Every line, with its line break as a line feed."""
    remedy = "Convert it to plain text, or name its encoding with --encoding."
    text, number = io.TextIOWrapper(member.stream, encoding=encoding), 0
    try:
        pieces = iter(partial(text.readline, _PIECE), "")
        for line in pieces:
            if len(line) == _PIECE and "\0" not in line:
                line = _whole_line(line, pieces, f"{member.label}, line {number + 1}")
            number += 1
            # Archives and UTF-16 can pass for UTF-8, and would train as nonsense.
            if "\0" in line:
                raise InputError(f"{member.label}, line {number}: a NUL byte, so this is not {encoding} text. {remedy}")
            # Files joined with `cat` have a byte order mark in the middle too.
            line = line.removeprefix("\ufeff")
            yield line
    except UnicodeError as error:
        # Decoding runs a block ahead of the lines handed out.
        ahead = error.object.count(b"\n", 0, error.start) if isinstance(error, UnicodeDecodeError) else 0
        raise InputError(f"{member.label}, line {number + ahead + 1}: not {encoding} text. {remedy}") from error
    finally:
        # The wrapper would close the stream, and standard input is not ours to close.
        if not text.closed:
            text.detach()


def _whole_line(piece: str, pieces: Iterator[str], place: str) -> str:
    # As UTF-8, so that the limit is on memory, whatever the script.
    line = bytearray(piece.encode())
    while not piece.endswith("\n") and (piece := next(pieces, "")):
        line += piece.encode()
        if len(line) > _LONGEST_LINE:
            raise InputError(f"{place}: longer than {_LONGEST_LINE >> 30} GiB. Break it into lines, as `fold -s` does.")
    return line.decode()


@contextmanager
def rewindable(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    """`stream` if it is a plain file, else a scratch copy: zip and Parquet keep their contents list at the end."""
    if isinstance(getattr(stream, "raw", None), io.FileIO) and stream.seekable():
        yield stream
        return
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(stream, copy)
        yield copy


@contextmanager
def _open(path: Path) -> Iterator[IO[bytes]]:
    with ExitStack() as stack:
        if path == STDIN:
            stream = io.BufferedReader(sys.stdin.buffer)  # type: ignore[type-var]
            stack.callback(stream.detach)
            yield stream
        else:
            yield stack.enter_context(path.open("rb"))


def _suffix(path: PurePath) -> str:
    return next((end for end in map(str.lower, reversed(path.suffixes)) if end not in _PACKED_SUFFIXES), "")


def _data_files(names: Iterable[PurePath], holder: str) -> list[PurePath]:
    names = [name for name in names if not any(part.startswith((".", *_SPARK_MARKERS)) for part in name.parts)]
    tables = [name for name in names if _suffix(name) in TABLE_SUFFIXES]
    others = [name for name in names if _suffix(name) not in TABLE_SUFFIXES]
    if tables and others and all(name.name.lower().startswith(PAPERWORK) for name in others):
        log.warning(f"{holder}: reading the tables, and not {', '.join(map(str, others[:5]))}")
        return tables
    return names


def _unpack(member: Member) -> Iterator[Member]:
    unpacker = Unpacker(member.label)
    if not member.starts_with(ZIP):
        yield member._replace(stream=unpacker.decompress(member.stream))
        return
    with rewindable(member.stream) as file, unpacker.open_zip(file) as archive:
        if is_office_document(archive):
            raise InputError(f"{member.label} is a spreadsheet or office document. Save it as CSV or plain text.")
        entries = {PurePath(entry.filename): entry for entry in archive.infolist() if entry.filename[-1:] != "/"}
        for name in _data_files(entries, member.label):
            stream = unpacker.decompress(unpacker.open_entry(archive, entries[name]))
            yield Member(f"{name} in {member.label}", _suffix(name), stream)
