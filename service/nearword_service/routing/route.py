"""Declaring a route, and the route class that answers it.

A table look-up takes a few microseconds, so FastAPI's dependency injection and response validation would be most of
its cost. `LeanRoute` leaves those two out. FastAPI still routes to it, and documents it from the same models.
"""

import re
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, partial, update_wrapper
from inspect import Parameter, Signature
from itertools import islice
from typing import Annotated, Any, TypeAlias, get_type_hints

import orjson
from fastapi import Body, Query
from fastapi.responses import JSONResponse, PlainTextResponse, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel
from starlette.routing import Match
from starlette.types import Receive, Scope, Send

from nearword.errors import EmptyQueryError, UnknownWordError
from nearword.model import Model
from nearword.options import Options, declared, option
from nearword.query.resolver import keys_only, uncorrected
from nearword.query.results import Json
from nearword_service.exchange import EXCHANGE, JSON, Exchange
from nearword_service.faults import Error, HttpError
from nearword_service.routing import access
from nearword_service.routing.call import Call
from nearword_service.routing.field_limits import Limits
from nearword_service.routing.parsing import list_fields, parse_body, parse_query, query_model
from nearword_service.service import Service

Handler: TypeAlias = Callable[[Call, Any], Awaitable[Json | Response]]
#: Makes a request from four words that the served model has. In English: man, king, woman, queen.
Example: TypeAlias = Callable[[str, str, str, str], Json]

# Azure's OpenAI client adds it to every request.
_API_VERSION = re.compile(rb"api-version=[^&]*")
#: Bytes. A smaller body is parsed in less time than it takes to reach a thread.
_PARSED_ON_LOOP = 32_768
_NO_MATCH: tuple[Match, Scope] = Match.NONE, {}


class ModelRequest(Options, total=False):
    model: Annotated[str | None, option(None, "A name, or `name@version`. Optional if there is a default.")]


@dataclass(frozen=True)
class Operation:
    """One method of one path."""

    method: str
    path: str
    name: str
    handler: Handler
    #: None for plain text.
    answer: type[BaseModel] | None
    example: Example | None
    #: Whether a model can answer the example.
    needs: Callable[[Model], object] | None
    public: bool

    @cached_property
    def request(self) -> type[Options]:
        request: type[Options] = get_type_hints(self.handler)["request"]
        return request


#: In the order of /docs.
OPERATIONS: list[Operation] = []


def route(
    methods: str,
    path: str,
    answer: type[BaseModel] | None,
    example: Example | None = None,
    *,
    needs: Callable[[Model], object] | None = None,
    public: bool = False,
) -> Callable[[Handler], Handler]:
    """The handler's `request` annotation is what gets parsed, and its docstring is the route's documentation.

    A `public` route needs no key, and is answered ahead of any queue.
    """

    def register(handler: Handler) -> Handler:
        for method in methods.split():
            name = handler.__name__ + ("" if methods.endswith(method) else "_by_query")
            OPERATIONS.append(Operation(method, path, name, handler, answer, example, needs, public))
        return handler

    return register


