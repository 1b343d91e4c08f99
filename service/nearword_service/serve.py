"""`nearword serve`: the socket, the workers, and the request to try first."""

import os
import shlex
import signal
import socket
import sys
from typing import TYPE_CHECKING, Annotated
from urllib.parse import urlencode

from cyclopts import Parameter

from nearword.errors import InvalidRequestError
from nearword.progress import log
from nearword_service.settings import Settings

if TYPE_CHECKING:
    from nearword_service.catalog import Catalog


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
        Model folders or store URLs, either with `@VERSION`, folders of models, or vector files. Without any, the demo.
    """
    from nearword_service import logs
    from nearword_service.catalog import Catalog
    from nearword_service.keys import Keys
    from nearword_service.scratch import scratch_folder
    from nearword_service.sources import model_locations

    settings = settings or Settings()
    keyed = Keys(settings).required
    logs.configure(settings)
    # The default action would leave the scratch folder behind. uvicorn raises the signal again once it has drained.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with scratch_folder(settings) as scratch:
        locations = model_locations(models or [])
        # Made here even for workers, so that a model that cannot be served is one line, not a crash loop.
        catalog = Catalog(locations, settings, scratch)
        with _listen(settings) as listener:
            _announce(catalog, listener, keyed=keyed)
            if settings.workers == 1:
                from nearword_service.app import Application
                from nearword_service.server import Server

                Server(Application(catalog, settings, scratch), listener).serve_until_stopped()
            else:
                from nearword_service.opening import forget_holds
                from nearword_service.workers import supervise

                del catalog
                forget_holds(scratch, os.getpid())
                supervise(locations, settings, scratch, listener)


def _listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        return socket.create_server((settings.host, settings.port), family=family, backlog=2048)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise InvalidRequestError(
            f"Cannot listen on {settings.host}:{settings.port}: {reason}. Choose another --host or --port."
        ) from None


def _announce(catalog: "Catalog", listener: socket.socket, *, keyed: bool) -> None:
    from nearword_service.examples import example
    from nearword_service.routes import words
    from nearword_service.routing import ROUTES

    host, port = listener.getsockname()[:2]
    url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    for model in catalog.current.values():
        log.info("Serving %s@%s: %s words, %d dimensions.", model.name, model.version, f"{len(model):,}", model.dim)
    route = next(route for route in ROUTES if route.handler is words.neighbors)
    request = shlex.quote(f"{url}{route.path}?{urlencode(example(route, catalog) or {})}")
    header = ' -H "Authorization: Bearer $NEARWORD_API_KEY"' if keyed else ""
    log.info("Listening on %s, with the API's documentation at /docs. Try:\n  curl %s%s", url, request, header)
