"""From texts to their vectors, by any method."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from nearword.arrays import Floats
from nearword.artifact.artifact import Artifact
from nearword.artifact.pieces import Pieces
from nearword.artifact.vectors import unit
from nearword.errors import InvalidRequestError
from nearword.query.query_options import DocumentMethod, DocumentOptions, document_options
from nearword.query.resolver import Resolver, uncorrected
from nearword.query.results import DocumentVectors
from nearword.query.texts.averages import average
from nearword.query.texts.piece_means import PieceMeans, as_resolved
from nearword.query.texts.placeholder import placeholder
from nearword.query.tokens import Text, TokenReader, Tokens


class Embedder:
    def __init__(self, artifact: Artifact) -> None:
        self._artifact = artifact
        self.reader, self._resolver = TokenReader(artifact), Resolver(artifact)
        self._placeholders: dict[tuple[DocumentMethod, bool], Floats] = {}
        self._piece_means = None
        if artifact.averaging and isinstance(artifact.subwords, Pieces):
            self._piece_means = PieceMeans(artifact.subwords, artifact.averaging)
        #: A collection's is the method of its documents, so that callers' vectors can be compared with theirs.
        self.default_method: DocumentMethod = (
            "doc2vec" if artifact.doc2vec else "pieces" if artifact.averaging else "sif"
        )
        if artifact.documents:
            self.default_method = artifact.documents.method
        elif artifact.document_method:
            self.default_method = artifact.document_method

    def embed(self, texts: Sequence[Text], options: DocumentOptions, reading: Tokens | None = None) -> DocumentVectors:
        """`reading` is that of `texts`, if the caller has it already."""
        artifact, method, lookup = self._artifact, options["method"] or self.default_method, options["lookup"]
        if options["pre_normalize"] and method in ("doc2vec", "pieces"):
            raise InvalidRequestError("pre_normalize needs the method sif, idf or mean.", param="pre_normalize")
        try:
            texts = [text if type(text) is str else _checked(text) for text in texts]
            if method == "pieces" and lookup == "subword":
                return self._by_pieces(texts, options, reading or partial(self.reader.read, texts, lookup))
            # The answer counts a misspelling as out of vocabulary, so it reports the reading without corrections.
            tokens = reading = reading or self.reader.read(texts, uncorrected(lookup))
            if lookup == "spelling" and reading.oov:
                tokens = self.reader.read(texts, "spelling")
        except TypeError as error:
            raise InvalidRequestError("Each text must be a string, or a list of strings.", param="texts") from error
        if method == "pieces":
            return self._by_pieces(as_resolved(tokens, artifact.vocabulary), options, reading)
        if method == "doc2vec":
            from nearword.query.texts.inference import infer

            array = infer(artifact, tokens)
        else:
            array = average(
                artifact.vectors,
                artifact.parts["weights"],
                tokens,
                method,
                pre_normalize=options["pre_normalize"],
                resolver=self._resolver,
            )
        return DocumentVectors(unit(array) if options["unit"] else array, method, reading)

    def _by_pieces(
        self, texts: Sequence[Text], options: DocumentOptions, reading: Tokens | Callable[[], Tokens]
    ) -> DocumentVectors:
        if self._piece_means is None:
            raise InvalidRequestError(
                "The method pieces needs a distilled or model2vec model. Use sif, idf or mean.", param="method"
            )
        return DocumentVectors(self._piece_means(texts, unit=options["unit"]), "pieces", reading)

    def placeholder(self, options: DocumentOptions) -> Floats:
        """What stands in for the vector of a text that has none."""
        key = options["method"] or self.default_method, options["pre_normalize"]
        if key not in self._placeholders:
            plain = document_options(method=key[0], pre_normalize=key[1])
            self._placeholders[key] = placeholder(self._artifact, lambda texts: self.embed(texts, plain).array)
        return self._placeholders[key]


def _checked(text: Text) -> Text:
    if isinstance(text, str | list):
        return text
    # Iterating over a dict would embed its field names.
    if isinstance(text, Mapping | bytes):
        raise TypeError
    return list(text)
