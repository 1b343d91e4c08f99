"""Options, declared once for Python, the command line and HTTP.

A set of options is a `TypedDict` whose fields are annotated with `option`. A function takes it through `Unpack`, so
that editors and mypy know each keyword, and `checked` validates the values and fills in the defaults.
"""

import inspect
import os
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Any, TypeAlias, TypeVar, cast, get_args, get_type_hints

from pydantic import Field, GetPydanticSchema, TypeAdapter, ValidationError, with_config
from pydantic.fields import FieldInfo
from pydantic_core import SchemaValidator, core_schema
from typing_extensions import TypedDict

from nearword.errors import OptionError

Function = TypeVar("Function", bound=Callable[..., object])
Given = TypeVar("Given", bound=Mapping[str, object])

#: Marks an option that names or holds something to read, such as a file, a table or a model. Its reader checks it.
SOURCE = GetPydanticSchema(lambda *_: core_schema.any_schema())
Location: TypeAlias = str | os.PathLike[str]
Count: TypeAlias = Annotated[int, Field(ge=1)]


@with_config(extra="forbid")
class Options(TypedDict, total=False):
    """Unknown names are refused, so that a typo cannot pass silently."""


def _per_kind(function: Function) -> Function:
    """`cache`, with the function's own type: mypy takes a TypedDict's class for unhashable."""
    return cast(Function, cache(function))


def invalid(error: ValidationError) -> OptionError:
    """The first fault, without the input: it may be huge, or not even text."""
    fault = error.errors(include_input=False)[0]
    reason = "no such option" if fault["type"] == "extra_forbidden" else fault["msg"].removeprefix("Value error, ")
    return OptionError(reason, str(fault["loc"][0])[:64] if fault["loc"] else None)


def as_path(location: object, param: str) -> Path:
    """No shell has expanded a `~` that comes from Python."""
    if not isinstance(location, str | os.PathLike) or location == "":
        raise OptionError(f"give a path, not {location!r:.60}", param)
    return Path(os.path.expanduser(location))  # noqa: PTH111 - pathlib's raises on an unknown ~name


def option(default: object, description: str, **limits: Any) -> Any:
    return Field(default, description=description, **limits)


@_per_kind
def validator(kind: type) -> SchemaValidator:
    return cast(SchemaValidator, TypeAdapter(kind).validator)


@_per_kind
def _defaults(kind: type) -> dict[str, object]:
    return dict(validator(kind).validate_python({}))


def checked(kind: type[Given], given: Mapping[str, object], *, strict: bool | None = None) -> Given:
    """Every option of `kind`: the validated value if it was given, or else the default."""
    try:
        if not given:
            return _defaults(kind).copy()  # type: ignore[return-value]
        return validator(kind).validate_python(given, strict=strict)  # type: ignore[no-any-return]
    except ValidationError as error:
        raise invalid(error) from None


def among(kind: type[Given], options: Mapping[str, object]) -> Given:
    """Those of `options` that belong to `kind`."""
    return cast(Given, {name: value for name, value in options.items() if name in kind.__annotations__})


def chosen(kind: type, options: Mapping[str, object]) -> dict[str, Any]:
    """Those of `options` that belong to `kind` and differ from their defaults."""
    defaults = {name: field.default for name, field in declared(kind).items()}
    return {
        name: value
        for name, value in options.items()
        if name in defaults and (value is not None if defaults[name] is None else value != defaults[name])
    }


@_per_kind
def declared(kind: type) -> dict[str, FieldInfo]:
    """Each option's type, default and description."""
    hints = get_type_hints(kind, include_extras=True)
    return {name: FieldInfo.from_annotation(hint) for name, hint in hints.items()}


def split_signature(function: Callable[..., object]) -> tuple[list[inspect.Parameter], type]:
    """A function's named parameters, and the options that it unpacks after them."""
    *named, unpacked = inspect.signature(function).parameters.values()
    return named, get_args(unpacked.annotation)[0]


def keywords(function: Function) -> Function:
    """Spell out the options in the signature and the docstring that `help` and notebooks show."""
    named, kind = split_signature(function)
    fields, types = declared(kind), get_type_hints(kind)
    options = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=field.default, annotation=types[name])
        for name, field in fields.items()
    ]
    described = (f"{name}\n    {field.description}" for name, field in fields.items() if field.description)
    function.__doc__ = "\n".join([inspect.getdoc(function) or "", "", "Options", "-------", *described])
    function.__signature__ = inspect.signature(function).replace(parameters=[*named, *options])  # type: ignore[attr-defined]
    return function
