"""What every command that builds a model takes and does."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from cyclopts import Parameter, validators

from nearword.artifact.locations import store_at
from nearword.artifact.part import Part
from nearword.artifact.vectors import DType
from nearword.builder.build import build
from nearword.builder.embeddings import Embeddings
from nearword.builder.publishing import publish
from nearword.cli.output import size
from nearword.errors import InvalidRequestError
from nearword.progress import log


@Parameter(name="*")
@dataclass(kw_only=True)
class Destination:
    output: Annotated[str, Parameter(alias="-o")]
    """The model's folder. A new version is added to it."""
    no_promote: bool = False
    """Add the version without making it current."""

    def write(self, make: Callable[[], tuple[Mapping[str, Part], Mapping[str, Any]]]) -> None:
        """Store the parts and origin that `make` returns, and print the new `MODEL@VERSION`."""
        store = store_at(self.output)
        store.check_writable()  # before hours of training, not after
        manifest = publish(store, *make(), promote=not self.no_promote)
        disk = size(sum(stored.size for stored in manifest.files().values()))
        log.info("Built %s: %s words, %d dimensions, %s.", store.name, f"{manifest.words:,}", manifest.dim, disk)
        print(f"{self.output.rstrip('/')}@{manifest.version}")


@Parameter(name="*")
@dataclass(kw_only=True)
class Building(Destination):
    language: str | None = None
    """The text's ISO 639-1 code. `tr` and `az` get their own casing and apostrophes."""
    max_words: Annotated[int | None, Parameter(validator=validators.Number(gte=1))] = None
    """Keep only this many of the most frequent words."""
    dtype: DType = "float32"
    """How vectors are stored: `float16` halves their size and `int8` quarters it."""

    def __post_init__(self) -> None:
        if self.language is not None:
            code = self.language.lower().replace("_", "-").partition("-")[0]
            if not (len(code) == 2 and code.isascii() and code.isalpha()):
                raise InvalidRequestError(f"--language takes a two-letter code such as tr, not {self.language!r}.")
            self.language = code

    def build(self, read: Callable[[], Embeddings]) -> None:
        def make() -> tuple[dict[str, Part], dict[str, Any]]:
            embeddings = read().head(self.max_words)
            return build(embeddings, dtype=self.dtype), embeddings.origin

        self.write(make)
