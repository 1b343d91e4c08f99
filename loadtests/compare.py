"""Nearword beside its peers on one vector file: `uv run --group bench loadtests/compare.py VECTORS`."""

import argparse
import tempfile
from pathlib import Path

from bench import curves, http, library, recall, report, surface
from bench.subject import Subject

SECTIONS = {
    "http": http.run,
    "documents": library.documents,
    "scann": library.search,
    "recall": recall.run,
    "surface": surface.words,
    "attributes": surface.attributes,
    "search": surface.search,
    "commands": surface.commands,
    "curves": curves.run,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vectors", type=Path, help="a word2vec, GloVe or fastText file, or a model")
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    parser.add_argument("--seconds", type=int, default=5, help="of load on each server and workload")
    parser.add_argument("--text", type=Path, help="real text in the model's language, for document vectors")
    parser.add_argument("--seed", type=int, default=0, help="another gives other queries")
    parser.add_argument("--cells", default="", help="a pattern for the names of the surface's cells to time")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the built models, for the next run to reuse")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        report.heading(arguments.vectors)
        folder = arguments.keep or Path(scratch)
        subject = Subject(arguments.vectors, folder, arguments.seconds, arguments.text, arguments.seed, arguments.cells)
        for section in arguments.only:
            SECTIONS[section](subject)


if __name__ == "__main__":
    main()
