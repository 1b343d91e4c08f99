"""Vectors for unseen words and for texts, from the pieces of a BPE, WordPiece or Unigram tokenizer."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from nearword.arrays import Floats, Integers
from nearword.artifact.text.tokenizer import LONGEST_TOKEN
from nearword.artifact.vectors import DType, Vectors, means
from nearword.store.part import Part

#: How SentencePiece and byte-level tokenizers write the space before a word.
SPACE_MARKS = ("▁", "Ġ")


@dataclass(frozen=True)
class Averaging:
    """Says that a table was made for texts to be the plain mean of their pieces, and how they are read."""

    #: Each run of text between spaces can be split on its own.
    by_word: bool = True
    #: Where model2vec cuts a text.
    max_characters: int | None = None
    max_pieces: int | None = None


class Pieces:
    """A table with one row per piece. A word's vector is the mean of its pieces' rows. Safe to share among threads."""

    def __init__(self, part: Part, words: Vectors | None = None) -> None:
        """`words` are the model's own vectors, which hold the rows that `part` shares with them."""
        self._table, self._words = Vectors(part), words
        #: For each piece, its row of `_table` or the complement of its row of `_words`.
        self._places = part.arrays.get("places")
        self._definition = part.arrays["tokenizer"]
        self.count = len(self._table if self._places is None else self._places)

    @staticmethod
    def build(table: Floats, *, definition: str, dtype: DType = "float32", words: Floats | None = None) -> Part:
        """`definition` is the text of a `tokenizer.json`. Given `words`, no row is stored twice."""
        arrays: dict[str, NDArray[Any]] = {"tokenizer": np.frombuffer(definition.encode(), np.uint8)}
        if words is not None:
            known, own = {vector.tobytes(): ~row for row, vector in enumerate(words)}, list[int]()
            places = arrays["places"] = np.empty(len(table), np.int32)
            for row, vector in enumerate(table):
                places[row] = known.setdefault(vector.tobytes(), len(own))
                if places[row] == len(own):
                    own.append(row)
            table = table[own]
        return Part({**Vectors.build(table, dtype).arrays, **arrays})

    @property
    def definition(self) -> str:
        return self._definition.tobytes().decode()

    @cached_property
    def splitter(self) -> "Splitter":
        return Splitter(self.definition)

    def pieces(self, word: str) -> list[str]:
        """The pieces that `vector` averages."""
        return self.splitter.tokenizer.decode_tokens(self.splitter.rows(word))

    def vector(self, word: str) -> Floats | None:
        """None for a word that the pieces cannot spell in full, or whose rows hold only zeros."""
        return self.vectors([word])[0]

    def vectors(self, words: Sequence[str]) -> list[Floats | None]:
        spelled = [rows if max(rows, default=0) < self.count else [] for rows in map(self.splitter.rows, words)]
        rows = np.fromiter(chain.from_iterable(spelled), np.int64)
        return means(*self.sums(rows, [0, *accumulate(map(len, spelled))]))

    def by_piece(self) -> Floats:
        """The table with a row for every piece."""
        return self.sums(np.arange(self.count), range(self.count + 1))[0]

    def sums(self, rows: Integers, bounds: Sequence[int]) -> tuple[Floats, Floats]:
        """Per span of the pieces `rows` between `bounds`, their sum and their number."""
        if self._places is None or self._words is None:
            return self._table.sums(rows, bounds)
        places = self._places.take(rows)
        (shared, count), (own, more) = self._words.sums(~places, bounds), self._table.sums(places, bounds)
        return shared + own, count + more


class Splitter:
    """A `tokenizer.json`, set up for words and plain text. Raises `ValueError` if `definition` is not one."""

    def __init__(self, definition: str) -> None:
        from tokenizers import Tokenizer

        self.definition = definition
        # Through the library first, which brings every older layout of the file to one.
        spec = orjson.loads(Tokenizer.from_str(definition).to_str())
        spec |= {"padding": None, "truncation": None, "post_processor": None}
        model = spec["model"]
        if model["type"] == "BPE":
            model["dropout"] = None
            if not (model.get("unk_token") or model.get("byte_level")):
                # Left so, BPE drops a character that it lacks, and the word would pass for another.
                ids = [*model["vocab"].values(), *(token["id"] for token in spec["added_tokens"])]
                model["unk_token"] = "\0unknown"
                model["vocab"]["\0unknown"] = max(ids, default=-1) + 1
        self.tokenizer = Tokenizer.from_str(orjson.dumps(spec).decode()).compile()

        self._unknown = model.get("unk_id", self.tokenizer.token_to_id(model.get("unk_token") or ""))
        special = (row for row, token in self.tokenizer.added_tokens.items() if token.special)
        #: The unknown piece and the special tokens.
        self.meaningless = {self._unknown, *special}
        self._spaces = set(map(self.tokenizer.token_to_id, SPACE_MARKS))
        # GPT-2 and its kin spell a word with the space before it. Without one, it is the tail of another word.
        spaced = model.get("byte_level") and any(piece[0] == "Ġ" and piece[1:] for piece in model["vocab"])
        self._lead = " " if spaced else ""

    @property
    def ids(self) -> set[int]:
        """Every id that `text_rows` can give."""
        return set(self.tokenizer.get_vocab().values()) - {self._unknown}

    def rows(self, word: str) -> list[int]:
        """The ids of the pieces of `word` as running text has it; none if any part of it is unknown."""
        # The limit also keeps the library from starting its thread pool, which it does for long texts.
        if len(word) > LONGEST_TOKEN or not word.strip():
            return []
        try:
            rows = self.tokenizer.encode(self._lead + word, add_special_tokens=False, encode_special_tokens=True).ids
        except (TypeError, ValueError):  # a lone surrogate, or an unknown character and no piece to stand for it
            return []
        return rows if self.meaningless.isdisjoint(rows) and not self._spaces.issuperset(rows) else []

    def word_rows(self, chunk: str) -> list[int]:
        """`text_rows`, for a run of text that follows a space."""
        return self.text_rows(self._lead + chunk) if chunk else []

    def text_rows(self, text: str) -> list[int]:
        """The ids of the pieces of `text`, with -1 for whatever is unknown."""
        try:
            rows = self.tokenizer.encode(text.encode(errors="ignore").decode(), add_special_tokens=False).ids
        except ValueError:  # an unknown character, and no piece to stand for it
            return []
        return rows if self._unknown not in rows else [-1 if row == self._unknown else row for row in rows]
