"""What a word may have been meant as, going by the collection's own words."""

from collections.abc import Sequence
from itertools import islice

import regex

from nearword.arrays import Integers
from nearword.artifact.artifact import Artifact
from nearword.artifact.stored_documents import Documents
from nearword.memos import remembered
from nearword.query.search.lexical import PostingList
from nearword.query.search.posting_lists import MOST_COMPARED, Completions, completions, shared, stored
from nearword.query.words.expansion import stop_words

#: So many of a model's first keys are real words, which are never corrected.
COMMON_WORDS = 50_000
#: A rarer key, up to here, is taken for a slip only of a word that ranks ten times as high.
_RARE_WORDS = 200_000
_SHORTEST, _SHORTEST_WITH_TWO_SLIPS, _LONGEST = 3, 8, 40
_MOST_CANDIDATES, _SAMPLE = 6, 128
_MOST_TEXTS_READ, _LONGEST_TEXT_READ = 8, 4096
#: One digit makes another number, and one character of these scripts another word.
_NO_SLIPS = regex.compile(r"[\p{N}\p{Han}\p{Hangul}]")


class Corrector:
    def __init__(self, model: Artifact, documents: Documents) -> None:
        self._model, self._texts, self._postings = model, documents.texts, documents.postings
        self._stop_words = stop_words(model)
        # `add-words` learns callers' misspellings too, so what it adds is corrected as it was before.
        self._ranked = len(model.vocabulary) - model.added_words
        self.common_words = min(COMMON_WORDS, self._ranked)

    @remembered
    def rank(self, word: str) -> int | None:
        """The word's place among the model's keys. Where their order says nothing, every key counts as common."""
        if (row := self._model.spellings.row(word)) is None or row >= self._ranked:
            return None
        return row if self._model.in_frequency_order else min(row, COMMON_WORDS - 1)

    def is_common(self, word: str) -> bool:
        return (rank := self.rank(word)) is not None and rank < COMMON_WORDS

    def is_stop_word(self, word: str, share: float = 1) -> bool:
        """Whether it is in the first `share` of the model's stop words. The last of them can be nouns."""
        return (rank := self.rank(word)) is not None and rank < share * self._stop_words

    def spellings(self, word: str, edits: int) -> list[int]:
        """The dictionary's words of which `word` may be a misspelling: one a term, the commonest first."""
        dictionary, plain = self._postings.dictionary, self._postings.analyzer.plain(word)
        shortest = _SHORTEST if edits == 1 else _SHORTEST_WITH_TWO_SLIPS
        if not shortest <= len(plain) <= _LONGEST or _NO_SLIPS.search(plain) or self.is_common(word):
            return []
        near = {number: dictionary.words[number] for number in dictionary.near(plain, edits)}
        numbers = [number for number, each in near.items() if len(each) >= _SHORTEST and not _NO_SLIPS.search(each)]
        if (own := self.rank(word)) is not None and own < _RARE_WORDS:
            ranks = [self.rank(dictionary.written(number)) for number in numbers]
            numbers = [
                number for number, rank in zip(numbers, ranks, strict=True) if rank is not None and 10 * rank < own
            ]
        by_term = {dictionary.terms.item(number): number for number in reversed(numbers)}
        commonest = sorted(by_term, key=lambda term: -len(self._postings[term][0]))
        return [by_term[term] for term in commonest[:_MOST_CANDIDATES]]

    def likeliest(self, numbers: Sequence[int], context: Sequence[PostingList]) -> int:
        """Of some words of the dictionary, the first of those that occur most often with a word of `context`."""

        # Stop words say nothing, and have the longest lists.
        context = [each for each in context if each.boost == 1]

        def together(number: int) -> float:
            own = self.list_of(number)
            return sum(
                len(shared([own, other], _SAMPLE)) * max(min(len(own.rows), len(other.rows)) / _SAMPLE, 1)
                for other in context
            )

        return max(numbers[:_MOST_CANDIDATES], key=together) if context and len(numbers) > 1 else numbers[0]

    @remembered
    def completions(self, prefix: str) -> Completions:
        return completions(self._postings, self._postings.analyzer.plain(prefix))

    def list_of(self, number: int) -> PostingList:
        return stored(self._postings, self._postings.dictionary.terms.item(number))

    @remembered
    def split_known(self, word: str) -> tuple[str, list[PostingList]] | None:
        """`split`, for a word that some document has."""
        return self.split(word, known=True)

    def split(self, word: str, *, known: bool) -> tuple[str, list[PostingList]] | None:
        """`word` as two that some document has, with their lists. A real word splits only as a document splits it."""
        postings = self._postings
        if len(word) > _LONGEST or not any(map(str.isalpha, word)):
            return None
        found, word = [], postings.analyzer.tokenizer.lower(word)
        real = known or self.is_common(word)
        for halves in _cuts(word, 2 + known):
            first = postings.term_of_key(postings.analyzer.plain(halves[0]))
            if first is None or (second := postings.term(halves[1])) is None:
                continue
            lists = [stored(postings, first), stored(postings, second)]
            if known and min(len(each.rows) for each in lists) > MOST_COMPARED:
                continue
            # `anyone` is not `any one`.
            if real and any(map(self.is_stop_word, halves)):
                continue
            if len(rows := shared(lists)) and (not real or self._adjacent(*halves, rows)):
                found.append((len(rows), " ".join(halves), lists))
        return max(found, key=lambda each: each[0])[1:] if found else None

    def _adjacent(self, first: str, second: str, rows: Integers) -> bool:
        texts, lower = self._texts, self._postings.analyzer.tokenizer.lower
        for row in islice(rows.data, _MOST_TEXTS_READ):
            start = texts.offsets[row]
            opening = texts.bytes[start : min(start + _LONGEST_TEXT_READ, texts.offsets[row + 1])]
            if f"{first} {second.removesuffix('s')}" in lower(str(opening, "utf-8", "ignore")).replace("-", " "):
                return True
        return False


def _cuts(word: str, shortest: int) -> list[tuple[str, str]]:
    """Each half has `shortest` characters, or is a whole number."""
    if word.isalpha():
        return [(word[:at], word[at:]) for at in range(shortest, len(word) - shortest + 1)]
    cuts = ((word[:at], word[at:]) for at in range(1, len(word)) if not word[at - 1 : at + 1].isdigit())
    return [halves for halves in cuts if all(len(half) >= shortest or half.isdigit() for half in halves)]
