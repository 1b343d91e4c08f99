"""From the bytes of a request to its validated fields."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any
from urllib.parse import parse_qsl

from pydantic import ValidationError

from nearword.errors import InvalidRequestError
from nearword.query.options import Options, invalid
from nearword_service.faults import HttpError
from nearword_service.routing import Route


async def read_body(receive: Callable[[], Awaitable[Mapping[str, Any]]], declared: int, limit: int) -> bytes:
    """Stops at `limit` whatever the headers declared, since a chunked body declares nothing."""
    pieces, size = [], 0
    while max(size, declared) <= limit:
        message = await receive()
        pieces.append(message.get("body", b""))
        size += len(pieces[-1])
        if not message.get("more_body") and size <= limit:
            return b"".join(pieces)
    raise HttpError(413, "too_large", f"The body is over {limit:,} bytes. Send it in several requests.")


def parse_body(route: Route, body: bytes) -> Options:
    try:
        return route.request.model_validate_json(body, strict=True)
    except ValidationError as error:
        if error.error_count() == 1 and (fault := error.errors(include_input=False)[0])["type"] == "json_invalid":
            raise HttpError(400, "malformed_json", f"{fault['msg']}.") from None
        raise invalid(error) from None


def parse_query(route: Route, query: bytes, from_path: dict[str, Any]) -> Options:
    try:
        pairs = parse_qsl(query.decode(), keep_blank_values=True, errors="strict")
    except UnicodeDecodeError:
        raise InvalidRequestError("The query string is not UTF-8.") from None
    fields, lists = from_path, route.list_fields
    for name, value in pairs:
        if name in lists:
            fields.setdefault(name, []).append(value)
        elif name in fields:
            raise InvalidRequestError(f"{name[:64]}: given twice.", param=name[:64])
        else:
            fields[name] = value
    return route.request.of(fields)
