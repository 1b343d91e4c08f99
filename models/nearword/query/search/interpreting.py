"""From a query's text to the posting lists of what was meant, weighted so that what was typed ranks first."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import regex

from nearword.arrays import Floats
from nearword.artifact.postings import Rows, idf
from nearword.artifact.stored_documents import Documents
from nearword.query.results import Correction
from nearword.query.search.correcting import Corrector
from nearword.query.search.lexical import PostingList, TermQuery, held
from nearword.query.search.posting_lists import (
    MOST_COMPARED,
    any_of,
    in_place_of,
    relatives,
    shared,
    stored,
    weighted,
)

#: Only so many of a query's first tokens are read as anything but typed, and only so many words are corrected.
_MOST_WORDS, _MOST_CORRECTED = 32, 8
#: What a guess weighs, where the word itself would weigh one.
_DOUBT = 0.8
#: What a stop word weighs. IDF takes `what` for a rare word in a collection that asks no questions.
_STOP_WORD = 0.3
_DECIMAL = regex.compile(r"\d[.,]\d")
_WORD_END = regex.compile(r"[\p{L}\p{N}\p{M}-]")


@dataclass(slots=True)
class _Word:
    typed: str
    #: None if no document has it.
    found: PostingList | None
    #: Part of a code, as `CLI` is of `CLI-221`.
    in_code: bool = False
    #: What takes its place, or None if nothing does.
    meant: str | None = None

    @property
    def missing(self) -> bool:
        return self.found is None and self.meant is None


class Interpretation:
    """`text` is what to embed. `terms` rank by BM25, but lack other forms of a word unless the search is `lexical`."""

    def __init__(
        self, documents: Documents, corrector: Corrector, text: str, *, typos: bool, prefix: bool, lexical: bool
    ) -> None:
        self._lexical = lexical
        self._postings, self._legacy, self._corrector = documents.postings, documents.legacy, corrector
        self.corrections: list[Correction] = []
        self._typed: dict[int, PostingList] = {}
        #: Lists for the typed words other than the likes of `the`, for other forms of what was typed, and for what
        #: replaces a word that no document has.
        self._exact: list[PostingList] = []
        self._variants: list[PostingList] = []
        self._corrected: list[PostingList] = []
        for term, spelling in self._postings.terms(text).items():
            is_stop_word = corrector.is_stop_word(spelling)
            self._typed[term] = stored(self._postings, term, _STOP_WORD if is_stop_word and not self._legacy else 1)
            if not (is_stop_word and corrector.is_stop_word(spelling, 1 / 3)):
                self._exact.append(self._typed[term])

        analyzer = self._postings.analyzer
        tokens = [token for chunk in text.split() for token in analyzer.tokens(chunk)]
        # A space or a full stop finishes a word.
        self.unfinished = bool(prefix and tokens and _WORD_END.search(text[-1:]))
        head, rest = tokens[:_MOST_WORDS], tokens[_MOST_WORDS:]
        self._words = [word for token in head for word in self._read(token)][: 2 * _MOST_WORDS]
        if self.unfinished:
            last = self._read(tokens[-1]) if rest else self._words
            self._complete(tokens[-1], last[-2:])
        if lexical and not (self._legacy or analyzer.tokenizer.items):
            self._add_codes(head)
        if typos and not analyzer.tokenizer.items:
            self._join()
            self._correct()
            self._split_known()

        self.terms = TermQuery([*self._typed.values(), *self._variants, *(self._below_exact() if lexical else ())])
        self.text = text
        if any(word.meant for word in self._words):
            self.text = " ".join([word.typed if word.meant is None else word.meant for word in self._words] + rest)

    def exact_first(self, rows: Rows, scores: Floats) -> Floats:
        """`scores`, lowered where a cosine has lifted a guess above an exact match."""
        if self._corrected:
            exact = held(self._exact + self._variants, rows)
            guessed = ~exact
        elif self._variants and len(typed := [word.found for word in self._words if word.found]) == len(self._words):
            exact = np.logical_and.reduce([held([each], rows) for each in typed])
            guessed = held(self._variants, rows) & ~exact
        else:
            return scores
        if not (np.count_nonzero(exact) and np.count_nonzero(guessed)):
            return scores
        # The small slope keeps the lowered scores in their order.
        return np.where(guessed, np.minimum(scores, scores[exact].min() - 1e-3 * (1.1 - scores)), scores)

    def _read(self, token: str) -> list[_Word]:
        """A compound that no document has gives way to its parts."""
        found = self._list(token)
        if found or len(parts := self._postings.analyzer.tokenizer.parts(token)) < 2 or _DECIMAL.search(token):
            return [_Word(token, found)]
        return [_Word(part, self._list(part), in_code=any(map(str.isdigit, token))) for part in parts]

    def _list(self, word: str) -> PostingList | None:
        return None if (term := self._postings.term(word)) is None else self._typed.get(term)

    def _add_variant(self, typed: Sequence[PostingList], rows: Rows, scores: Floats) -> None:
        if self._lexical and (variant := in_place_of(typed, rows, scores)):
            self._variants.append(variant)

    def _complete(self, token: str, words: list[_Word]) -> None:
        """`words` end the query, and `token` is the last of them or the compound that it ends."""
        postings, last = self._postings, words[-1]
        for prefix in dict.fromkeys([token, last.typed]):
            numbers, rarity = self._corrector.completions(prefix)
            pairs = zip(postings.dictionary.terms.take(numbers).tolist(), numbers.tolist(), strict=True)
            if others := {term: number for term, number in pairs if term not in self._typed}:
                if self._lexical:
                    self._variants += any_of(postings, [*others], _DOUBT * rarity, last.found)
                if last.missing:
                    context = [word.found for word in words if word.found]
                    last.meant = postings.dictionary.written(self._corrector.likeliest([*others.values()], context))
                return

    def _add_codes(self, tokens: list[str]) -> None:
        for code in dict.fromkeys(map(self._postings.analyzer.plain, tokens)):
            is_code = not code.isalpha() and any(map(str.isdigit, code)) and any(map(str.isalpha, code))
            if is_code and (family := relatives(self._postings, code)):
                rows, weights = family
                if (own := self._list(code)) and (exact := held([own], rows)).any():
                    weights = np.where(exact, weights, np.minimum(weights, weights[exact].min()))
                self._variants.append(weighted(rows, weights))

    def _join(self) -> None:
        """`door mat` finds `doormat`. It is a correction if no document has both words."""
        for pair in pairwise(self._words):
            first, second = pair
            whole = first.typed + second.typed
            if first.meant is not None or not any(map(str.isalpha, whole)):
                continue
            term = self._postings.term(whole)
            if term is None or term in self._typed or self._corrector.is_stop_word(whole):
                continue
            joined, typed = stored(self._postings, term), [word.found for word in pair if word.found]
            if len(typed) == 2 and min(len(each.rows) for each in typed) > MOST_COMPARED:
                continue
            if len(typed) < 2 or not len(shared(typed)):
                first.meant, second.meant = whole, ""
                self.corrections.append(Correction(f"{first.typed} {second.typed}", whole))
            elif self._legacy:
                continue
            if typed:
                own, *both = (
                    idf(len((each or joined).rows), self._postings.documents)
                    for each in (joined, first.found, second.found)
                )
                self._add_variant(typed, joined.rows, joined.weights * np.float32(sum(both) / own))
            else:
                self._corrected.append(joined)

    def _correct(self) -> None:
        """One slip is likelier than a lost space, and that than two slips."""
        corrector, words, candidates = self._corrector, self._words, {}
        missing = [
            at
            for at, word in enumerate(words)
            if word.missing and not (word.in_code or corrector.is_common(word.typed))
        ]
        for at in missing[:_MOST_CORRECTED]:
            word = words[at]
            numbers = corrector.spellings(word.typed, 1)
            if not numbers and (split := corrector.split(word.typed, known=False)):
                self._replace(word, *split)
            elif numbers := numbers or corrector.spellings(word.typed, 2):
                candidates[at] = numbers
        for at, numbers in candidates.items():
            context = [word.found for word in words[max(at - 2, 0) : at + 3] if word.found]
            context += [
                corrector.list_of(number) for near in (at - 1, at + 1) for number in candidates.get(near, [])[:3]
            ]
            number = corrector.likeliest(numbers, context)
            candidates[at] = [number]
            self._replace(words[at], self._postings.dictionary.written(number), [corrector.list_of(number)])

    def _replace(self, word: _Word, meant: str, lists: list[PostingList]) -> None:
        word.meant = meant
        if (correction := Correction(word.typed, meant)) not in self.corrections:
            self.corrections.append(correction)
            self._corrected += lists

    def _split_known(self) -> None:
        """`candleholder` finds `candle holder`, even where it is a word of the model or of some documents."""
        wanted = self._lexical and not self._legacy
        for word in self._words:
            if word.missing and self._corrector.is_common(word.typed):
                if split := self._corrector.split(word.typed, known=False):
                    self._replace(word, *split)
            elif word.found and wanted and (split := self._corrector.split_known(word.typed)):
                rows = shared(split[1])
                self._add_variant([word.found], rows, TermQuery(split[1]).scores(rows))

    def _below_exact(self) -> list[PostingList]:
        """The corrections' lists. A document that has nothing but corrections gets less than any exact match."""
        lists = self._exact + self._variants
        if not (self._corrected and lists):
            return [each._replace(peak=_DOUBT * each.peak, boost=_DOUBT) for each in self._corrected]
        least = min(each.boost * float(each.weights.min()) for each in lists)
        scales = np.array([min(_DOUBT, 0.99 * least / sum(each.peak for each in self._corrected)), _DOUBT], np.float32)
        return [weighted(rows, weights * scales.take(held(lists, rows))) for rows, weights, *_ in self._corrected]
