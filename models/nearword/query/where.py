"""`where`: from conditions on attributes to the rows that meet them."""

from collections.abc import Iterator, Mapping
from functools import cache, lru_cache, partial
from typing import Annotated, Any, Literal, TypeAlias

import numpy as np
import orjson
from pydantic import Field, FiniteFloat, PlainValidator, StrictBool, ValidationError
from pydantic_core import PydanticCustomError, SchemaValidator

from nearword.arrays import Integers, Mask
from nearword.artifact.attributes import Attributes, Column, indexed
from nearword.artifact.text.numerals import COMMA, POINT
from nearword.errors import InvalidRequestError, quote
from nearword.options import validator
from nearword.query import dates
from nearword.query.scan.scans import Subset

_DEEPEST = 8
#: Each is a pass over the rows.
_MOST_CONDITIONS = 100
_MOST_VALUES = 50_000
_REMEMBERED = 16
_TRUTHS = frozenset(("true", "false"))

_Integer: TypeAlias = Annotated[int, Field(ge=-(2**63), lt=2**64)]
_Value: TypeAlias = StrictBool | _Integer | FiniteFloat | str
_Values: TypeAlias = Annotated[list[_Value], Field(max_length=10_000, fail_fast=True)]
_Range: TypeAlias = Annotated[dict[Literal["gt", "gte", "lt", "lte"], FiniteFloat | str], Field(min_length=1)]
_CONDITION: Any = _Value | _Values | _Range


def _read(given: object) -> object:
    """A query string and a command line can only hold text, and a Python caller's values may be numpy's."""
    try:
        where = orjson.loads(
            given if isinstance(given, str) else orjson.dumps(given, option=orjson.OPT_SERIALIZE_NUMPY)
        )
    except (ValueError, TypeError):
        raise _refusal(f"give a JSON object of conditions, nested up to {_DEEPEST} deep") from None
    pending, conditions, values = [(where, 0)], 0, 0
    while pending:
        each, depth = pending.pop()
        if not isinstance(each, dict):
            raise _refusal("each item of `any` must be an object" if depth else "give a JSON object of conditions")
        if depth > _DEEPEST:
            raise _refusal(f"`not` and `any` nest up to {_DEEPEST} deep")
        if (conditions := conditions + max(len(each), 1)) > _MOST_CONDITIONS:
            raise _refusal(f"the limit is {_MOST_CONDITIONS} conditions. Give one field's alternatives as a list")
        for name, condition in each.items():
            if operands := _operands(name, condition):
                # This many are already too many, so the rest need not be read.
                pending += [(operand, depth + 1) for operand in operands[:_MOST_CONDITIONS]]
            else:
                each[name] = _validated(name, condition)
                if isinstance(condition, list) and (values := values + len(condition)) > _MOST_VALUES:
                    raise _refusal(f"the limit is {_MOST_VALUES:,} values in all lists together")
    return where


def _operands(name: str, condition: object) -> list[Any]:
    """The filters within a condition that has the shape of `not` or `any`."""
    if name == "not" and isinstance(condition, dict):
        return [condition]
    return condition if name == "any" and isinstance(condition, list) and dict in map(type, condition[:1]) else []


def _validated(name: str, condition: object) -> object:
    try:
        return _condition_validator().validate_python(condition, strict=True)
    except ValidationError:
        expected = {"not": "an object of conditions", "any": "a list of objects of conditions"}.get(
            name, "a value, a list of up to 10,000 values, or an object with gt, gte, lt or lte"
        )
        raise _refusal(f"the condition on {quote(name)} must be {expected}") from None


@cache
def _condition_validator() -> SchemaValidator:
    """`validator` remembers too, but hashing this type takes longer than validating."""
    return validator(_CONDITION)


def _refusal(reason: str) -> PydanticCustomError:
    return PydanticCustomError("where", "{reason}", {"reason": reason})


