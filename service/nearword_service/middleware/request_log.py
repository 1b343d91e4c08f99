"""Giving each request an id, and counting and logging its answer."""

import logging
import re
import secrets
from collections.abc import Awaitable
from itertools import count
from time import monotonic, perf_counter

from starlette.routing import Router
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from nearword.errors import NearwordError
from nearword_service.exchange import EXCHANGE, Exchange
from nearword_service.routing.access import route_label
from nearword_service.service import Service
from nearword_service.telemetry.logs import event, trace_of

_WELL_FORMED_ID = re.compile(rb"[\w.:=+/-]{1,128}")
_MOST_LINES_A_SECOND = 20


class RequestLog:
    def __init__(self, app: ASGIApp, service: Service, router: Router) -> None:
        self.app, self._service, self._router = app, service, router
        self._everything, self._slow = service.settings.access_log, service.settings.slow_seconds
        self._ids = map((secrets.token_hex(8).encode() + b"%08x").__mod__, count())
        self._second, self._lines = 0, 0

    def __call__(self, scope: Scope, receive: Receive, send: Send) -> Awaitable[None]:
        if scope["type"] == "lifespan":
            return self.app(scope, receive, send)
        if not self._service.running:
            self._service.start()
        exchange = scope[EXCHANGE] = Exchange(scope)

        def send_and_record(message: Message) -> Awaitable[None]:
            if message["type"] == "http.response.start":
                exchange.begun = True
                request_id = self._record(scope, exchange, message["status"])
                message["headers"] = [*message.get("headers", ()), (b"x-request-id", request_id)]
            return send(message)

        return self.app(scope, receive, send_and_record)

    def _record(self, scope: Scope, exchange: Exchange, status: int) -> bytes:
        given = exchange.headers.get(b"x-request-id")
        request_id = given if given and _WELL_FORMED_ID.fullmatch(given) else next(self._ids)
        route, seconds = exchange.route or route_label(self._router, scope), perf_counter() - exchange.arrived
        self._service.metrics.answered(route, status, seconds)
        # An idle connection keeps its last scope, and an error's traceback would keep the request's model.
        error, exchange.error = exchange.error, None
        notable = status >= 400 or seconds > self._slow
        if self._everything or (notable and self._has_room(status)):
            event(
                logging.ERROR if status == 500 else logging.WARNING if notable else logging.INFO,
                "A request failed."
                if status >= 400
                else "A request was slow."
                if notable
                else "A request was answered.",
                request_id=request_id.decode(),
                method=scope["method"],
                route=route,
                status=status,
                milliseconds=round(1000 * seconds, 2),
                **({"code": error.code} if isinstance(error, NearwordError) else trace_of(error)),
            )
        return request_id

    def _has_room(self, status: int) -> bool:
        """A flood of refusals must not become a flood of lines. The metrics count them all."""
        if (second := int(monotonic())) != self._second:
            self._second, self._lines = second, 0
        self._lines += 1
        return self._lines <= _MOST_LINES_A_SECOND or status == 500
