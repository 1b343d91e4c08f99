"""Unpacking a stream, for corpora and vector files alike. Nothing is written to disk, and a bomb is refused early."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable
from copy import copy
from typing import IO, Any

from nearword.errors import InputError

#: What a damaged archive raises. zipfile uses RuntimeError for a password or a method that it lacks.
DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, RuntimeError)
#: How the names start of files that travel with the data.
PAPERWORK = ("readme", "license", "licence", "copying", "notice")
ZIP = (b"PK\3\4", b"PK\5\6")
#: Up to this many unpacked bytes, no ratio can do harm.
HARMLESS_BYTES = 8 << 20

# Vectors shrink to a third or so, and text to between a third and a tenth.
_BOMB_RATIO = 200
_STEP = 1 << 16
# zipfile unpacks all the LZMA that it reads at once, and each byte can make 7,000.
_LZMA_STEP = 1 << 12


def starts_with(stream: Any, magic: bytes | tuple[bytes, ...]) -> bool:
    return bool(stream.peek(16).startswith(magic))


def is_office_document(archive: zipfile.ZipFile) -> bool:
    return not {"[Content_Types].xml", "mimetype"}.isdisjoint(archive.namelist())


class Unpacker:
    """Opens the layers of one stored file. Reading raises `InputError` once they have given too much for its size."""

    def __init__(self, label: str) -> None:
        self._label = label
        self._packed = self._unpacked = 0
        self._zipped = False

    def open_zip(self, file: IO[bytes]) -> zipfile.ZipFile:
        # Its members share one allowance, since they can share their bytes.
        self._packed, self._zipped = file.seek(0, io.SEEK_END), True
        try:
            return zipfile.ZipFile(file)
        except ValueError as error:  # a name that is not UTF-8, or an offset outside the file
            raise zipfile.BadZipFile(error) from error

    def open_entry(self, archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
        method = entry.compress_type
        if method == zipfile.ZIP_BZIP2:
            # zipfile would make gigabytes of one read. bzip2 has checksums of its own.
            entry = copy(entry)
            entry.compress_type, entry.file_size = zipfile.ZIP_STORED, entry.compress_size
            del entry.CRC
        try:
            stream: Any = archive.open(entry)
        except (ValueError, OverflowError) as error:
            raise zipfile.BadZipFile(error) from error
        if method == zipfile.ZIP_BZIP2:
            stream = bz2.BZ2File(stream)
        return _counted(stream.read1, self._give, _LZMA_STEP if method == zipfile.ZIP_LZMA else _STEP)

    def decompress(self, stream: IO[bytes]) -> IO[bytes]:
        """What `stream` holds, or itself if it is not compressed. It stays open."""
        for magic, decompress in _DECOMPRESSORS.items():
            if starts_with(stream, magic):
                return _counted(decompress(_counted(stream.read, self._take)).read, self._give)
        return stream

    def _take(self, size: int) -> None:
        if not self._zipped:
            self._packed += size

    def _give(self, size: int) -> None:
        self._unpacked += size
        if self._unpacked > max(HARMLESS_BYTES, _BOMB_RATIO * self._packed):
            raise InputError(
                f"{self._label}: unpacks to over {_BOMB_RATIO} times its size, like a compression bomb. "
                "If you trust it, unpack it first."
            )


class _Counted(io.RawIOBase):
    def __init__(self, read: Callable[[int], bytes], count: Callable[[int], None], step: int) -> None:
        self._read, self._count, self._step = read, count, step

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._read(min(len(buffer), self._step))
        self._count(len(data))
        buffer[: len(data)] = data
        return len(data)


def _counted(read: Callable[[int], bytes], count: Callable[[int], None], step: int = _STEP) -> IO[bytes]:
    return io.BufferedReader(_Counted(read, count, step), _STEP)


def _unzstd(stream: IO[bytes]) -> Any:
    import pyarrow

    return pyarrow.CompressedInputStream(stream, "zstd")


_DECOMPRESSORS: dict[bytes | tuple[bytes, ...], Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    tuple(b"BZh%d1AY&SY" % level for level in range(1, 10)): bz2.open,
    b"\xfd7zXZ\0": lzma.open,
    b"\x28\xb5\x2f\xfd": _unzstd,
}
