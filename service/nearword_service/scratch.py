"""Where a server writes."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from nearword.errors import InvalidRequestError
from nearword_service.settings import Settings


@contextmanager
def scratch_folder(settings: Settings) -> Iterator[Path]:
    """An empty folder for one run's workers to share. With `--scratch`, caches go beside it, and outlive it."""
    home = settings.scratch and settings.scratch.absolute()
    try:
        if home:
            home.mkdir(parents=True, exist_ok=True)
        run = tempfile.TemporaryDirectory(prefix="nearword-", dir=home, ignore_cleanup_errors=True)
    except OSError:
        raise InvalidRequestError(
            f"Cannot write to {home or 'a temporary folder'}. Name a writable folder with --scratch."
        ) from None
    with run as folder:
        if home:
            os.environ.setdefault("NEARWORD_CACHE", str(home / "cache"))
            os.environ.setdefault("NUMBA_CACHE_DIR", str(home / "numba"))
            tempfile.tempdir = os.environ["TMPDIR"] = folder
        os.environ.pop("PROMETHEUS_MULTIPROC_DIR", None)
        if settings.workers > 1:
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        yield Path(folder)
