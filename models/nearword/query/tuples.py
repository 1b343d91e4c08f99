"""Making many named tuples."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import TypeVar

Named = TypeVar("Named", bound=tuple[object, ...])


def maker(kind: type[Named]) -> Callable[[Iterable[object]], Named]:
    """`kind._make` in half the time, since it runs no Python code. It must be given every field."""
    return partial(tuple.__new__, kind)
