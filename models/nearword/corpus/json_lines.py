"""JSON Lines: an object on each line."""

import json
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import orjson

from nearword.corpus.cells import spells_numbers
from nearword.corpus.table import DEEPEST, Batch, Table, batched, too_deep
from nearword.errors import quote
from nearword.progress import log

_Record = tuple[int, dict[str, Any]]


class JsonLines(Table):
    """`columns` are the keys of the first batch. A line that is a bare string or list is called `text`."""

    def __init__(self, label: str, lines: Iterator[str]) -> None:
        super().__init__(label)
        batches = batched(self._records(lines))
        first = next(batches, [])
        self.columns = list(dict.fromkeys(key for _, record in first for key in record))
        self._batches = chain([first] if first else [], batches)

    def batches(self, verbatim: Sequence[str], fields: Sequence[str] | None = ()) -> Iterator[Batch]:
        # A rare key may first show far into the file, so only the end tells that a field is misspelt.
        unseen = {name for name in fields or () if self.find(name) is None}
        keys = [(name, self.find(name) or name) for name in fields or ()]
        for number, batch in enumerate(self._batches):
            places, rows = zip(*batch, strict=True)
            if too_deep(chain.from_iterable(map(dict.values, rows))):
                place = next(place for place, row in batch if too_deep(row.values()))
                raise self.error(f"lists or objects nested over {DEEPEST} deep. Flatten or remove the row.", place)
            unseen = {name for name in unseen if not any(name in row for row in rows)}
            if fields is None:
                found = [{k: v for k, v in row.items() if v is not None and k not in verbatim} for row in rows]
            else:
                found = [{name: value for name, key in keys if (value := row.get(key)) is not None} for row in rows]
            if number == 0:
                self._mention_quoted_numbers(found)
            yield Batch(places, [[row.get(name) for row in rows] for name in verbatim], found)
        if unseen:
            raise self.lacks(f"no column {min(unseen)!r}", "--fields")

    def _mention_quoted_numbers(self, rows: list[dict[str, Any]]) -> None:
        """JSON says what is a string, so these stay strings, but a range would silently match none of them."""
        for name in dict.fromkeys(chain.from_iterable(rows)):
            if spells_numbers([row[name] for row in rows if name in row]):
                log.warning(f"{self.label}: {name!r} holds numbers in quotes; remove the quotes to filter by range")

    def _records(self, lines: Iterator[str]) -> Iterator[_Record]:
        for number, line in enumerate(lines, 1):
            try:
                value = orjson.loads(line)
            except orjson.JSONDecodeError:
                if not line.strip():
                    continue
                value = self._lenient(line, number)
            if type(value) is dict:
                yield number, value
            elif isinstance(value, list) and any(isinstance(item, dict) for item in value):
                raise self.error("a list of objects is not JSON Lines. Convert it with `jq -c '.[]'`.", number)
            elif value is not None:
                yield number, {"text": value}

    def _lenient(self, line: str, number: int) -> Any:
        """Python writes NaN for a missing number, and text cut inside an emoji has half a surrogate pair."""
        try:
            value = json.loads(line.strip(), parse_constant=lambda _: None)
            return orjson.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
        except (ValueError, RecursionError) as error:
            cause = error.msg if isinstance(error, json.JSONDecodeError) else "nested too deeply, or out of range"
            remedy = "Put one whole object on each line, as `jq -c .` does, or `jq -c '.[]'` for a list."
            raise self.error(f"{quote(line.strip())} is not JSON ({cause}). {remedy}", number) from None
