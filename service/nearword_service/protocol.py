"""One HTTP/1.1 connection, parsed by httptools, with a bound on everything that a client can make it hold.

It stands in for uvicorn's own protocol, which limits neither the size of a head nor the time that a client takes,
and whose task, timer and ASGI messages per request cost more than a table look-up does.
"""

import asyncio
from collections import deque
from collections.abc import Coroutine
from functools import partial
from http import HTTPStatus
from time import perf_counter
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from httptools import HttpParserError, HttpParserUpgrade, HttpRequestParser, parse_url

from nearword_service.faults import HttpError, body_too_large, overloaded
from nearword_service.messages import Request, Response
from nearword_service.routing import LARGE

if TYPE_CHECKING:
    from nearword_service.server import Server

_LONGEST_URL = 32_768
_LONGEST_HEAD = 65_536
#: Longer than a load balancer's, so that it is never the server that hangs up.
_KEEP_ALIVE_SECONDS = 75
#: At shutdown, the time that an idle connection has for a request that may be on its way.
_LAST_CALL_SECONDS = 0.5
_STATUS_LINES = {status.value: f"HTTP/1.1 {status.value} {status.phrase}\r\n".encode() for status in HTTPStatus}


class Connection(asyncio.Protocol):
    """Answers its requests one at a time, in order."""

    def __init__(self, server: "Server", **_: object) -> None:
        self._server, self._application, self._admission = server, server.application, server.admission
        self._loop = asyncio.get_running_loop()
        self._patience = server.settings.client_timeout
        #: None once nothing more will be read.
        self._parser: HttpRequestParser | None = HttpRequestParser(self)
        #: The first is being answered, if `_busy`.
        self._requests: deque[Request] = deque()
        self._busy = False
        self._mid_request = False
        #: The request whose body is being collected.
        self._incoming: Request | None = None
        self._body = bytearray()
        #: The request that was refused before its end, and whose body is being dropped.
        self._dropping: Request | None = None
        #: `_incoming` waits for a 100 Continue, which may not overtake an earlier request's answer.
        self._awaited = False
        #: Bytes since the parser last handed anything over. It buffers a header whole, however long.
        self._undelivered = 0
        #: The size of the answer that the client is slow to take.
        self._unsent = 0

    # Called by the transport.

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        self._transport = transport
        self._server.connections.add(self)
        self._deadline = perf_counter() + self._patience
        self._watch()
        if self._server.draining:
            self.shutdown()

    def connection_lost(self, error: Exception | None) -> None:
        self._server.connections.discard(self)
        self._timer.cancel()
        self._parser = None
        self._take_body()
        self._admission.held_bytes -= self._unsent
        while len(self._requests) > self._busy:
            self._admission.held_bytes -= len(self._requests.pop().body)

    def data_received(self, data: bytes) -> None:
        while self._parser is not None:
            self._undelivered += len(data)
            try:
                self._parser.feed_data(data)
            except HttpParserUpgrade as upgrade:
                data = self._decline_upgrade() + data[upgrade.args[0] :]
                continue
            except HttpParserError as error:
                fault = error.__context__
                self._give_up(fault if isinstance(fault, HttpError) else _malformed())
            else:
                if self._undelivered > _LONGEST_HEAD:
                    self._give_up(_head_too_large())
            return

    def eof_received(self) -> bool:
        """A client that has stopped sending may still be listening."""
        self._parser, self._mid_request = None, False
        if self._requests:
            self._requests[-1].keep_alive = False
        return bool(self._requests)

    def pause_writing(self) -> None:
        self._unsent = self._transport.get_write_buffer_size()
        self._admission.held_bytes += self._unsent

    def resume_writing(self) -> None:
        self._admission.held_bytes -= self._unsent
        self._unsent = 0
        self._deadline = perf_counter() + _KEEP_ALIVE_SECONDS
        self._loop.call_soon(self._next)

    # Called by the parser.

    def on_message_begin(self) -> None:
        self._url, self._head_size, self._mid_request = b"", 0, True
        self._headers: dict[bytes, bytes] = {}
        self._deadline = perf_counter() + self._patience

    def on_url(self, piece: bytes) -> None:
        self._url += piece
        if len(self._url) > _LONGEST_URL:
            raise HttpError(414, "too_large", f"The URL is over {_LONGEST_URL:,} bytes. Send a POST.")

    def on_header(self, name: bytes, value: bytes) -> None:
        self._headers[name.lower()] = value
        self._head_size += len(name) + len(value) + 4
        if self._head_size > _LONGEST_HEAD:
            raise _head_too_large()

    def on_headers_complete(self) -> None:
        parser, headers = self._parser, self._headers
        if parser is None or parser.should_upgrade():
            return
        self._headers = {}  # trailers are not headers
        url = parse_url(self._url)
        path = (url.path or b"/").decode("latin-1")
        request = Request(
            parser.get_method().decode(),
            unquote(path) if "%" in path else path,
            url.query or b"",
            headers,
            parser.should_keep_alive() and parser.get_http_version() == "1.1",
        )
        self._application.screen(request)
        # HTTP/1.0 has no interim answers: its client would take one for the last.
        expects = b"expect" in headers and parser.get_http_version() == "1.1"
        if request.refusal:
            # The body is dropped as it comes. A client that asked first may never send it.
            request.keep_alive &= not expects
            self._dropping = request
            self._queue(request)
        else:
            self._incoming, self._awaited = request, expects
            if expects:
                self._invite_body()

    def on_body(self, piece: bytes) -> None:
        self._undelivered = 0
        if (request := self._incoming) is None or request.method != "POST":
            return
        self._body += piece
        self._admission.held_bytes += len(piece)
        if len(self._body) > (limit := self._server.settings.max_body_bytes):
            request.refusal = body_too_large(limit)  # a chunked body declares no length
        elif len(self._body) > LARGE and self._admission.out_of_memory:
            request.refusal = overloaded()
        if request.refusal:
            self._take_body()
            self._dropping = request
            self._queue(request)

    def on_message_complete(self) -> None:
        self._undelivered, self._mid_request, self._dropping = 0, False, None
        if request := self._incoming:
            if self._body:
                request.body, request.arrived = self._take_body(), perf_counter()
                self._admission.held_bytes += len(request.body)
            self._queue(request)

    # Called by the server.

    def shutdown(self) -> None:
        """Close after the next answer, or soon if no request comes."""
        self._loop.call_later(_LAST_CALL_SECONDS, self._close_if_idle)

    def answer(self) -> None:
        """Answer the first request, now that it has its turn."""
        if self._transport.is_closing():
            self._respond(None)
        else:
            self._advance(self._application.answer(self._requests[0]))

    def _queue(self, request: Request) -> None:
        self._incoming = None
        self._requests.append(request)
        if len(self._requests) > 1 or self._unsent:
            self._transport.pause_reading()
        else:
            self._busy = True
            self._admission.enter(request, self.answer)

    def _invite_body(self) -> None:
        if self._incoming and not self._requests and not self._transport.is_closing():
            self._awaited = False
            self._transport.write(b"HTTP/1.1 100 Continue\r\n\r\n")

    def _next(self) -> None:
        if self._busy or self._unsent or self._transport.is_closing():
            return
        if len(self._requests) <= 1 and self._parser:
            self._transport.resume_reading()
        if self._requests:
            self._busy = True
            self._admission.enter(self._requests[0], self.answer)

    def _advance(self, answering: Coroutine[Any, None, Response], _: object = None) -> None:
        """What a task would do, without its cost: most answers never wait."""
        try:
            awaited = answering.send(None)
        except StopIteration as finished:
            self._respond(finished.value)
        else:
            if awaited is None:
                self._loop.call_soon(self._advance, answering)
            else:
                awaited._asyncio_future_blocking = False
                awaited.add_done_callback(partial(self._advance, answering))

    def _respond(self, response: Response | None) -> None:
        request, transport = self._requests.popleft(), self._transport
        self._busy = False
        self._admission.held_bytes -= len(request.body)
        if response is None or transport.is_closing():
            return
        status, headers, body = response
        last = not request.keep_alive or (self._server.closing and not self._requests)
        if last:
            headers += b"connection: close\r\n"
        head = b"%b%b%bcontent-length: %d\r\n\r\n" % (_STATUS_LINES[status], self._server.date, headers, len(body))
        if request.method == "HEAD":
            transport.write(head)
        elif len(body) > LARGE:
            transport.writelines((head, body))
        else:
            transport.write(head + body)
        waiting_on_client = last or self._unsent or self._mid_request
        self._deadline = perf_counter() + (self._patience if waiting_on_client else _KEEP_ALIVE_SECONDS)
        if last:
            self._close()
        elif self._requests:
            self._loop.call_soon(self._next)
        elif self._awaited:
            self._invite_body()

    def _close(self) -> None:
        self._parser = None
        while self._requests:
            self._admission.held_bytes -= len(self._requests.pop().body)
        if self._mid_request and not self._transport.is_closing():
            # Closing with bytes unread resets the connection, and the client would never see why it was refused.
            self._transport.resume_reading()
            self._transport.write_eof()
        else:
            self._transport.close()

    def _close_if_idle(self) -> None:
        if not (self._requests or self._mid_request):
            self._transport.close()

    def _give_up(self, fault: HttpError) -> None:
        """Refuse the rest of the stream, after answering what came before it."""
        if self._parser is None:
            return
        self._parser, self._mid_request = None, True
        if refused := self._dropping:
            # It has its answer. A second would pass for that of the client's next request.
            refused.keep_alive = False
            if not self._requests:
                self._close()
            return
        request = self._incoming or Request("GET", "", b"", {}, False)
        request.refusal, request.keep_alive = fault, False
        self._take_body()
        self._queue(request)

    def _decline_upgrade(self) -> bytes:
        """The head to parse again: Java's client offers HTTP/2 with each request, so the parser skips the body."""
        parser = self._parser
        if parser is None or self._headers.pop(b"upgrade", None) is None:
            self._give_up(_malformed())
            return b""
        start = b"%b %b HTTP/%b" % (parser.get_method(), self._url, parser.get_http_version().encode())
        self._parser = HttpRequestParser(self)
        return b"\r\n".join([start, *map(b": ".join, self._headers.items()), b"\r\n"])

    def _take_body(self) -> bytes:
        body, self._body, self._incoming = bytes(self._body), bytearray(), None
        self._admission.held_bytes -= len(body)
        return body

    def _watch(self) -> None:
        # One timer that looks now and then, in place of one set and cancelled for each request.
        left = self._patience if self._busy else self._deadline - perf_counter()
        if left > 0:
            self._timer = self._loop.call_later(min(left, self._patience) + 0.01, self._watch)
        else:
            self._transport.abort()


def _malformed() -> HttpError:
    return HttpError(400, "malformed_request", "This is not an HTTP/1.1 request. Percent-encode the URL.")


def _head_too_large() -> HttpError:
    return HttpError(431, "too_large", f"The headers are over {_LONGEST_HEAD:,} bytes.")
