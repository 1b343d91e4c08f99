"""Searching a collection's documents: by vector, by BM25, or by both."""

import numpy as np

from nearword.artifact.artifact import Artifact
from nearword.artifact.stored_documents import Documents
from nearword.errors import EmptyQueryError, InvalidRequestError, UnknownDocumentError, quote
from nearword.query.query_options import DocumentSearchOptions, document_options
from nearword.query.results import DocumentVectors, Match, Matches
from nearword.query.scan.plans import Plan
from nearword.query.scan.scans import Query, Subset
from nearword.query.search.correcting import Corrector
from nearword.query.search.interpreting import Interpretation
from nearword.query.search.ranking import Ranked, Ranker, ranked
from nearword.query.texts.embedder import Embedder
from nearword.query.tokens import Tokens
from nearword.query.tuples import maker
from nearword.query.where import Filter

_DEFAULTS = document_options()


class Collection:
    def __init__(self, model: Artifact, documents: Documents, embedder: Embedder) -> None:
        self._documents, self._embedder = documents, embedder
        self._filter, self._tokenizer = Filter(documents.attributes), documents.postings.analyzer.tokenizer
        self._corrector = Corrector(model, documents)

    def search(self, text: str | None, key: str | None, options: DocumentSearchOptions) -> Plan[Matches]:
        """By `text`, or by the text of the document `key`, which is then no answer."""
        documents, subset, mode = self._documents, self._filter(options["where"]), options["mode"]
        text, skip = self._query(text, key, options)
        named = self._named(text, subset) if key is None and mode != "dense" else None
        typed = self._embedder.reader.read([text], "subword")
        if key is None and named is None and not (len(typed.rows) or self._tokenizer.tokens(text)):
            raise EmptyQueryError("The text has no words.", param="text")
        words = self._interpret(text, typed, options, typos=options["typos"] and key is None and named is None)

        # Excluded documents leave the finished ranking, so that they change no other's score.
        excluded = set(documents.ids.rows(options["exclude"])) - {None} if options["exclude"] else set()
        depth = min(options["offset"] + options["k"] + len(excluded), len(documents))
        if words and mode == "lexical":
            best = ranked(*words.terms.best(depth, len(documents), skip, subset.mask if subset else None))
        else:
            meant = self._embedder.embed([words.text], _DEFAULTS) if words and words.text != text else None
            if meant and not np.count_nonzero(meant.array):  # `door mat` has a vector where `doormat` may have none
                meant, words = None, None if mode == "dense" else words
            meant = meant or self._embedder.embed([text], _DEFAULTS, typed)
            best = yield from self._ranker(meant, words, key, skip, subset, options).best(depth, exact=options["exact"])
        if named is not None:
            highest = max(best[0][1], 1.0) if best else 1.0
            best = [(named, highest), *(each for each in best if each[0] != named)]
        page = self._page([each for each in best if each[0] not in excluded] if excluded else best, options)
        if words and words.unfinished:  # half a word is no drift
            typed = self._embedder.reader.read([" ".join(text.split()[:-1])], "subword")
        return Matches(page, mode, typed if key is None else None, words.corrections if words else [])

    def _interpret(
        self, text: str, tokens: Tokens, options: DocumentSearchOptions, *, typos: bool
    ) -> Interpretation | None:
        """None for a dense search that has nothing to correct or complete."""
        prefix, lexical = options["prefix"], options["mode"] != "dense"
        if not (lexical or prefix):
            rarest = max(tokens.rows.tolist(), default=0)
            if not (typos and (len(tokens.oov_positions) or rarest >= self._corrector.common_words)):
                return None
        return Interpretation(self._documents, self._corrector, text, typos=typos, prefix=prefix, lexical=lexical)

    def _ranker(
        self,
        meant: DocumentVectors,
        words: Interpretation | None,
        key: str | None,
        skip: set[int],
        subset: Subset | None,
        options: DocumentSearchOptions,
    ) -> Ranker:
        space, settings, hybrid = self._documents.space, self._documents.settings, options["mode"] == "hybrid"
        if not (hybrid or np.count_nonzero(meant.array)):
            if key is not None:
                raise EmptyQueryError(f"The document {quote(key)} has no vector. Try another mode.", param="id")
            raise EmptyQueryError("The model has a vector for none of the words. Try another mode.", param="text")
        blend = settings.blend if options["blend"] is None else options["blend"]
        cutoff = self._cutoff(meant.reading, blend) if hybrid and key is None else -1
        query = Query("text" if key is None else "document", meant.array[0])
        if skip and settings.method == "teacher":
            query = Query("document", space.vectors.units(np.array([*skip]))[0])
        return Ranker(space, query, skip, subset, words if hybrid else None, blend, cutoff)

    def _query(self, text: str | None, key: str | None, options: DocumentSearchOptions) -> tuple[str, set[int]]:
        if options["blend"] is not None and options["mode"] != "hybrid":
            raise InvalidRequestError("blend needs the mode hybrid.", param="blend")
        if isinstance(text, str) and key is None:
            return text, set()
        if text is not None or key is None:
            raise InvalidRequestError("Give exactly one of text, which is a string, and id.", param="text")
        if options["prefix"]:
            raise InvalidRequestError("prefix needs a text, not an id.", param="prefix")
        if (row := self._documents.ids.row(key)) is None:
            raise UnknownDocumentError(f"No document has the id {quote(key)}.", param="id")
        return self._documents.texts[row], {row}

    def _named(self, text: str, subset: Subset | None) -> int | None:
        """The document whose id is `text`, if the user supplied that id. A code may be typed in another case."""
        supplied, key = self._documents.supplied, text.strip()
        if supplied is None:
            return None
        for form in (key, key.upper(), key.lower()) if not key.isalpha() else (key,):
            if (row := self._documents.ids.row(form)) is not None and supplied[row]:
                return row if subset is None or subset.mask[row] else None
        return None

    def _cutoff(self, tokens: Tokens, blend: float) -> float:
        """Subwords give a vector to any string of letters, so without a key a match needs more to stand out."""
        settings = self._documents.settings
        if not blend:
            return float("inf")
        return settings.cutoff if len(tokens.oov_positions) < len(tokens.rows) else settings.subword_cutoff

    def _page(self, best: Ranked, options: DocumentSearchOptions) -> list[Match]:
        if (least := options["min_score"]) is not None:
            best = [each for each in best if each[1] >= least]
        shown = best[options["offset"] :][: options["k"]]
        if not shown:
            return []
        documents, (listed, scores) = self._documents, zip(*shown, strict=True)
        rows = np.array(listed)
        columns = documents.ids.take(rows), scores, documents.texts.take(rows), documents.attributes.take(rows)
        return list(map(maker(Match), zip(*columns, strict=True)))