# Client generators stumble over a schema that refers to itself, and over a choice between two kinds of list or map.
_Published: TypeAlias = dict[str, _Value | list[_Value | dict[str, Any]] | dict[str, Any]]
Where: TypeAlias = Annotated[dict[str, Any], PlainValidator(_read, json_schema_input_type=_Published)]


class Filter:
    """Callers repeat a few filters, so the latest are kept. Searches under the same one can then run together."""

    def __init__(self, attributes: Attributes | None) -> None:
        self._remembered = lru_cache(_REMEMBERED)(partial(_subset, attributes))

    def __call__(self, where: Where | None) -> Subset | None:
        return self._remembered(orjson.dumps(where, option=orjson.OPT_SORT_KEYS)) if where else None


def _subset(attributes: Attributes | None, written: bytes) -> Subset:
    where = orjson.loads(written)
    if attributes is None:
        raise _no_attribute(next(iter(where)), {})
    return Subset(_meeting_all(attributes, where), len(attributes))


def _meeting_all(attributes: Attributes, where: Mapping[str, Any]) -> Mask:
    allowed = np.ones(len(attributes), np.bool_)
    for name, condition in where.items():
        meets, operands = np.zeros(len(attributes), np.bool_), _operands(name, condition)
        # A range on a field named `not` has the operator's shape. The field comes first.
        if name in attributes.fields and (not operands or _is_range(condition)):
            for rows in _matches(name, *attributes.fields[name], condition):
                meets[rows] = True
        elif operands or (name, condition) == ("any", []):
            for operand in operands:
                meets |= _meeting_all(attributes, operand)
            meets ^= name == "not"
        else:
            raise _no_attribute(name, attributes.fields)
        allowed &= meets
    return allowed


def _is_range(condition: object) -> bool:
    return isinstance(condition, dict) and validator(_CONDITION).isinstance_python(condition, strict=True)


def _no_attribute(name: str, known: Mapping[str, object]) -> InvalidRequestError:
    remedy = "Build with --attributes for words, or --fields for documents."
    if known:
        remedy = f"These are: {', '.join(list(known)[:30])}."
    return InvalidRequestError(f"where: no attribute is named {quote(name)}. {remedy}", param="where")


def _matches(name: str, labels: Column[str], numbers: Column[float], condition: Any) -> Iterator[Integers]:
    if not isinstance(condition, dict):
        # A CSV does not say whether 42 is a number, so either way of writing it finds both.
        keys = set(map(indexed, condition if isinstance(condition, list) else [condition]))
        if labels and _TRUTHS.issuperset(labels.extremes()):
            keys |= _TRUTHS & {str(key).lower() for key in keys}
        for label in {key if isinstance(key, str) else str(key).removesuffix(".0") for key in keys}:
            yield labels.between({"gte": label, "lte": label})
        for number in set(map(_number, keys)) if numbers else ():
            if number is not None:
                yield numbers.between({"gte": number, "lte": number})
        return
    bounds = {operator: number for operator, bound in condition.items() if (number := _number(bound)) is not None}
    if numbers and len(bounds) == len(condition):
        yield numbers.between(bounds)
    elif labels and all(map(dates.is_date, (*labels.extremes(), *condition.values()))):
        yield from dates.rows_between(labels, condition)
    elif labels or numbers:
        held = "numbers" if numbers else f"text from {quote(labels.extremes()[0])} to {quote(labels.extremes()[1])}"
        raise InvalidRequestError(
            f"where: {name!r} holds {held}. A range needs numbers, or dates written as 2025-03-31, on both sides.",
            param="where",
        )


def _number(value: object) -> float | None:
    """Text is read as JSON, or else as a table's cell is, so `$1,200` is 1200."""
    if isinstance(value, str):
        try:
            value = orjson.loads(value)
        except orjson.JSONDecodeError:
            cell = str(value).strip()
            value = COMMA.read(cell) if (read := POINT.read(cell)) is None else read
    number = indexed(value)
    return number if isinstance(number, float) else None
