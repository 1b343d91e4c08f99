"""`nearword export`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from nearword.cli.parameters import ModelName
from nearword.formats import exporting
from nearword.query.model import load


def export(
    model: ModelName,
    /,
    *,
    format: Annotated[str, Parameter(help=f"One of {', '.join(exporting.FORMATS)}.")],
    output: Annotated[Path, Parameter(alias="-o")],
    max_words: Annotated[int | None, Parameter(validator=validators.Number(gte=1))] = None,
) -> None:
    """Write a model's keys and vectors for another tool.

    Parameters
    ----------
    output
        The file to write. `projector` puts the keys beside it, in `NAME.metadata.tsv`.
    max_words
        Write only this many of the most frequent words.
    """
    for path in exporting.export(load(model).artifact, format, output.expanduser(), max_words=max_words):
        print(path)
