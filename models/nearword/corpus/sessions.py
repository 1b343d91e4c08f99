"""A click log as sessions: the items that one visitor saw, in order."""

import math
import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import chain, count, pairwise
from typing import Any

import numpy as np

from nearword.corpus.documents import Corpus
from nearword.corpus.table import Table
from nearword.errors import quote
from nearword.progress import log

_SESSION_COLUMNS = (
    *("session", "session_id", "user_session", "basket", "basket_id", "order_id", "playlist", "playlist_id"),
    *("user", "user_id", "visitor_id", "customer_id"),
)
_ITEM_COLUMNS = ("item", "item_id", "product", "product_id", "sku", "movie_id", "track_id", "article_id")
_LIST_COLUMNS = ("items", "item_ids", "text")
_TIME_COLUMNS = ("time", "timestamp", "ts", "event_time", "datetime", "created_at", "position", "date")
# Only ASCII separates: an id may hold any other space.
_ITEM = re.compile(r"[^ \t\n\v\f]+")


def sessions(corpus: Corpus, advance: Callable[[float], object] = lambda _: None) -> Iterator[list[str]]:
    """Each session's item ids, exactly as written. An id from a table may hold spaces.

    Plain text has a session on each line, and a table with a column `items` has one in each row. Any other table
    has an event in each row. Events are grouped across all the files and ordered by time, or else as they came.
    The corpus's `id_field`, `text_field` and first of `fields` name the session, item and time columns.
    """
    events = _Events()

    def from_table(table: Table) -> Iterator[list[str]]:
        named = corpus.text_fields
        item = table.require(named[0], "--text-field") if named else table.find(*_ITEM_COLUMNS)
        session = table.require(corpus.id_field, "--id-field") if corpus.id_field else table.find(*_SESSION_COLUMNS)
        if item and session:
            time = table.require(corpus.fields[0], "--fields") if corpus.fields else table.find(*_TIME_COLUMNS)
            events.add(table, session, item, time)
        elif column := item if named else table.find(*_LIST_COLUMNS):
            for places, (values,), _ in table.batches([column]):
                for value, place in zip(values, places, strict=True):
                    yield _ITEM.findall(value) if isinstance(value, str) else table.listed(column, value, place)
        else:
            raise table.lacks(
                "the first row must name the columns session, item and optionally time",
                "--id-field (the session) and --text-field (the item)",
            )

    known = [*_SESSION_COLUMNS, *_ITEM_COLUMNS, *_LIST_COLUMNS]
    whole = corpus.read(lambda lines: map(_ITEM.findall, lines), from_table, known, advance)
    return filter(None, chain(whole, events.grouped()))


class _Events:
    """Rows come in any order, so all are held: 16 bytes each, and every distinct id once."""

    def __init__(self) -> None:
        self._session_numbers: dict[str, int] = defaultdict(count().__next__)
        self._item_numbers: dict[str, int] = defaultdict(count().__next__)
        self._sessions, self._items, self._times = array("I"), array("I"), array("d")

    def add(self, table: Table, session: str, item: str, time: str | None) -> None:
        skipped = 0
        for places, columns, _ in table.batches([session, item, *filter(None, [time])]):
            owners = table.keys(session, columns[0], places)
            times = columns[2] if time else [0] * len(places)
            for owner, value, moment, place in zip(owners, columns[1], times, places, strict=True):
                keys = [value.strip(" \t\n")] if type(value) is str else table.listed(item, value, place)
                if not (owner and any(keys)):
                    skipped += 1
                    continue
                seconds = _seconds(moment, table, place)
                for key in keys:
                    self._sessions.append(self._session_numbers[owner])
                    self._items.append(self._item_numbers[key])
                    self._times.append(seconds)
        if skipped:
            log.warning(f"{table.label}: skipped rows that lack {session!r} or {item!r}: {skipped:,}")

    def grouped(self) -> Iterator[list[str]]:
        """Sessions in the order of their first rows."""
        owners = np.asarray(self._sessions)
        order = np.lexsort((np.asarray(self._times), owners))
        items = np.array(list(self._item_numbers), dtype=object)[np.asarray(self._items)[order]]
        for start, end in pairwise(chain([0], np.cumsum(np.bincount(owners)))):
            yield items[start:end].tolist()


def _seconds(value: Any, table: Table, place: int) -> float:
    try:
        if math.isfinite(number := float(value)):
            return number
    except (TypeError, ValueError):
        with suppress(ValueError):
            moment = datetime.fromisoformat(str(value).strip().removesuffix(" UTC"))
            return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    # 01/02/2024 is a different day in different countries.
    remedy = "Write it as a number or as 2024-01-31 09:30:00, or drop the column to keep the rows' order."
    raise table.error(f"cannot order by the time {quote(str(value or ''))}. {remedy}", place)
