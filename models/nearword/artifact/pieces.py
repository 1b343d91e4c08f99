"""Vectors for unseen words, from the pieces of a BPE, WordPiece or Unigram tokenizer."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from nearword.arrays import Floats
from nearword.artifact.part import Part
from nearword.artifact.vectors import DType, Vectors

if TYPE_CHECKING:
    from tokenizers import Tokenizer


class Pieces:
    """A table with one row per piece. A word's vector is the mean of its pieces' rows."""

    def __init__(self, part: Part) -> None:
        self.table = Vectors(part)
        self._definition = part.arrays["tokenizer"]

    @staticmethod
    def build(table: Floats, *, definition: str, dtype: DType = "float32") -> Part:
        """`definition` is the text of a `tokenizer.json`."""
        return Part({**Vectors.build(table, dtype).arrays, "tokenizer": np.frombuffer(definition.encode(), np.uint8)})

    @property
    def definition(self) -> str:
        return self._definition.tobytes().decode()

    def pieces(self, word: str) -> list[str]:
        return list(self._tokenizer.encode(word, add_special_tokens=False).tokens)

    def vector(self, word: str) -> Floats | None:
        rows = self._tokenizer.encode(word, add_special_tokens=False).ids
        return self.table.stored(np.array(rows)).mean(axis=0) if rows else None

    @cached_property
    def _tokenizer(self) -> "Tokenizer":
        from tokenizers import Tokenizer

        return Tokenizer.from_str(self.definition)
