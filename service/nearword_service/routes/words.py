"""Questions about words."""

from typing import Annotated, Any, Required

from pydantic import Field, FiniteFloat

from nearword.options import among
from nearword.query.query_options import AnalogyOptions, LookupOptions, NeighborOptions, Word, Words
from nearword.query.results import Json
from nearword_service.routes.shapes import Answer, Neighbor, Resolved, Shape
from nearword_service.routing.call import Call
from nearword_service.routing.route import ModelRequest, in_pieces, route

#: More words than this can take milliseconds to resolve.
_MANY_WORDS = 256
#: A filter's words are only looked up, which is faster.
_MANY_KEYS = 1024


class NeighborsRequest(ModelRequest, NeighborOptions, total=False):
    word: Annotated[Word | None, Field(None)]
    text: Annotated[str | None, Field(None, description="Search near this text's document vector.")]
    vector: Annotated[Annotated[list[FiniteFloat], Field(fail_fast=True)] | None, Field(None)]


class RankedWord(Neighbor):
    attributes: dict[str, Any] = Field(default_factory=dict, description="Only with `attributes`.")


class Ranking(Shape):
    neighbors: list[RankedWord]
    exact: bool = Field(description="Every word was scanned. Scores are exact either way.")


class NeighborsOfOne(Ranking):
    query: Resolved | None


class Neighbors(Answer, NeighborsOfOne):
    pass


@route("GET POST", "/v1/neighbors", Neighbors, lambda a, b, c, d: {"word": b, "k": 5})
async def neighbors(call: Call, request: NeighborsRequest) -> Json:
    """The words nearest to one of `word`, `text` and `vector`."""
    call.limits.search(request)
    call.limits.word(request["word"] or "", "word")
    if request["text"]:
        await call.limit_tokens([request["text"]], "text")
    elif 0 < len(request["among"] or ()) <= _MANY_KEYS and request["lookup"] != "spelling":
        call.large &= bool(request["where"] or request["exclude"])
    result = await call.drive(call.model.plan_neighbors(request["word"], request["text"], request["vector"], request))
    call.count(result.tokens or ([result.query] if result.query else []))
    return result.json()


class BatchRequest(ModelRequest, NeighborOptions, total=False):
    words: Required[Words]


class NeighborsBatch(Answer):
    results: list[NeighborsOfOne]


@route("POST", "/v1/neighbors/batch", NeighborsBatch, lambda a, b, c, d: {"words": [a, b], "k": 3})
async def neighbors_batch(call: Call, request: BatchRequest) -> Json:
    """The neighbours of each of several words. An unknown word has none."""
    call.limits.words(request["words"], "words")
    call.limits.search(request, len(request["words"]))
    call.bulk |= len(request["words"]) > (4 if request["exact"] else 128)
    options = among(NeighborOptions, request)
    results = await call.work(lambda: call.model.neighbors_batch(request["words"], **options), long=True)
    call.count([result.query for result in results if result.query])
    long = len(results) * request["k"] > 1000
    return {"results": await call.work(lambda: in_pieces(result.json() for result in results), long=long)}


class AnalogyRequest(ModelRequest, AnalogyOptions, total=False):
    a: Annotated[Word | None, Field(None)]
    b: Annotated[Word | None, Field(None)]
    c: Annotated[Word | None, Field(None)]
    positive: Annotated[Words | None, Field(None, description="Words to add, in place of `a`, `b` and `c`.")]
    negative: Annotated[Words | None, Field(None, description="Words to subtract.")]


class Analogy(Answer, Ranking):
    method: str
    filter_inputs: bool
    inputs: list[Resolved]
    skipped: list[str] = Field(
        default_factory=list, description="Only with `skip_unknown`: inputs that the model lacks."
    )


@route("GET POST", "/v1/analogy", Analogy, lambda a, b, c, d: {"a": a, "b": b, "c": c, "k": 3})
async def analogy(call: Call, request: AnalogyRequest) -> Json:
    """`a` is to `b` as `c` is to what?"""
    call.limits.search(request)
    words = []
    for param, word in ("a", request["a"]), ("b", request["b"]), ("c", request["c"]):
        if word is not None:
            call.limits.word(word, param)
            words.append(word)
    for param, listed in ("positive", request["positive"]), ("negative", request["negative"]):
        if listed:
            call.limits.words(listed, param)
    positive, negative = request["positive"] or (), request["negative"] or ()
    call.words = [*words, *positive, *negative]
    result = await call.drive(call.model.plan_analogy(words, positive, negative, request))
    call.count(result.inputs)
    return result.json()


class SimilarityRequest(ModelRequest, LookupOptions, total=False):
    pairs: Required[Annotated[list[tuple[Word, Word]], Field(fail_fast=True)]]


class Similarity(Shape):
    score: float
    percentile: float = Field(ge=0, le=100)
    inputs: list[Resolved]


class Similarities(Answer):
    similarities: list[Similarity]


@route("POST", "/v1/similarity", Similarities, lambda a, b, c, d: {"pairs": [[b, d], [a, d]]})
async def similarity(call: Call, request: SimilarityRequest) -> Json:
    """The cosine of each pair, and its percentile among this model's random pairs."""
    call.limits.batch(request["pairs"], "pairs")
    call.words = [word for pair in request["pairs"] for word in pair]
    call.limits.word(max(call.words, key=len, default=""), "pairs")
    long = len(request["pairs"]) > _MANY_WORDS / 2
    results = await call.work(lambda: call.model.similarity(request["pairs"], lookup=request["lookup"]), long=long)
    call.count([found for result in results for found in result.inputs])
    return {"similarities": [result.json() for result in results]}


class OutlierRequest(ModelRequest, LookupOptions, total=False):
    words: Required[Words]


class Outlier(Resolved):
    distance: float = Field(description="One minus the cosine with the mean of all the words.")


class Outliers(Answer):
    outlier: str
    words: list[Outlier]


@route("POST", "/v1/outlier", Outliers, lambda a, b, c, d: {"words": [a, b, c, d]})
async def outlier(call: Call, request: OutlierRequest) -> Json:
    """The words by their distance from their mean: the odd one out comes first."""
    call.limits.words(request["words"], "words")
    call.words, long = request["words"], len(request["words"]) > _MANY_WORDS
    results = await call.work(lambda: call.model.outlier(request["words"], lookup=request["lookup"]), long=long)
    call.count([result.input for result in results])
    return {"outlier": results[0].word, "words": [result.json() for result in results]}
