"""What a connection and the application hand each other."""

from time import perf_counter
from typing import TYPE_CHECKING, NamedTuple

from nearword_service.faults import HttpError

if TYPE_CHECKING:
    from nearword_service.routing import Route

JSON = b"application/json"


class Request:
    __slots__ = ("admin", "arrived", "body", "headers", "keep_alive", "method", "path", "query", "refusal", "route")

    def __init__(self, method: str, path: str, query: bytes, headers: dict[bytes, bytes], keep_alive: bool) -> None:
        self.method, self.path, self.query, self.keep_alive = method, path, query, keep_alive
        #: By their names in lower case.
        self.headers = headers
        self.body = b""
        self.arrived = perf_counter()
        self.route: Route | None = None
        self.admin = False
        #: The answer, if it is settled before any handler runs.
        self.refusal: HttpError | None = None


class Response(NamedTuple):
    status: int
    #: Whole lines, each with its CRLF. The connection adds those about length, time and itself.
    headers: bytes
    body: bytes
