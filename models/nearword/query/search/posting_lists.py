"""Posting lists that no one stored term has: for a word's completions, a code's relatives or a second spelling."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from nearword.arrays import Floats, Integers
from nearword.artifact.postings import Postings, Rows, idf
from nearword.kernels.postings import raise_to_lists
from nearword.query.scan.best_rows import top
from nearword.query.search.lexical import PostingList, TermQuery, held, reaching

#: Of two lists, no more than this many documents are looked up in the other.
MOST_COMPARED = 4096
#: A union takes the commonest of its terms, up to this many of them, of their postings and of long lists.
_MOST_TERMS, _MOST_POSTINGS, _MOST_LONG_LISTS = 128, 16_384, 4
#: Codes that start with this many of the same characters are related. More count up to the second figure.
_FEWEST_SHARED, _MOST_SHARED = 5, 8


def stored(postings: Postings, term: int, boost: float = 1) -> PostingList:
    return PostingList(*postings[term], boost * postings.peaks.item(term), boost)


def weighted(rows: Rows, weights: Floats) -> PostingList:
    return PostingList(rows, weights.astype(np.float32, copy=False), float(weights.max()))


def shared(lists: Sequence[PostingList], most: int = MOST_COMPARED) -> Rows:
    """The documents that are in all of `lists`, among the first `most` of the shortest."""
    shortest, *others = sorted(lists, key=lambda each: len(each.rows))
    rows = shortest.rows[:most]
    for other in others:
        rows = rows.compress(held([other], rows))
    return rows


def in_place_of(typed: Sequence[PostingList], rows: Rows, scores: Floats) -> PostingList | None:
    """What raises `rows` to `scores` in a query that has `typed`, but not up to a document that is in all of those."""
    if typed:
        query = TermQuery(typed)
        if len(exact := shared(typed)):
            scores = np.minimum(scores, 0.99 * query.scores(exact).min())
        scores = scores - query.scores(rows)
    gains = reaching(scores)
    return weighted(rows.take(gains), scores.take(gains)) if len(gains) else None


def union(postings: Postings, terms: Integers, rarities: Floats | np.float32) -> tuple[Rows, Floats]:
    """The documents with any of `terms`, each at its best weight. `rarities` stand in for the terms' own IDF."""
    boosts = rarities / idf(postings.holders(terms), postings.documents)
    totals = np.zeros(postings.documents, np.float32)
    raise_to_lists(postings.lists, terms.astype(np.int64), boosts.astype(np.float32), totals)
    rows = reaching(totals).copy()
    return rows, totals.take(rows)


class Completions(NamedTuple):
    """The dictionary's words that start with some text, one a term and the commonest first."""

    numbers: Integers
    #: Their joint IDF.
    rarity: float


def completions(postings: Postings, prefix: str) -> Completions:
    span = postings.dictionary.starting(prefix)
    terms = postings.dictionary.terms[span]
    holders = postings.holders(terms)
    # A stem has a few spellings.
    commonest = top(np.arange(len(terms)), holders.astype(np.float32), 4 * _MOST_TERMS)[0]
    firsts: dict[int, int] = {}
    for term, place in zip(terms.take(commonest).tolist(), commonest.tolist(), strict=True):
        firsts.setdefault(term, place)
    places = np.array([*firsts.values()][:_MOST_TERMS], np.int32)
    rarity = idf(min(sum(holders.take(places).tolist()), postings.documents), postings.documents)
    return Completions(span.start + places, float(rarity))


def any_of(postings: Postings, terms: list[int], rarity: float, typed: PostingList | None) -> list[PostingList]:
    """Lists that weigh `terms`, the commonest first, as one term of IDF `rarity`, and as less than `typed`."""
    holders, lists = postings.holders(np.array(terms)).tolist(), []
    long = sum(count > MOST_COMPARED for count in holders)
    # Merging a long list would cost more than the search, which seldom has to read it.
    for term, count in zip(terms[: min(long, _MOST_LONG_LISTS)], holders, strict=False):
        ceiling = 0.99 * typed.boost * float(typed.weights.min()) if typed else np.inf
        boost = min(rarity / idf(count, postings.documents), ceiling / postings.peaks[term])
        lists.append(stored(postings, term, float(boost)))
    if merged := terms[long:][: bisect_right([*accumulate(holders[long:])], _MOST_POSTINGS)]:
        rows, scores = union(postings, np.array(merged), np.float32(rarity))
        lists += filter(None, [in_place_of([typed] if typed else [], rows, scores)])
    return lists


def relatives(postings: Postings, code: str) -> tuple[Rows, Floats] | None:
    """The documents with a code that starts as `code` does. Each further character that it shares counts as a term."""
    rarities: dict[int, float] = {}
    for length in sorted({*range(_FEWEST_SHARED, min(len(code), _MOST_SHARED)), len(code)}):
        span = postings.dictionary.starting(code[:length])
        if span.start == span.stop:
            break
        if length < _FEWEST_SHARED or span.stop - span.start > _MOST_TERMS:
            continue
        terms = np.unique(postings.dictionary.terms[span])
        if (holders := int(postings.holders(terms).sum())) <= MOST_COMPARED:
            rarity = idf(min(holders, postings.documents), postings.documents)
            rarities |= {term: rarities.get(term, 0) + rarity for term in terms.tolist()}
    if not rarities:
        return None
    return union(postings, np.array(list(rarities)), np.array(list(rarities.values()), np.float32))
