"""Searching and ranking documents, and expanding queries."""

from typing import Annotated, Any, Required

from pydantic import Field

from nearword.errors import InvalidRequestError
from nearword.options import among
from nearword.query.query_options import DocumentSearchOptions, ExpandOptions, RankOptions, Word, Words
from nearword.query.resolver import Source
from nearword.query.results import Json
from nearword.query.scan.plans import run
from nearword_service.routes.shapes import Answer, Neighbor, Shape
from nearword_service.routing.call import Call
from nearword_service.routing.route import ModelRequest, in_pieces, route

#: BM25 over more documents than this can take a millisecond.
_MANY_DOCUMENTS = 400_000
#: A page costs as much as all those before it, so `offset` stops at this many of the largest.
_DEEPEST_PAGE = 10


class SearchRequest(ModelRequest, DocumentSearchOptions, total=False):
    text: Annotated[str | None, Field(None)]
    id: Annotated[Word | None, Field(None, description="Find documents like this stored one, in place of `text`.")]


class Match(Shape):
    id: str
    score: float
    text: str
    fields: dict[str, Any]


class Correction(Shape):
    term: str
    correction: str


class Matches(Answer):
    mode: str
    corrections: list[Correction] = Field(description="The words that were replaced, and what was searched for.")
    results: list[Match]


@route(
    "GET POST",
    "/v1/documents/search",
    Matches,
    lambda a, b, c, d: {"text": f"{b} {d}", "k": 3},
    needs=lambda model: model.artifact.documents,
)
async def search(call: Call, request: SearchRequest) -> Json:
    """The documents of a collection that match a text, or that are like a stored one."""
    call.limits.results(request["k"])
    offset, excluded = request["offset"], request["exclude"] or []
    if offset > (deepest := _DEEPEST_PAGE * call.service.settings.max_k):
        raise InvalidRequestError(f"offset: the limit is {deepest:,}. Narrow the search with `where`.", param="offset")
    call.limits.words(excluded, "exclude")
    await call.limit_tokens([request["text"] or ""], "text")
    plan, documents = call.model.plan_search(request["text"], request["id"], request), call.model.artifact.documents
    many_postings = request["mode"] != "dense" and (request["id"] or len(documents or ()) > _MANY_DOCUMENTS)
    depth = offset + request["k"] + len(excluded)
    call.bulk |= depth > call.service.settings.max_k
    if many_postings or depth > 100 or request["exact"] or call.model.artifact.doc2vec:
        matches = await call.work(lambda: run(plan), long=True)
    else:
        matches = await call.drive(plan)
    call.count(matches.tokens or ())
    return matches.json()


class RankRequest(ModelRequest, RankOptions, total=False):
    query: Required[str | Words]
    texts: Required[Annotated[list[str | Words], Field(fail_fast=True)]]


class Rank(Shape):
    index: int
    score: float


class Ranks(Answer):
    method: str
    results: list[Rank]


@route("POST", "/v1/documents/rank", Ranks, lambda a, b, c, d: {"query": b, "texts": [f"{a} {c}", d]})
async def rank(call: Call, request: RankRequest) -> Json:
    """The given texts by their cosine with a query. A text without a usable token is left out."""
    call.limits.batch(request["texts"], "texts")
    await call.limit_tokens([request["query"]], "query")
    await call.limit_tokens(request["texts"], "texts")
    options = among(RankOptions, request)
    ranks = await call.work(
        lambda: call.model.rank(request["query"], request["texts"], **options), long=bool(call.model.artifact.doc2vec)
    )
    call.count(ranks.tokens)
    return ranks.json()


class ExpandRequest(ModelRequest, ExpandOptions, total=False):
    text: Required[str]


class Term(Shape):
    term: str
    source: Source
    corrections: list[str] = Field(description="For a term out of vocabulary: keys spelled like it, likeliest first.")
    expansions: list[Neighbor]


class Terms(Answer):
    terms: list[Term]


@route("POST", "/v1/expand", Terms, lambda a, b, c, d: {"text": f"{b} {d}{d[-1:]}", "k": 3})
async def expand(call: Call, request: ExpandRequest) -> Json:
    """For each distinct term of a query: words to search for besides, and corrections if it is out of vocabulary."""
    await call.limit_tokens([request["text"]], "text")
    tokens, found = await call.work(lambda: call.model.terms(request["text"], lookup=request["lookup"]))
    call.limits.batch(found, "text")
    call.limits.batch(request["block"] or (), "block")
    call.limits.search(request, len(found))
    call.bulk |= len(found) > (4 if request["exact"] else 32)
    terms = await call.work(
        lambda: in_pieces(term.json() for term in call.model.expand_terms(found, request)), long=True
    )
    call.count(tokens)
    return {"terms": terms}
