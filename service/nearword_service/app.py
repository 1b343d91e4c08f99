"""The FastAPI application."""

import os
import weakref
from collections.abc import AsyncIterator, Sequence
from contextlib import ExitStack, asynccontextmanager
from functools import partial
from importlib.metadata import version

from fastapi import FastAPI
from fastapi.middleware import Middleware
from fastapi.middleware.asyncexitstack import AsyncExitStackMiddleware
from fastapi.middleware.cors import CORSMiddleware
from fastapi.routing import APIRoute
from fastapi_offline import FastAPIOffline
from starlette.types import ASGIApp

from nearword.model import Model, ModelSource
from nearword_service.catalog.discovery import find_models
from nearword_service.middleware.error_answers import ErrorAnswers, pass_on
from nearword_service.middleware.keys import KeyCheck, Keys
from nearword_service.middleware.limits import SizeLimits
from nearword_service.middleware.overload import Overload
from nearword_service.middleware.request_log import RequestLog
from nearword_service.routes import OPERATIONS
from nearword_service.routes.pages import add_explorer
from nearword_service.routing.access import make_public
from nearword_service.routing.openapi import document
from nearword_service.routing.route import LeanRoute
from nearword_service.scratch_space import scratch_folder
from nearword_service.service import Service
from nearword_service.settings import Settings
from nearword_service.telemetry import logs


def create_app(models: ModelSource | Sequence[ModelSource] | None = None, settings: Settings | None = None) -> FastAPI:
    """The application that `nearword serve` runs.

    `models` are what `serve` takes, or `Model` objects, which stay at their versions. An argument that is left out
    comes from the `NEARWORD_` variables.
    """
    settings = settings or Settings.from_environment()
    if models is None:
        models = os.environ.get("NEARWORD_MODELS", "").split()
    elif isinstance(models, str | os.PathLike | Model):
        models = [models]
    logs.configure_unless_done(settings)
    with ExitStack() as resources:
        scratch = resources.enter_context(scratch_folder(settings))
        service = Service(find_models(models), settings, scratch)
        resources.callback(service.stop)
        app = application(service, extensible=True)
        # A mounted application's lifespan never runs, so it cannot be what frees them.
        weakref.finalize(app, resources.pop_all().close)
    return app


def application(service: Service, *, extensible: bool = False) -> FastAPI:
    """`extensible` says that the program may add routes and middleware, or set up OpenTelemetry."""
    traced = extensible or any(name.startswith(("OTEL_", "FASTAPI_OTEL_")) for name in os.environ)
    settings, keys = service.settings, Keys(service.settings)
    app = FastAPIOffline(
        title="Nearword",
        version=version("nearword"),
        summary="Neighbours, analogies, and vectors for words and documents.",
        routes=[LeanRoute(operation, service) for operation in OPERATIONS],
        exception_handlers={404: pass_on, 405: pass_on},
        lifespan=_lifespan,
        telemetry={"tracing": traced, "metrics": traced, "logs": traced},
        redirect_slashes=False,
        redoc_url=None,
        static_url="/docs/assets",
        # Swagger UI would otherwise send the document to an outside validator.
        swagger_ui_parameters={"validatorUrl": None},
    )
    app.state.service = service
    app.openapi = partial(document, app, service.catalog, keyed=keys.required)  # type: ignore[method-assign]
    add_explorer(app)
    make_public(page for page in app.routes if not isinstance(page, LeanRoute))
    # The outermost comes first. What a user adds goes outside them all, and so sees refused requests too.
    app.user_middleware += [
        Middleware(RequestLog, service, app.router),
        *_cors(settings),
        Middleware(ErrorAnswers, service, app.router),
        Middleware(KeyCheck, keys, app.router),
        Middleware(SizeLimits, service),
        Middleware(Overload, service),
    ]
    if not traced:
        app.middleware_stack = _own_middleware(app)
    return app


def _own_middleware(app: FastAPI) -> ASGIApp:
    """FastAPI's five more serve only its own kind of route and tracing, and take a tenth of a small request's time."""
    for page in app.routes:
        if isinstance(page, APIRoute) and not isinstance(page, LeanRoute):
            page.app = AsyncExitStackMiddleware(page.app)
    stack: ASGIApp = app.router
    for middleware, arguments, keywords in reversed(app.user_middleware):
        stack = middleware(stack, *arguments, **keywords)
    return stack


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    app.state.service.start()
    try:
        yield
    finally:
        app.state.service.stop()


def _cors(settings: Settings) -> list[Middleware]:
    if not settings.cors_origin:
        return []
    anything, exposed = ["*"], ["X-Request-ID", "Retry-After"]
    return [Middleware(CORSMiddleware, settings.cors_origin, anything, anything, expose_headers=exposed)]
