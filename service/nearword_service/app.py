"""The ASGI application: one lean path from a request to its route's handler and back.

A table look-up takes a few microseconds, so a framework's routing, dependency injection and response
validation would be most of its cost. FastAPI serves the OpenAPI document and the pages: see `site`.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable, MutableMapping, Sequence
from importlib import import_module
from time import perf_counter
from typing import Any, TypeAlias

from nearword.errors import NearwordError, UnknownWordError
from nearword.query.resolver import Resolution
from nearword_service import routes as _routes  # noqa: F401 (importing registers them)
from nearword_service.catalog import Catalog
from nearword_service.faults import HttpError, body_of, status_of
from nearword_service.limits import Limits
from nearword_service.metrics import Metrics
from nearword_service.parsing import parse_body, parse_query, read_body
from nearword_service.routing import ROUTES, Call, ModelRequest, Raw, Route, Service, dumps
from nearword_service.scheduler import Scheduler
from nearword_service.settings import Settings

Message: TypeAlias = MutableMapping[str, Any]
Receive: TypeAlias = Callable[[], Awaitable[Message]]
Send: TypeAlias = Callable[[Message], Awaitable[None]]

log = logging.getLogger("nearword.service")

_JSON = b"application/json"
_SITE_PATHS = ("/docs", "/openapi.json")
#: A request of more bytes than this may take over a millisecond, so it leaves the event loop.
_LARGE = 8192


class Application:
    def __init__(self, locations: Sequence[str], settings: Settings) -> None:
        self._settings = settings
        self.service = Service(Catalog(locations, settings.default_model), Limits(settings), Metrics(), Scheduler(2))
        self._routes = {route.path: route for route in ROUTES}
        self._site: Callable[[Message, Receive, Send], Awaitable[None]] | None = None
        for model in self.service.catalog.current.values():
            self.service.metrics.serving(model)

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._live(receive, send)
        started, path = perf_counter(), scope["path"]
        route = self._routes.get(path)
        from_path: dict[str, Any] = {}
        if route is None:
            if path.startswith(_SITE_PATHS):
                return await self._page(scope, receive, send)
            parent, _, from_path["name"] = path.rpartition("/")
            route = self._routes.get(parent + "/{name}")

        status = 200
        headers: list[tuple[bytes, bytes]] = []
        try:
            content_type, body = await self._answer(route, scope, receive, from_path)
        except Exception as error:
            fault = await self._fault(error)
            status, content_type, body = fault[0], _JSON, fault[1]
            if isinstance(error, HttpError):
                headers += error.headers
        headers += (b"content-type", content_type), (b"content-length", b"%d" % len(body))
        # Counted first, so that whoever has the answer finds it in the metrics.
        self.service.metrics.answered(route.path if route else "other", status, perf_counter() - started)
        await send({"type": "http.response.start", "status": status, "headers": headers})
        await send({"type": "http.response.body", "body": body})
        return None

    async def _answer(
        self, route: Route | None, scope: Message, receive: Receive, from_path: dict[str, Any]
    ) -> tuple[bytes, bytes]:
        method, query = scope["method"], scope["query_string"]
        if route is None:
            raise HttpError(404, "unknown_route", "There is no such route. /docs lists them.")
        if method not in route.methods and (method != "HEAD" or "GET" not in route.methods):
            allowed = ", ".join(route.methods)
            raise HttpError(405, "method_not_allowed", f"Use {allowed}.", headers=[(b"allow", allowed.encode())])
        if method == "POST":
            if query:
                raise HttpError(422, "invalid_request", "A POST takes its fields in the body, not the query string.")
            declared = int(dict(scope["headers"]).get(b"content-length", 0))
            body = await read_body(receive, declared, self._settings.max_body_bytes)
            call = Call(self.service, large=len(body) > _LARGE)
            request = await call.work(lambda: parse_body(route, body)) if call.large else parse_body(route, body)
        else:
            call = Call(self.service, large=len(query) > _LARGE)
            request = parse_query(route, query, from_path)

        if not isinstance(request, ModelRequest):
            answer = await route.handler(call, request)
            return answer if isinstance(answer, Raw) else (_JSON, dumps(answer))
        model = call.model = await self.service.catalog.get(request.model)
        try:
            answer = await route.handler(call, request)
        except UnknownWordError as error:
            call.count([Resolution(error.word, None, "unknown")])
            raise
        return _JSON, dumps({"model": model.name, "version": model.version, **answer})  # type: ignore[dict-item]

    async def _fault(self, error: Exception) -> tuple[int, bytes]:
        if not isinstance(error, NearwordError):
            log.error("A request failed.", exc_info=error)
            error = HttpError(500, "internal_error", "The server failed. Its log has the details.")
        fault = error
        try:
            body = await self.service.scheduler.work(lambda: body_of(fault), long=isinstance(fault, UnknownWordError))
        except HttpError:
            # Suggestions are a courtesy that a full pool cannot afford.
            body = body_of(UnknownWordError(str(fault), param=fault.param))
        return status_of(fault), dumps(body)

    async def _page(self, scope: Message, receive: Receive, send: Send) -> None:
        if self._site is None:
            # Importing FastAPI would be a third of the launch.
            site = await asyncio.to_thread(import_module, "nearword_service.site")
            self._site = await asyncio.to_thread(site.create_site, self.service.catalog)
        await self._site(scope, receive, send)

    async def _live(self, receive: Receive, send: Send) -> None:
        await receive()
        await send({"type": "lifespan.startup.complete"})
        await receive()
        self.service.scheduler.close()
        await send({"type": "lifespan.shutdown.complete"})
