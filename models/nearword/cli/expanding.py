"""What `expand` and the synonyms export both take."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter


@Parameter(name="*", group="Expansion")
@dataclass(kw_only=True)
class Expansion:
    k: Annotated[int | None, Parameter(alias="-k")] = None
    """The most expansions of a term. The default is 10."""
    min_percentile: float | None = None
    """An expansion must outscore this percentage of random pairs. The default is 99.8."""
    min_score: float | None = None
    """A cosine to use in place of the percentile."""
    restrict_vocab: int | None = None
    """Expand only to this many of the most frequent words."""
    block: Path | None = None
    """A file of pairs that must not expand to each other, one a line: `men's, women's`."""

    def options(self) -> dict[str, Any]:
        from nearword.corpus.pairs import read_pairs

        given = vars(self) | {"block": self.block and list(read_pairs(self.block))}
        return {name: value for name, value in given.items() if value is not None}
