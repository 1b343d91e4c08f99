"""Opening a version for service: fetched, proven sound, and warm."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path
from weakref import WeakKeyDictionary, finalize

from nearword.model import Model
from nearword.store.store import Store, StoreUnavailableError
from nearword.store.user_cache import cache_folder
from nearword_service.catalog.file_states import FileStates

_LONGEST_REST = 600


def warmed(model: Model) -> Model:
    """Read the indexes and compile any tokenizer or kernel now, so that no request waits for them."""
    documents = model.artifact.documents
    for space in [model.artifact.space, *([documents.space] if documents is not None else [])]:
        if space.list_count:
            _ = space.index
    if model.artifact.subwords:
        model.artifact.subwords.vector("a")
    if model.artifact.doc2vec:
        model.document_vectors([model.words(1)]).counted()
    return model


class Opener:
    """Opens one model's versions, and frees a download once no worker has it open."""

    def __init__(self, store: Store, scratch: Path) -> None:
        self.store = store
        self._holds = scratch / "holds" / hashlib.sha256(os.fsencode(store.location)).hexdigest()[:16]
        self._files: WeakKeyDictionary[Model, FileStates] = WeakKeyDictionary()
        self._released: list[str] = []

    def open(self, version: str | None, *, thorough: bool = False) -> Model:
        """Unless `thorough`, files that have not changed since they were last hashed are not hashed again."""
        manifest = self.store.manifest(version)
        with suppress(OSError):  # on a full disk: without the hold, the download is only freed too early
            self._holds.mkdir(parents=True, exist_ok=True)
            (self._holds / f"{manifest.version}.{os.getpid()}").touch()
        try:
            files = FileStates(self.store.fetch(manifest), manifest)
            proof = files.fingerprint()
            model = Model(self.store, manifest.version, verify=thorough or not (proof is None or _is_kept(proof)))
            if proof:
                with suppress(OSError):
                    (cache_folder("verified") / proof).touch()
            self._files[model] = files
            finalize(model, self._released.append, manifest.version)
            return warmed(model)
        except Exception:
            self.close(manifest.version)
            raise

    def any_released(self) -> bool:
        """Whether a version has left memory since the last call. A request can hold one well after it is closed."""
        released = bool(self._released)
        self._released.clear()
        return released

    def overwritten(self, model: Model) -> bool:
        return self._files[model].overwritten()

    def announce(self, version: str) -> None:
        """Tell the workers that start later which version this one serves."""
        with suppress(OSError):
            (self._holds / "serving").write_text(version)

    def announced(self) -> str | None:
        path = self._holds / "serving"
        return path.read_text() if path.exists() else None

    def close(self, version: str) -> None:
        (self._holds / f"{version}.{os.getpid()}").unlink(missing_ok=True)
        if not any(self._holds.glob(f"{version}.*")):
            self.store.release(version)


def forget_holds(scratch: Path, pid: int) -> None:
    for hold in scratch.glob(f"holds/*/*.{pid}"):
        hold.unlink()


def rest_after(error: Exception, seconds: float, failures: int = 1) -> float:
    """How long to leave a version alone that took `seconds` to fail: hashing gigabytes must not become a loop."""
    factor = 1 if isinstance(error, StoreUnavailableError) else min(10 * failures, 100)
    return min(seconds * factor, _LONGEST_REST)


def _is_kept(proof: str) -> bool:
    try:
        return (cache_folder("verified") / proof).exists()
    except OSError:
        return False
