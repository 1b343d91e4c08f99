"""A stored model as the source of another."""

import numpy as np

from nearword.artifact.artifact import Artifact
from nearword.artifact.manifest import Manifest
from nearword.artifact.subwords import Ngrams
from nearword.builder.embeddings import Embeddings, NgramTable, PieceTable


def embeddings_of(artifact: Artifact, manifest: Manifest, max_words: int | None = None) -> Embeddings:
    kept = slice(0, max_words)
    embeddings = Embeddings(
        keys=artifact.vocabulary.take(range(manifest.words)[kept]),
        vectors=artifact.vectors.stored(kept),
        origin=manifest.origin | {"derived_from": manifest.version},
        tokenizer=artifact.tokenizer,
    )
    if counts := artifact.parts.get("counts"):
        arrays = {name: array[kept].astype(np.int64) for name, array in counts.arrays.items()}
        embeddings.counts, embeddings.document_counts = arrays.get("words"), arrays.get("documents")
        embeddings.documents = counts.settings["documents"]
    if isinstance(subwords := artifact.subwords, Ngrams):
        embeddings.subwords = NgramTable(subwords.table.stored(slice(None)), subwords.min_n, subwords.max_n)
    elif subwords:
        embeddings.subwords = PieceTable(subwords.table.stored(slice(None)), subwords.definition)
    return embeddings
