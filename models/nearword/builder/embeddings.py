"""What importers and trainers hand to the builder."""

from dataclasses import dataclass, field, replace
from typing import Any

from nearword.arrays import Floats, Integers
from nearword.artifact.tokenizer import Tokenizer


@dataclass
class NgramTable:
    """fastText's hash buckets, without the rows of its words."""

    table: Floats
    min_n: int
    max_n: int


@dataclass
class PieceTable:
    """One row for each piece of a tokenizer. `definition` is the text of its `tokenizer.json`."""

    table: Floats
    definition: str


@dataclass
class Embeddings:
    """Distinct `keys` and their finite `vectors`, the most frequent first where that is known."""

    keys: list[str]
    vectors: Floats
    #: Plain JSON for the manifest: the source's file name and format, or the method and its settings.
    #: It is served to every caller, so it holds no credentials and no local folders.
    origin: dict[str, Any] = field(default_factory=dict)
    #: How often each key occurred in the training text. Left out, Zipf's law by rank stands in.
    counts: Integers | None = None
    #: How many of the training text's `documents` held each key.
    document_counts: Integers | None = None
    documents: int = 0
    subwords: NgramTable | PieceTable | None = None
    tokenizer: Tokenizer = field(default_factory=Tokenizer)

    def head(self, count: int | None) -> "Embeddings":
        """The first `count` keys, or all of them."""
        return replace(
            self,
            keys=self.keys[:count],
            vectors=self.vectors[:count],
            counts=None if self.counts is None else self.counts[:count],
            document_counts=None if self.document_counts is None else self.document_counts[:count],
        )
