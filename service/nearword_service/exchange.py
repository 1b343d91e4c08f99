"""What the middleware and the route know of one request."""

from time import perf_counter

from starlette.types import Scope

from nearword_service.scheduler import Batcher

#: Its key in the ASGI scope.
EXCHANGE = "nearword"
#: A request of more bytes than this may take over a millisecond, so it leaves the event loop.
LARGE = 8192
#: One of more than this waits with others of its size.
BULK = 131_072
JSON = (b"content-type", b"application/json")


class Exchange:
    __slots__ = ("admin", "arrived", "batcher", "begun", "body", "error", "headers", "route", "unread")
    #: Set on admission.
    batcher: Batcher

    def __init__(self, scope: Scope) -> None:
        self.arrived = perf_counter()
        #: By their names in lower case.
        self.headers: dict[bytes, bytes] = dict(scope["headers"])
        #: The client may have more of a body to send.
        self.unread = (
            scope.get("method") != "GET" or b"content-length" in self.headers or b"transfer-encoding" in self.headers
        )
        self.body = b""
        #: The caller has the admin key.
        self.admin = False
        #: The template of the path, once one of Nearword's routes has the request.
        self.route: str | None = None
        #: The answer's status has been sent.
        self.begun = False
        #: Why it failed.
        self.error: Exception | None = None
