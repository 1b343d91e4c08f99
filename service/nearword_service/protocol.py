"""uvicorn's HTTP protocol, with each answer sent in one system call."""

import asyncio
from typing import cast

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

#: A longer body goes out on its own: copying it would cost more than the call.
_LONGEST_JOINED = 65_536


class JoinedWrites(HttpToolsProtocol):
    """uvicorn writes the head and the body apart, and the second call is an eighth of a small request's cost."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.transport = cast(asyncio.Transport, _HeadHolder(transport))

    def on_response_complete(self) -> None:
        self.transport.write(b"")  # the answer to HEAD has no body to take its head along
        super().on_response_complete()


class _HeadHolder:
    """Holds back the head of a 200 until the next write."""

    __slots__ = ("_head", "_transport", "is_closing")

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport, self.is_closing = transport, transport.is_closing
        self._head = b""

    def write(self, data: bytes) -> None:
        if head := self._head:
            self._head = b""
            if len(data) > _LONGEST_JOINED:
                self._transport.write(head)
            else:
                data = head + data
        elif data.startswith(b"HTTP/1.1 200 "):
            self._head = data
            return
        if data:
            self._transport.write(data)

    def close(self) -> None:
        self.write(b"")
        self._transport.close()
