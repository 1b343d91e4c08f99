"""The `nearword` program: the library's commands, and `serve`."""

import os
import sys

from cyclopts import Group
from cyclopts.config import Env

from nearword.cli.app import create_app, run


def main() -> None:
    if sys.argv[1:2] == ["serve"]:
        # Read when numpy and FAISS are imported. A server's cores go to its workers and their requests.
        for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
            os.environ.setdefault(variable, "1")
    app = create_app()
    app.command(
        "nearword_service.serve:serve",
        name="serve",
        help="Serve models over HTTP.",
        group=Group("Serve", sort_key=0),
        config=Env("NEARWORD_", command=False),
    )
    sys.exit(run(app))