class LeanRoute(APIRoute):
    def __init__(self, operation: Operation, service: Service) -> None:
        super().__init__(
            operation.path,
            _endpoint(operation),
            methods=[operation.method],
            operation_id=operation.name,
            tags=[operation.handler.__module__.rpartition(".")[2]],
            response_model=operation.answer,
            response_class=JSONResponse if operation.answer else PlainTextResponse,
            responses={"default": {"model": Error, "description": "An error"}} if operation.answer else None,
        )
        self.operation, self._service, self._limits = operation, service, Limits(service.settings)
        self._takes_model, self._lists = "model" in declared(operation.request), list_fields(operation.request)
        self._ending = self.path.rpartition("}")[2]
        self.app = self._respond

    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        # The router asks every route in order. These two cases take a tenth of the time, and settle nearly all.
        if not (path := scope["path"]).endswith(self._ending):
            return _NO_MATCH
        if path == self._ending == self.path and scope["type"] == "http" and not scope.get("root_path"):
            match = Match.FULL if scope["method"] == self.operation.method else Match.PARTIAL
            return match, {"endpoint": self.endpoint, "path_params": scope.get("path_params", {}), "route": self}
        return super().matches(scope)

    async def _respond(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = await self._answer(scope, receive)
        if isinstance(answer, Response):
            return await answer(scope, receive, send)
        body = dumps(answer)
        del answer  # a slow client is to hold the bytes alone
        headers = [JSON, (b"content-length", b"%d" % len(body))]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        return await send({"type": "http.response.body", "body": body})

    async def _answer(self, scope: Scope, receive: Receive) -> Json | Response:
        operation, service, query = self.operation, self._service, scope["query_string"]
        exchange: Exchange = scope[EXCHANGE]
        exchange.route = self.path
        call = Call(service, self._limits, exchange, receive, len(exchange.body) + len(query))
        if operation.method == "GET":
            # An application that mounts this one may have path parameters of its own.
            given = (
                {name: scope["path_params"][name] for name in self.param_convertors} if self.param_convertors else {}
            )
            fields = parse_query(operation.request, self._lists, query, given)
        elif query and not _API_VERSION.fullmatch(query):
            raise HttpError(422, "invalid_request", "A POST takes its fields in the body, not the query string.")
        elif len(exchange.body) <= _PARSED_ON_LOOP:
            fields = parse_body(operation.request, exchange.body)
        else:
            fields = await call.work(partial(parse_body, operation.request, exchange.body))
        if not self._takes_model:
            return await operation.handler(call, fields)

        model = service.catalog.get(fields["model"])
        call.model = model = await service.catalog.open(fields["model"]) if model is None else model
        if fields.get("lookup") == "spelling":
            call.expect_corrections()
        try:
            answer = await operation.handler(call, fields)
        except (UnknownWordError, EmptyQueryError) as error:
            await _count_refused(call, fields, error)
            raise
        return {"model": model.name, "version": model.version, **answer}  # type: ignore[dict-item]


async def _count_refused(call: Call, fields: Any, error: UnknownWordError | EmptyQueryError) -> None:
    """A request without one known word is the plainest drift of all."""
    lookup = fields.get("lookup", "subword")
    if isinstance(error, UnknownWordError):
        words, resolve = call.words or [error.word], partial(call.model.resolve, lookup=keys_only(lookup))
        call.count(await call.work(lambda: list(map(resolve, words))))
    elif error.param in ("text", "query"):
        read = partial(call.model.document_vectors, [fields[error.param]], method="mean", lookup=uncorrected(lookup))
        call.count((await call.work(read)).reading)


def _endpoint(operation: Operation) -> Callable[..., Any]:
    """The handler, with a signature that tells FastAPI where its request's fields come from."""
    fields, request = declared(operation.request), operation.request
    inputs: dict[str, Any] = {
        name: field.annotation for name, field in fields.items() if f"{{{name}}}" in operation.path
    }
    if operation.method != "GET":
        inputs["request"] = Annotated[request, Body()]
    elif elsewhere := fields.keys() - inputs.keys():
        inputs["request"] = Annotated[query_model(request, elsewhere), Query()]
    endpoint: Any = update_wrapper(partial(operation.handler), operation.handler)
    endpoint.__signature__ = Signature(
        [Parameter(name, Parameter.KEYWORD_ONLY, annotation=annotation) for name, annotation in inputs.items()]
    )
    return access.public(endpoint) if operation.public else endpoint  # type: ignore[no-any-return]


def dumps(value: object) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY)


def in_pieces(entries: Iterable[Json], *, many: bool = True) -> list[orjson.Fragment] | list[Json]:
    """Serialise `many` entries a few at a time. One large call would hold the GIL, and with it every other request."""
    if not many:
        return list(entries)
    entries = iter(entries)
    return [orjson.Fragment(dumps(some)[1:-1]) for some in iter(lambda: list(islice(entries, 16)), [])]
