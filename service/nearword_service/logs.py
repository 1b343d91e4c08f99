"""The server's log: one JSON object a line, and never a caller's text."""

import logging
import re
import secrets
import sys
import traceback
from datetime import UTC, datetime
from itertools import count
from time import monotonic
from typing import Any

import orjson

from nearword.errors import NearwordError
from nearword.progress import log
from nearword_service.messages import Request
from nearword_service.settings import Settings

_WELL_FORMED_ID = re.compile(rb"[\w.:=+/-]{1,128}")
_MOST_LINES_A_SECOND = 20


def configure(settings: Settings) -> None:
    text = settings.log_format == "text" or (settings.log_format == "auto" and sys.stderr.isatty())
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_TextFormatter() if text else _JsonFormatter())
    logging.basicConfig(handlers=[handler], force=True)
    logging.captureWarnings(True)
    log.handlers.clear()
    log.setLevel(logging.INFO)


def event(level: int, message: str, *, error: BaseException | None = None, **fields: object) -> None:
    log.log(level, message, exc_info=error, extra={"fields": fields})


class RequestLog:
    def __init__(self, settings: Settings) -> None:
        self._everything, self._slow = settings.access_log, settings.slow_seconds
        self._ids = map((secrets.token_hex(8).encode() + b"%08x").__mod__, count())
        self._second, self._lines = 0, 0

    def identify(self, request: Request) -> bytes:
        given = request.headers.get(b"x-request-id")
        return given if given and _WELL_FORMED_ID.fullmatch(given) else next(self._ids)

    def answered(
        self, request_id: bytes, request: Request, status: int, seconds: float, error: Exception | None
    ) -> None:
        notable = error is not None or seconds > self._slow
        if not (self._everything or (notable and self._has_room(status))):
            return
        event(
            logging.ERROR if status == 500 else logging.WARNING if notable else logging.INFO,
            "A request failed." if error else "A request was slow." if notable else "A request was answered.",
            error=error if status == 500 else None,
            request_id=request_id.decode(),
            method=request.method,
            route=request.route.path if request.route else "other",
            status=status,
            milliseconds=round(1000 * seconds, 2),
            **({"code": error.code} if isinstance(error, NearwordError) else {}),
        )

    def _has_room(self, status: int) -> bool:
        """A flood of refusals must not become a flood of lines. The metrics count them all."""
        if (second := int(monotonic())) != self._second:
            self._second, self._lines = second, 0
        self._lines += 1
        return self._lines <= _MOST_LINES_A_SECOND or status == 500


def _fields(record: logging.LogRecord) -> dict[str, Any]:
    fields = dict(getattr(record, "fields", {}))
    if record.exc_info and (error := record.exc_info[1]):
        # An exception's message can quote the request, so only its kind and its place are kept.
        frames = traceback.extract_tb(error.__traceback__)
        fields |= {
            "exception": type(error).__name__,
            "stack": [f"{at.filename}:{at.lineno} {at.name}" for at in frames],
        }
    return fields


def _message(record: logging.LogRecord) -> str:
    message = record.getMessage()
    # After its first line, asyncio prints objects, which can be requests.
    return message.partition("\n")[0].partition("(")[0] if record.name == "asyncio" else message


class _JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "message": _message(record).encode(errors="backslashreplace").decode(),
            "pid": record.process,
        }
        return orjson.dumps(line | _fields(record)).decode()


class _TextFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return " ".join([_message(record), *(f"{name}={value}" for name, value in _fields(record).items())])
