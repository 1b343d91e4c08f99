"""The `nearword` program: the library's commands, and `serve`."""

import gc
import os
import sys

from cyclopts import Group
from cyclopts.config import Env

from nearword.cli.app import create_app, run
from nearword.errors import InvalidRequestError


def main() -> None:
    if sys.argv[1:2] == ["serve"]:
        # Read when numpy and FAISS are imported. A server's cores go to its workers and their requests.
        for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
            os.environ.setdefault(variable, "1")
        gc.set_threshold(500_000)  # imports make many objects and little garbage
    app = create_app()
    app.command(
        "nearword_service.serve:serve",
        name="serve",
        help="Serve models over HTTP.",
        group=Group("Serve", sort_key=0),
        config=[_refuse_service_links, Env("NEARWORD_", command=False)],
    )
    sys.exit(run(app))


def _refuse_service_links(*_: object) -> None:
    """Kubernetes gives each pod variables such as NEARWORD_PORT and NEARWORD_PORT_80_TCP for a Service `nearword`."""
    for name in [name for name in os.environ if name.startswith("NEARWORD_PORT_")]:
        del os.environ[name]
    port = os.environ.get("NEARWORD_PORT", "")
    if port.startswith("tcp://") and not any(argument.startswith("--port") for argument in sys.argv):
        raise InvalidRequestError(
            f"NEARWORD_PORT is {port!r}, a link that Kubernetes adds for a Service named nearword. "
            "Set enableServiceLinks: false on the pod, or give --port."
        )
