"""Declaring a route once, for both the dispatcher and the OpenAPI document."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias, TypeVar, get_args, get_origin, get_type_hints

import orjson
from pydantic import Field

from nearword.query.model import Model
from nearword.query.options import Options
from nearword.query.plans import Plan, run
from nearword.query.resolver import Resolution
from nearword.query.results import Json
from nearword.query.tokens import Tokens
from nearword_service.catalog import Catalog
from nearword_service.limits import Limits
from nearword_service.metrics import Metrics
from nearword_service.scheduler import Scheduler

T = TypeVar("T")


class ModelRequest(Options):
    model: str | None = Field(None, description="A name, or `name@version`. Optional if there is a default.")


class Service(NamedTuple):
    """What lives as long as a worker."""

    catalog: Catalog
    limits: Limits
    metrics: Metrics
    scheduler: Scheduler


class Call:
    """What a handler knows of one request besides its fields."""

    __slots__ = ("large", "limits", "model", "service")
    #: Set before the handler runs, if its request is a `ModelRequest`.
    model: Model

    def __init__(self, service: Service, *, large: bool) -> None:
        self.service, self.limits, self.large = service, service.limits, large

    def work(self, job: Callable[[], T], *, long: bool = False) -> Awaitable[T]:
        return self.service.scheduler.work(job, long=long or self.large)

    def drive(self, plan: Plan[T]) -> Awaitable[T]:
        return self.work(lambda: run(plan)) if self.large else self.service.scheduler.drive(plan)

    def count(self, sent: Iterable[Resolution] | Tokens) -> None:
        """Record how the caller's words or running text resolved."""
        if isinstance(sent, Tokens):
            self.service.metrics.read(self.model, sent)
        else:
            self.service.metrics.looked_up(self.model, sent)


class Raw(NamedTuple):
    """An answer that is not JSON."""

    content_type: bytes
    body: bytes


Handler: TypeAlias = Callable[[Call, Any], Awaitable[Json | Raw]]
#: Makes a request from four words that the served model has. In English: man, king, woman, queen.
Example: TypeAlias = Callable[[str, str, str, str], Json]


@dataclass
class Route:
    methods: Sequence[str]
    path: str
    handler: Handler
    #: The name of the answer's schema in `schemas`, which is imported only to write the OpenAPI document.
    answer: str
    example: Example | None

    @cached_property
    def request(self) -> type[Options]:
        request: type[Options] = get_type_hints(self.handler)["request"]
        return request

    @cached_property
    def list_fields(self) -> frozenset[str]:
        """The fields that a query string gives by repeating their name."""
        return frozenset(name for name, field in self.request.model_fields.items() if _is_list(field.annotation))


def _is_list(annotation: object) -> bool:
    origin = get_origin(annotation)
    return origin is list or (origin is not dict and any(map(_is_list, get_args(annotation))))


ROUTES: list[Route] = []


def route(methods: str, path: str, answer: str, example: Example | None = None) -> Callable[[Handler], Handler]:
    """The handler's `request` annotation is what gets parsed, and its docstring is the route's documentation."""

    def register(handler: Handler) -> Handler:
        ROUTES.append(Route(methods.split(), path, handler, answer, example))
        return handler

    return register


def dumps(value: object) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY)


def in_pieces(entries: Iterable[Json]) -> list[orjson.Fragment]:
    """Serialise entry by entry. One large call would hold the GIL, and with it every other request."""
    return [orjson.Fragment(dumps(entry)) for entry in entries]
