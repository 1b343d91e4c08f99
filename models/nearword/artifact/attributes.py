"""Facts about each row, kept as JSON and indexed by value."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from math import isfinite
from typing import Any, Generic, TypeVar

import numpy as np
import orjson

from nearword.arrays import Integers
from nearword.artifact.text.strings import Strings
from nearword.artifact.text.unicode import normalized
from nearword.store.part import Part

Value = TypeVar("Value", str, float)


def indexed(value: object) -> str | float | None:
    """What stands for a JSON value in the index. An integer that a float would round is a label."""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int):
        return float(value) if abs(value) <= 2**53 else str(value)
    if isinstance(value, str):
        return normalized("NFC", value)
    return value if isinstance(value, float) and isfinite(value) else None


class Column(Generic[Value]):
    """One field's distinct labels or numbers in order, with the rows that hold each."""

    def __init__(self, values: Any, span: Sequence[int], starts: Integers, rows: Integers) -> None:
        self._values, (self._first, self._end), self._starts, self._rows = values, span, starts, rows

    def __bool__(self) -> bool:
        return self._end > self._first

    def extremes(self) -> tuple[Value, Value]:
        return self._values[self._first], self._values[self._end - 1]

    def between(self, bounds: Mapping[str, Value]) -> Integers:
        """The rows within `gt`, `gte`, `lt` and `lte`."""
        low, high = self._span(bounds)
        return self._rows[self._starts[low] : self._starts[high]]

    def passing(self, test: Callable[[Value], bool], bounds: Mapping[str, Value]) -> Integers:
        """Those of the rows within `bounds` whose value passes `test`."""
        low, high = self._span(bounds)
        passes = np.fromiter((test(self._values[at]) for at in range(low, high)), np.bool_)
        return self.between(bounds)[passes.repeat(np.diff(self._starts[low : high + 1]))]

    def _span(self, bounds: Mapping[str, Value]) -> tuple[int, int]:
        low, high = self._first, self._end
        for operator, bound in bounds.items():
            find = bisect_left if operator in ("gte", "lt") else bisect_right
            at = find(self._values, bound, self._first, self._end)
            low, high = (max(low, at), high) if operator.startswith("g") else (low, min(high, at))
        return low, max(low, high)


class Attributes:
    """A list counts as each of its items. Nested objects are kept, but not indexed."""

    def __init__(self, part: Part) -> None:
        arrays = part.arrays
        self._records = Strings(arrays, "records")
        values = {"labels": Strings(arrays, "labels"), "numbers": arrays["numbers"].data}
        #: Each field's labels and numbers.
        self.fields: dict[str, tuple[Column[str], Column[float]]] = {}
        for name, spans in part.settings["fields"].items():
            labels, numbers = (
                Column[Any](values[kind], spans[kind], arrays[f"{kind}_starts"], arrays[f"{kind}_rows"])
                for kind in values
            )
            self.fields[name] = labels, numbers

    @staticmethod
    def build(records: Sequence[Mapping[str, Any]]) -> Part:
        holders: dict[str, dict[str | float | None, list[int]]] = defaultdict(lambda: defaultdict(list))
        for row, record in enumerate(records):
            for name, value in record.items():
                by_value = holders[name]
                for item in value if isinstance(value, list) else (value,):
                    by_value[indexed(item)].append(row)
        arrays = Strings.pack((orjson.dumps(record).decode() if record else "" for record in records), "records")
        fields: dict[str, dict[str, list[int]]] = {name: {} for name in holders}
        for kind, kind_type in ("labels", str), ("numbers", float):
            values: list[Any] = []
            rows: list[list[int]] = []
            for name, by_value in holders.items():
                own: list[Any] = [value for value in by_value if isinstance(value, kind_type)]
                own.sort()
                fields[name][kind] = [len(values), len(values) + len(own)]
                values += own
                rows += [by_value[value] for value in own]
            arrays |= Strings.pack(values, kind) if kind == "labels" else {kind: np.array(values, np.float64)}
            arrays[f"{kind}_starts"] = np.cumsum([0, *map(len, rows)])
            arrays[f"{kind}_rows"] = np.fromiter(chain.from_iterable(rows), np.int32)
        return Part(arrays, {"fields": fields})

    def __len__(self) -> int:
        return len(self._records)

    def take(self, rows: Iterable[int]) -> list[dict[str, Any]]:
        return [orjson.loads(record) if record else {} for record in self._records.take(rows)]

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return iter(self.take(range(len(self))))
