"""A lock among writers on different machines: an object that only one of them can create."""

import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from nearword.artifact.remote import Remote
from nearword.artifact.store import StoreUnavailableError
from nearword.progress import log

if TYPE_CHECKING:
    from obstore import ObjectMeta

_NAME = ".lock"
#: Seconds without a renewal after which the holder counts as dead.
TERM = 30.0


class Lease:
    """The holder keeps rewriting the object. Waiters time its silence themselves, so no two clocks need agree."""

    def __init__(self, remote: Remote) -> None:
        self._remote = remote
        self._threads = threading.RLock()
        self._owner: bytes | None = None

    @contextmanager
    def held(self) -> Iterator[None]:
        """A thread that holds the lease may take it again."""
        with self._threads:
            if self._owner:
                if not self._renew():
                    raise StoreUnavailableError(f"{self._remote.location}: another writer took over. Try again.")
                yield
                return
            self._owner = owner = self._acquire()
            done = threading.Event()
            renewer = threading.Thread(target=self._keep, args=(done,), daemon=True)
            renewer.start()
            try:
                yield
            finally:
                done.set()
                renewer.join()
                with suppress(StoreUnavailableError):  # then the lease runs out by itself
                    if self._is_held_by(owner):
                        self._remote.delete([_NAME])
                self._owner = None

    def _acquire(self) -> bytes:
        owner, seen, since = uuid.uuid4().hex.encode(), None, time.monotonic()
        while True:
            found = self._remote.stat(_NAME)
            if found and found != seen:
                if seen is None:
                    log.info("Waiting for another writer to %s.", self._remote.location)
                seen, since = found, time.monotonic()
            if (found is None or time.monotonic() - since > TERM) and self._claim(owner, found):
                return owner
            time.sleep(TERM / 100)

    def _keep(self, done: threading.Event) -> None:
        while not done.wait(TERM / 6):
            with suppress(StoreUnavailableError):
                self._renew()

    def _renew(self) -> bool:
        found = self._remote.stat(_NAME)
        return bool(found and self._owner and self._is_held_by(self._owner) and self._claim(self._owner, found))

    def _claim(self, owner: bytes, found: "ObjectMeta | None") -> bool:
        # A swap can lose to this very owner: to its other thread, or to a first try whose answer never came.
        return self._remote.swap(_NAME, owner + uuid.uuid4().hex.encode(), found) or self._is_held_by(owner)

    def _is_held_by(self, owner: bytes) -> bool:
        try:
            return b"".join(self._remote.chunks(_NAME)).startswith(owner)
        except FileNotFoundError:
            return False
