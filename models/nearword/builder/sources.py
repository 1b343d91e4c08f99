"""A stored model as the source of another."""

import numpy as np

from nearword.artifact.artifact import Artifact
from nearword.artifact.manifest import Manifest
from nearword.builder.embeddings import Embeddings, NgramTable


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
    if ngrams := artifact.subwords:
        embeddings.subwords = NgramTable(ngrams.table.stored(slice(None)), ngrams.min_n, ngrams.max_n)
    return embeddings
