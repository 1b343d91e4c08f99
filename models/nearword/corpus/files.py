"""Finding a corpus's files and reading their lines, whatever they are packed in."""

import io
import lzma
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from pathlib import Path, PurePath
from typing import IO

from smart_open.compression import compression_wrapper

from nearword.errors import InputError

STDIN = Path("-")
_LINES_PER_REPORT = 256


def find_files(source: Path) -> list[Path]:
    """`source` itself, or a folder's visible files at any depth, in an order that is the same everywhere."""
    if source == STDIN:
        return [source]
    if not source.exists():
        raise InputError(f"{source} does not exist: name a text file, a folder of them, or - for standard input")
    if not source.is_dir():
        return [source]
    files = sorted(path for path in source.rglob("*") if _visible(path.relative_to(source)) and path.is_file())
    if not files:
        raise InputError(f"the folder {source} holds no files: name a text file or a folder of them")
    return files


def stored_size(path: Path) -> int | None:
    """None for standard input and pipes."""
    return path.stat().st_size if path != STDIN and path.is_file() else None


def read_lines(path: Path, encoding: str, advance: Callable[[float], object]) -> Iterator[str]:
    """Every line, stripped. `advance` is told how much more of `stored_size` has been read."""
    label = "standard input" if path == STDIN else str(path)
    size, reported = stored_size(path), 0
    try:
        with nullcontext(sys.stdin.buffer) if path == STDIN else path.open("rb") as stored:
            for name, stream in _unpack(stored, label):
                for number, line in enumerate(_decode(stream, name, encoding), 1):
                    yield line
                    if size and number % _LINES_PER_REPORT == 0:
                        position = stored.tell()
                        advance(position - reported)
                        reported = position
    # zipfile raises RuntimeError for a password, and smart_open ImportError for a codec that is not installed.
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, RuntimeError, ImportError) as error:
        raise InputError(f"cannot read {label} ({error}): check that it is whole and readable") from error
    advance((size or 0) - reported)


def _visible(path: PurePath) -> bool:
    return not any(part.startswith(".") for part in path.parts)


def _unpack(stored: IO[bytes], label: str) -> Iterator[tuple[str, IO[bytes]]]:
    if not label.lower().endswith(".zip"):
        yield label, compression_wrapper(stored, "rb", filename=label.lower())
        return
    with zipfile.ZipFile(stored) as archive:
        for member in archive.infolist():
            if not member.is_dir() and _visible(PurePath(member.filename)):
                with archive.open(member) as stream:
                    yield f"{member.filename} in {label}", stream


def _decode(stream: IO[bytes], label: str, encoding: str) -> Iterator[str]:
    remedy = "convert it to plain text, or name its encoding with --encoding"
    text, number = io.TextIOWrapper(stream, encoding=encoding), 0
    try:
        for line in text:
            number += 1
            # Archives and UTF-16 can pass for UTF-8, and would train as nonsense.
            if "\0" in line:
                raise InputError(f"{label}, line {number}: a NUL byte, so this is not {encoding} text: {remedy}")
            # Files joined with `cat` have a byte order mark in the middle too.
            line = line.removeprefix("\ufeff").strip()
            yield line
    except UnicodeError as error:
        # Decoding runs a block ahead of the lines handed out.
        ahead = error.object.count(b"\n", 0, error.start) if isinstance(error, UnicodeDecodeError) else 0
        raise InputError(f"{label}, line {number + ahead + 1}: not {encoding} text: {remedy}") from error
    finally:
        # The wrapper would close the stream, and standard input is not ours to close.
        text.detach()
