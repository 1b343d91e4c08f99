"""Scratch folders in TMPDIR that outlive a killed build only until the next one."""

import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

_PREFIX = "nearword-train-"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with _claim(Path(tempfile.gettempdir(), _PREFIX + uuid.uuid4().hex)) as folder:
        folder.mkdir(mode=0o700)
        yield folder


def clear_remains() -> None:
    """Delete each scratch folder whose lock is free, as it is once its process has died."""
    for path in list(Path(tempfile.gettempdir()).glob(f"{_PREFIX}{'[0-9a-f]' * 32}*")):
        # A held lock times out, which is an OSError, and so is another user's.
        with suppress(OSError), _claim(path.with_suffix(""), timeout=0):
            pass


@contextmanager
def _claim(folder: Path, timeout: float = -1) -> Iterator[Path]:
    """Hold the folder's lock, and delete both at the end. The lock lies beside it, so that it can come first."""
    lock = folder.with_suffix(".lock")
    with FileLock(lock, timeout=timeout, mode=0o600):
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)
            with suppress(OSError):
                lock.unlink()
