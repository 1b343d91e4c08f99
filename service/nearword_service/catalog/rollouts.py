"""Following a model's `current`. Whatever goes wrong, the version being served stays, as long as it is sound."""

import logging
import threading
from time import monotonic

from nearword import memory
from nearword.errors import ArtifactError, NearwordError, UnknownVersionError
from nearword.store.store import StoreUnavailableError
from nearword_service.background import repeat
from nearword_service.catalog.opening import rest_after
from nearword_service.catalog.versions import Versions
from nearword_service.telemetry.logs import event
from nearword_service.telemetry.metrics import Metrics, Outcome

_TIDYING_SECONDS = 10
#: Until an overwritten file is noticed, answers can be wrong. A look costs a `stat` of each file.
_CHECKING_SECONDS = 0.25


class Follower:
    def __init__(self, versions: Versions, metrics: Metrics, interval: float) -> None:
        self._versions, self._metrics, self._interval = versions, metrics, interval
        self._store = versions.opener.store
        self._wanted: str | None = None
        self._failures, self._retry_at = 0, 0.0
        #: Why the last look failed, so that one fault is one line.
        self._reason: str | None = None

    def run_until(self, stopped: threading.Event) -> None:
        # On two threads, so that a slow store or download cannot keep damage from being found.
        interval = self._interval or _TIDYING_SECONDS
        repeat(self._poll, interval, stopped)
        repeat(self._versions.check_files, min(interval, _CHECKING_SECONDS), stopped)

    def _poll(self) -> None:
        try:
            self._look()
            if self._versions.tidy() or self._versions.opener.any_released():
                memory.give_back()
        except Exception as error:
            self._failed(error)

    def _look(self) -> None:
        try:
            follows = self._interval and not self._versions.fixed
            wanted = self._store.pointer() if follows else self._versions.current.version
            if wanted is None:
                raise StoreUnavailableError(f"{self._store.location}/current: missing.")
        except (NearwordError, OSError) as error:
            return self._failed(error)
        if wanted != self._wanted:
            self._wanted, self._failures, self._retry_at = wanted, 0, 0
        if wanted == self._versions.current.version and not self._versions.damaged:
            self._recovered()
        elif monotonic() >= self._retry_at:
            self._roll_out(wanted)
        return None

    def _roll_out(self, version: str) -> None:
        with self._versions.lock:
            started, old = monotonic(), self._versions.current
            try:
                new = self._versions.opener.open(version, thorough=True)
            except Exception as error:
                self._failures += 1
                self._retry_at = monotonic() + rest_after(error, monotonic() - started, self._failures)
                self._failed(error)
                return
            self._metrics.serving(new, in_place_of=old)
            self._metrics.reloaded(new.name, "success")
            self._versions.swap(new)
        event(logging.INFO, "Serving a new version.", model=new.name, version=version, previous=old.version)
        self._reason = None

    def _failed(self, error: Exception) -> None:
        outcome: Outcome = "error"
        if isinstance(error, ArtifactError | UnknownVersionError):
            outcome = "damaged"
        elif isinstance(error, StoreUnavailableError | OSError):
            outcome = "unavailable"
        current = self._versions.current
        self._metrics.reloaded(current.name, outcome)
        # No request has a part in a reload, so the error's own words are safe to log.
        if (reason := str(error) or type(error).__name__) != self._reason:
            self._reason = reason
            fate = "the model stays out of service" if self._versions.damaged else "the old version stays"
            message = f"A reload failed, and {fate}."
            event(logging.ERROR, message, model=current.name, serving=current.version, outcome=outcome, reason=reason)

    def _recovered(self) -> None:
        if self._reason is not None:
            self._reason = None
            self._metrics.serving(self._versions.current)
            event(logging.INFO, "Reloading works again.", model=self._store.name)
