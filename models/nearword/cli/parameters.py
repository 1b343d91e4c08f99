"""Parameters that several commands share."""

from typing import Annotated, TypeAlias

from cyclopts import Parameter

ModelName: TypeAlias = Annotated[str, Parameter(help="A model folder, `FOLDER@VERSION`, or `demo`.")]
AsJson: TypeAlias = Annotated[bool, Parameter(name="--json", help="Print JSON.", show_default=False)]
TextEncoding: TypeAlias = Annotated[str, Parameter(help="The encoding of text files.")]
TextField: TypeAlias = Annotated[
    str | None, Parameter(help="The column of a table that holds the text, or several between commas.")
]
