"""The HTTP queries, with no server."""

from typing import Annotated

from cyclopts import Parameter
from pydantic import Field

from nearword.cli.output import print_json, print_table
from nearword.cli.parameters import AsJson, ModelName
from nearword.progress import log
from nearword.query.model import Model, load
from nearword.query.options import AnalogyOptions, Count, SearchOptions
from nearword.query.plans import run
from nearword.query.resolver import Resolution
from nearword.query.results import Analogy, Neighbors

_FLAT = Parameter(name="*", group="Search")


class _Search(SearchOptions):
    k: Annotated[Count, Parameter(alias="-k")] = Field(10, description="How many words to list.")


class _Analogy(_Search, AnalogyOptions):
    filter_inputs: Annotated[bool, Parameter(negative="--no-filter-inputs")] = Field(
        True, description="Keep A, B and C out of the answer."
    )


def neighbors(
    model: ModelName,
    word: str,
    /,
    *,
    options: Annotated[_Search | None, _FLAT] = None,
    as_json: AsJson = False,
) -> None:
    """List the words nearest to a word."""
    loaded = load(model)
    result = run(loaded.plan_neighbors(word, None, None, options or SearchOptions()))
    _show(loaded, result, [result.query] if result.query else [], as_json=as_json)


def analogy(
    model: ModelName,
    a: str,
    b: str,
    c: str,
    /,
    *,
    options: Annotated[_Analogy | None, _FLAT] = None,
    as_json: AsJson = False,
) -> None:
    """A is to B as C is to what?"""
    loaded = load(model)
    result = run(loaded.plan_analogy([a, b, c], [], [], options or AnalogyOptions()))
    _show(loaded, result, result.inputs, as_json=as_json)


def _show(model: Model, result: Neighbors | Analogy, inputs: list[Resolution], *, as_json: bool) -> None:
    if as_json:
        print_json({"model": model.name, "version": model.version} | result.json())
        return
    for found in inputs:
        if found.source != "vocabulary":
            stand_in = repr(found.resolved) if found.resolved else "its subwords"
            log.info("%r is not in the vocabulary: using %s.", found.word, stand_in)
    print_table((word, f"{score:.4f}") for word, score in result)
