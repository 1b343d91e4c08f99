"""The pages, and the OpenAPI document that FastAPI writes from the same routes that `app` dispatches to."""

from importlib.metadata import version
from inspect import Parameter, Signature
from typing import Annotated, Any

from fastapi import FastAPI, Query, Request
from fastapi.responses import JSONResponse, PlainTextResponse
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException

from nearword_service import schemas
from nearword_service.catalog import Catalog
from nearword_service.examples import example
from nearword_service.faults import HttpError, body_of
from nearword_service.routing import ROUTES, Route

_FAULTS = {
    400: "Malformed JSON",
    404: "Unknown word, model or version",
    413: "Body too large",
    422: "Invalid request, or one past a limit",
    429: "Overloaded: see `Retry-After`",
    503: "Not ready",
}


def create_site(catalog: Catalog) -> FastAPI:
    site: FastAPI = FastAPIOffline(
        title="Nearword",
        version=version("nearword"),
        summary="Neighbours, analogies, and vectors for words and documents.",
        redoc_url=None,
        static_url="/docs/assets",
        # Swagger UI would otherwise send the document to an outside validator.
        swagger_ui_parameters={"validatorUrl": None, "tryItOutEnabled": True},
        exception_handlers={HTTPException: _unknown_page},
    )
    operations = [(route, method) for route in ROUTES for method in route.methods]
    for route, method in operations:
        _declare(site, route, method)
    paths = site.openapi()["paths"]
    for route, method in operations:
        operation, fields = paths[route.path][method.lower()], example(route, catalog)
        if fields and method == "POST":
            operation["requestBody"]["content"]["application/json"]["example"] = fields
        for parameter in operation.get("parameters", ()):
            if parameter["in"] == "path":
                parameter["example"] = next(iter(catalog.current))
            elif fields and parameter["name"] in fields:
                parameter["example"] = fields[parameter["name"]]
    return site


def _declare(site: FastAPI, route: Route, method: str) -> None:
    def endpoint() -> None:
        """Only its signature is used: `app` answers these paths before the site sees them."""

    annotations: dict[str, Any] = {}
    if "{name}" in route.path:
        annotations["name"] = str
    elif route.request.model_fields:
        annotations["request"] = route.request if method == "POST" else Annotated[route.request, Query()]
    endpoint.__signature__ = Signature(  # type: ignore[attr-defined]
        [Parameter(name, Parameter.KEYWORD_ONLY, annotation=annotation) for name, annotation in annotations.items()]
    )
    name = route.handler.__name__
    site.add_api_route(
        route.path,
        endpoint,
        methods=[method],
        name=name,
        operation_id=name if method == route.methods[-1] else f"{name}_by_query",
        description=route.handler.__doc__,
        tags=[route.handler.__module__.rpartition(".")[2]],
        response_model=getattr(schemas, route.answer) if route.answer else None,
        response_class=JSONResponse if route.answer else PlainTextResponse,
        responses={
            status: {"description": text, "model": schemas.Error}
            for status, text in _FAULTS.items()
            if route.path.startswith("/v1/") or (status == 503 and route.answer)
        },
    )


async def _unknown_page(request: Request, error: HTTPException) -> JSONResponse:
    return JSONResponse(body_of(HttpError(404, "unknown_route", "There is no such route. /docs lists them.")), 404)
