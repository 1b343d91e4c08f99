"""What Python callers pass for words and lists, checked without the cost of a pydantic model."""

from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any, TypeAlias

from nearword.errors import InvalidRequestError, quote

#: A word or an id. A whole number stands for its digits, as a graph's node ids are written.
Key: TypeAlias = str | int


def as_key(value: object, param: str = "word") -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, Integral) and not isinstance(value, bool):
        return str(value)
    raise InvalidRequestError(f"{param}: give a string or a whole number, not {type(value).__name__}.", param=param)


def as_keys(values: Iterable[Key], param: str) -> list[str]:
    listed = values if type(values) is list else as_list(values, param)
    try:
        "".join(listed)  # the fastest test that all are strings
    except TypeError:
        return [as_key(value, param) for value in listed]
    return listed.copy()


def as_list(values: Iterable[Any], param: str) -> list[Any]:
    """Refuses what can be iterated over but is no list of its contents: a string, a dict or a table."""
    if type(values) is list:
        return values
    if isinstance(values, str | bytes):
        raise InvalidRequestError(f"{param}: give a list, such as [{quote(values)}], not one string.", param=param)
    if isinstance(values, Mapping) or hasattr(values, "columns") or getattr(values, "shape", ())[1:] == (1,):
        raise InvalidRequestError(f"{param}: give a list or one column, such as table['text'].", param=param)
    if not isinstance(values, Iterable):
        raise InvalidRequestError(f"{param}: give a list, not {type(values).__name__}.", param=param)
    return list(values.to_pylist() if hasattr(values, "to_pylist") else values)
