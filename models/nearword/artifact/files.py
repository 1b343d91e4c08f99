"""One version's folder: writing its parts, mapping them, and checking them."""

import hashlib
import os
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from nearword.artifact.manifest import FILE_NAME, FORMAT, Manifest, StoredArray, StoredPart, file_name
from nearword.artifact.part import Part
from nearword.errors import ArtifactError

REMEDY = "Restore this version or promote another."


def write_version(folder: Path, parts: Mapping[str, Part], origin: Mapping[str, Any]) -> Manifest:
    """Fill the empty `folder` and sync it."""
    stored = {
        name: StoredPart(
            required=part.required,
            served=part.served,
            settings=dict(part.settings),
            arrays={key: _write_array(folder / file_name(name, key), array) for key, array in part.arrays.items()},
        )
        for name, part in parts.items()
    }
    values, now = parts["vectors"].arrays["values"], time.time()
    stamp = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime(now))
    draft = Manifest(
        format=FORMAT,
        version=f"{stamp}-00000000",
        created=now,
        words=values.shape[0],
        dim=values.shape[1],
        dtype=values.dtype.name,
        origin=dict(origin),
        parts=stored,
    )
    manifest = draft.model_copy(update={"version": f"{stamp}-{draft.digest()}"})
    write_synced(folder / FILE_NAME, manifest.model_dump_json(indent=1).encode() + b"\n")
    sync_folder(folder)
    return manifest


def map_parts(folder: Path, manifest: Manifest, *, served_only: bool = True) -> dict[str, Part]:
    return {
        name: Part(
            {key: _map_array(folder / file_name(name, key), stored) for key, stored in part.arrays.items()},
            part.settings,
            part.required,
            part.served,
        )
        for name, part in manifest.parts.items()
        if part.served or not served_only
    }


def check(folder: Path, manifest: Manifest, *, thorough: bool, served_only: bool = True) -> None:
    """Raise unless the files match `manifest`.

    Opening must not read gigabytes, so unless `thorough`, only files changed since the manifest are hashed.
    """
    if not manifest.version.endswith(manifest.digest()):
        raise ArtifactError(f"{folder / FILE_NAME}: changed since it was built. {REMEDY}")
    sealed = (folder / FILE_NAME).stat().st_mtime_ns
    for name, stored in manifest.files(served_only=served_only).items():
        path = folder / name
        if not path.is_file():
            raise ArtifactError(f"{path}: missing. {REMEDY}")
        status = path.stat()
        if status.st_size != stored.size:
            raise ArtifactError(f"{path}: {status.st_size:,} bytes where {stored.size:,} were stored. {REMEDY}")
        if (thorough or status.st_mtime_ns > sealed) and checksum(path) != stored.sha256:
            raise ArtifactError(f"{path}: the checksum does not match. {REMEDY}")


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_synced(path: Path, data: bytes) -> None:
    with path.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def sync_folder(folder: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _map_array(path: Path, stored: StoredArray) -> np.ndarray[Any, Any]:
    try:
        array = np.lib.format.open_memmap(path, "r")
    except OSError:
        raise
    except Exception as error:  # the header is Python source, and its parser fails in many ways
        raise ArtifactError(f"{path}: its header is damaged. {REMEDY}") from error
    if array.offset + array.nbytes != stored.size:
        raise ArtifactError(f"{path}: its header does not match its size. {REMEDY}")
    # A plain array, because every operation on an `np.memmap` costs a microsecond more.
    return np.asarray(array)


def _write_array(path: Path, array: np.ndarray[Any, Any]) -> StoredArray:
    array = np.ascontiguousarray(array)
    with path.open("wb") as file:
        # `np.save` reports a full disk as a count of bytes, without saying why.
        np.lib.format.write_array_header_1_0(file, np.lib.format.header_data_from_array_1_0(array))
        file.write(array.reshape(-1).view(np.uint8).data)
        file.flush()
        os.fsync(file.fileno())
    return StoredArray(size=path.stat().st_size, sha256=checksum(path))
