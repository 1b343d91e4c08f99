"""Answering any failure in the one error shape."""

from contextlib import suppress
from functools import partial

import orjson
from fastapi.exception_handlers import http_exception_handler
from fastapi.routing import APIRoute
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Router
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from nearword.errors import NearwordError, UnknownWordError
from nearword.query.results import Json
from nearword_service.exchange import EXCHANGE, JSON, Exchange
from nearword_service.faults import HttpError, body_of, status_of, unknown_route
from nearword_service.routing.access import matching_routes
from nearword_service.service import Service


class ErrorAnswers:
    def __init__(self, app: ASGIApp, service: Service, router: Router) -> None:
        self.app, self._lane, self._router = app, service.lanes.ordinary, router

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        try:
            return await self.app(scope, receive, send)
        except Exception as error:
            if scope[EXCHANGE].begun:
                raise
            fault = self._unrouted(scope, error) if isinstance(error, HTTPException) else error
            start, body = await self._answer(scope[EXCHANGE], fault)
            del fault  # its traceback holds this frame
        await send(start)
        return await _send_body(scope[EXCHANGE], body, receive, send)

    def _unrouted(self, scope: Scope, error: HTTPException) -> Exception:
        if error.status_code != 405:
            return unknown_route() if error.status_code == 404 else error
        # The router names only the methods of the first route with this path.
        routes = matching_routes(self._router, scope)
        allowed = ", ".join(sorted({method for route in routes for method in route.methods or ()})) or "GET"
        return HttpError(405, "method_not_allowed", f"Use {allowed}.", headers=[(b"allow", allowed.encode())])

    async def _answer(self, exchange: Exchange, error: Exception) -> tuple[Message, bytes]:
        exchange.error = error
        if not isinstance(error, NearwordError):
            error = HttpError(500, "internal_error", "The server failed. Its log has the details.")
        body = orjson.dumps(await self._body_of(error, exchange))
        headers = [
            JSON,
            (b"content-length", b"%d" % len(body)),
            *(error.headers if isinstance(error, HttpError) else ()),
        ]
        if exchange.unread and b"expect" in exchange.headers:
            # A client that asked first may never send its body, and its next request would pass for that.
            headers.append((b"connection", b"close"))
            exchange.unread = False
        return {"type": "http.response.start", "status": status_of(error), "headers": headers}, body

    async def _body_of(self, error: NearwordError, exchange: Exchange) -> Json:
        if isinstance(error, UnknownWordError):
            # Suggestions are a courtesy: a full pool cannot afford them, and their failure must not cost the answer.
            if not self._lane.full:
                with suppress(Exception):
                    return await self._lane.run(partial(body_of, error), exchange.arrived)
            error = UnknownWordError(str(error), param=error.param)
        return body_of(error)


async def _send_body(exchange: Exchange, body: bytes, receive: Receive, send: Send) -> None:
    await send({"type": "http.response.body", "body": body, "more_body": exchange.unread})
    if exchange.unread:
        # A server that closes with bytes unread resets the connection, and the client never sees why it was refused.
        while (await receive()).get("more_body"):
            pass
        await send({"type": "http.response.body", "body": b""})


async def pass_on(request: Request, error: HTTPException) -> Response:
    """Leaves the router's own 404 and 405 to `ErrorAnswers`."""
    if error.status_code == 404 and isinstance(request.scope.get("route"), APIRoute):
        return await http_exception_handler(request, error)  # a user's route raised it, with its own meaning
    raise error
