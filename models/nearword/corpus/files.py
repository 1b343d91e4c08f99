"""Finding a corpus's files and opening them, whatever they are packed in."""

import bz2
import gzip
import io
import lzma
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePath
from typing import IO, Any, NamedTuple, TypeVar

from nearword.errors import InputError, InvalidRequestError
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
_PAPERWORK = ("readme", "license", "licence", "copying", "notice")
_ITEMS_PER_REPORT = 256


class Member(NamedTuple):
    """One file's unpacked bytes."""

    #: What messages call it.
    label: str
    suffix: str
    stream: IO[bytes]

    def starts_with(self, magic: bytes | tuple[bytes, ...]) -> bool:
        return bool(self.stream.peek(16).startswith(magic))  # type: ignore[attr-defined]


def check_encoding(encoding: str) -> None:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding=encoding)
    except LookupError:
        message = f"--encoding {encoding} is unknown: use a name such as utf-8, utf-16 or cp1252"
        raise InvalidRequestError(message, param="encoding") from None


def find_files(source: Path) -> list[Path]:
    """`source` itself, or a folder's visible files at any depth, in an order that is the same everywhere."""
    if source == STDIN:
        return [source]
    if not source.exists():
        raise InputError(f"{source} does not exist: name a file, a folder of them, or - for standard input")
    if not source.is_dir():
        return [source]
    names = _data_files(sorted(path.relative_to(source) for path in source.rglob("*") if path.is_file()), str(source))
    if not names:
        raise InputError(f"the folder {source} holds no files: name a file or a folder of them")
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
    # zipfile raises RuntimeError for a password.
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, RuntimeError) as error:
        cause = " ".join(str(error).split())
        raise InputError(f"cannot read {label} ({cause}): check that it is whole and readable") from error
    advance((size or 0) - reported)


def decode(member: Member, encoding: str) -> Iterator[str]:
    """Every line, with its line break as a line feed."""
    remedy = "convert it to plain text, or name its encoding with --encoding"
    text, number = io.TextIOWrapper(member.stream, encoding=encoding), 0
    try:
        for line in text:
            number += 1
            # Archives and UTF-16 can pass for UTF-8, and would train as nonsense.
            if "\0" in line:
                raise InputError(f"{member.label}, line {number}: a NUL byte, so this is not {encoding} text: {remedy}")
            # Files joined with `cat` have a byte order mark in the middle too.
            line = line.removeprefix("\ufeff")
            yield line
    except UnicodeError as error:
        # Decoding runs a block ahead of the lines handed out.
        ahead = error.object.count(b"\n", 0, error.start) if isinstance(error, UnicodeDecodeError) else 0
        raise InputError(f"{member.label}, line {number + ahead + 1}: not {encoding} text: {remedy}") from error
    finally:
        # The wrapper would close the stream, and standard input is not ours to close.
        if not text.closed:
            text.detach()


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
    return (_suffix(path.with_suffix("")) if path.suffix.lower() in _PACKED_SUFFIXES else path.suffix).lower()


def _data_files(names: Iterable[PurePath], holder: str) -> list[PurePath]:
    names = [name for name in names if not any(part.startswith((".", *_SPARK_MARKERS)) for part in name.parts)]
    tables = [name for name in names if _suffix(name) in TABLE_SUFFIXES]
    others = [name for name in names if _suffix(name) not in TABLE_SUFFIXES]
    if tables and others and all(name.name.lower().startswith(_PAPERWORK) for name in others):
        log.warning(f"{holder}: reading the tables, and not {', '.join(map(str, others[:5]))}")
        return tables
    return names


def _unzstd(stream: IO[bytes]) -> IO[bytes]:
    import pyarrow

    return io.BufferedReader(pyarrow.CompressedInputStream(_Lent(stream), "zstd"))


class _Lent(io.RawIOBase):
    """A stream for Arrow, which closes whatever it is given."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream

    def read(self, size: int = -1) -> bytes:
        return self._stream.read(size)

    def readable(self) -> bool:
        return True


_DECOMPRESSORS: dict[bytes | tuple[bytes, ...], Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    tuple(b"BZh%d1AY&SY" % level for level in range(1, 10)): bz2.open,
    b"\xfd7zXZ\0": lzma.open,
    b"\x28\xb5\x2f\xfd": _unzstd,
}


def _unpack(member: Member) -> Iterator[Member]:
    if not member.starts_with(b"PK\3\4"):
        yield from _decompress(member)
        return
    with rewindable(member.stream) as file, zipfile.ZipFile(file) as archive:
        entries = {PurePath(entry.filename): entry for entry in archive.infolist() if not entry.is_dir()}
        if entries.keys() & {PurePath("[Content_Types].xml"), PurePath("mimetype")}:
            raise InputError(f"{member.label} is a spreadsheet or office document: save it as CSV or plain text")
        for name in _data_files(entries, member.label):
            with archive.open(entries[name]) as stream:
                yield from _decompress(Member(f"{name} in {member.label}", _suffix(name), stream))


def _decompress(member: Member) -> Iterator[Member]:
    for magic, decompress in _DECOMPRESSORS.items():
        if member.starts_with(magic):
            with decompress(member.stream) as stream:
                yield member._replace(stream=stream)
            return
    yield member
