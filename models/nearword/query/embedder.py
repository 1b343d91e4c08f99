"""From texts to their vectors, by any method."""

from collections.abc import Sequence

from nearword.artifact.artifact import Artifact
from nearword.artifact.vectors import unit
from nearword.errors import InvalidRequestError
from nearword.query.averages import average
from nearword.query.options import DocumentMethod, DocumentOptions
from nearword.query.results import DocumentVectors
from nearword.query.tokens import Text, TokenReader


class Embedder:
    def __init__(self, artifact: Artifact) -> None:
        self._artifact = artifact
        self.reader = TokenReader(artifact)
        #: A collection's is the method of its documents, so that callers' vectors can be compared with theirs.
        self.default_method: DocumentMethod = "doc2vec" if artifact.doc2vec else "sif"
        if artifact.documents:
            self.default_method = artifact.documents.method

    def embed(self, texts: Sequence[Text], options: DocumentOptions) -> DocumentVectors:
        artifact, method = self._artifact, options.method or self.default_method
        try:
            tokens = self.reader.read(texts, options.lookup)
        except (TypeError, AttributeError) as error:
            raise InvalidRequestError("Each text must be a string, or a list of strings.", param="texts") from error
        if method != "doc2vec":
            weights = artifact.parts["weights"]
            array = average(artifact.vectors, weights, tokens, method, pre_normalize=options.pre_normalize)
        elif options.pre_normalize:
            raise InvalidRequestError("pre_normalize needs the method sif, idf or mean.", param="pre_normalize")
        else:
            from nearword.query.inference import infer

            array = infer(artifact, tokens)
        return DocumentVectors(unit(array) if options.unit else array, method, tokens)
