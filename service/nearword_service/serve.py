"""`nearword serve`: the socket, the workers, and the request to try first."""

import gc
import os
import shlex
import socket
import sys
import tempfile
from contextlib import ExitStack
from typing import TYPE_CHECKING, Annotated
from urllib.parse import urlencode

import orjson
from cyclopts import Parameter

from nearword.errors import InvalidRequestError
from nearword.progress import log
from nearword_service.settings import Settings

if TYPE_CHECKING:
    from nearword_service.app import Application

_HANDOVER = "NEARWORD_WORKER_SETUP"


def serve(
    models: list[str] | None = None,
    /,
    *,
    settings: Annotated[Settings | None, Parameter(name="*")] = None,
) -> None:
    """Serve models over HTTP.

    Parameters
    ----------
    models
        Model folders, `FOLDER@VERSION`, folders of models, or vector files. Without any, the demo.
    """
    import uvicorn

    from nearword_service.app import Application
    from nearword_service.protocol import JoinedWrites
    from nearword_service.sources import model_locations

    settings = settings or Settings()
    locations = model_locations(models or [])
    # Made here even for workers, so that a model that cannot be served is one line, not a crash loop.
    application = Application(locations, settings)
    with ExitStack() as stack:
        listener = stack.enter_context(_listen(settings))
        _announce(application, listener)
        config = uvicorn.Config(
            application if settings.workers == 1 else f"{__name__}:worker",
            factory=settings.workers > 1,
            workers=settings.workers,
            http=JoinedWrites,
            ws="none",
            lifespan="on",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=75,  # longer than a load balancer's, so that it is never the server that hangs up
        )
        if settings.workers == 1:
            _settle_in()
            uvicorn.Server(config).run([listener])
        else:
            from uvicorn.supervisors import Multiprocess

            del application
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = stack.enter_context(
                tempfile.TemporaryDirectory(prefix="nearword-")
            )
            os.environ[_HANDOVER] = orjson.dumps([locations, settings.model_dump()]).decode()
            Multiprocess(config, sockets=[listener]).run()


def worker() -> "Application":
    from nearword_service.app import Application

    locations, settings = orjson.loads(os.environ[_HANDOVER])
    application = Application(locations, Settings(**settings))
    _settle_in()
    return application


def _settle_in() -> None:
    # The event loop gives up the GIL many times per request, and must get it back quickly from a busy pool.
    sys.setswitchinterval(0.0005)
    gc.freeze()
    gc.set_threshold(20_000)


def _listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        return socket.create_server((settings.host, settings.port), family=family, backlog=2048)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise InvalidRequestError(
            f"Cannot listen on {settings.host}:{settings.port}: {reason}. Choose another --host or --port."
        ) from None


def _announce(application: "Application", listener: socket.socket) -> None:
    from nearword_service.examples import example
    from nearword_service.routing import ROUTES

    host, port = listener.getsockname()[:2]
    url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    catalog = application.service.catalog
    for model in catalog.current.values():
        log.info("Serving %s@%s: %s words, %d dimensions.", model.name, model.version, f"{len(model):,}", model.dim)
    request = f"{url}{ROUTES[0].path}?{urlencode(example(ROUTES[0], catalog) or {})}"
    log.info("Listening on %s, with the API's documentation at /docs. Try:\n  curl %s", url, shlex.quote(request))
