"""`nearword import`."""

from dataclasses import replace
from pathlib import Path

from nearword.artifact.artifact import Artifact
from nearword.artifact.locations import locate
from nearword.builder.embeddings import Embeddings
from nearword.builder.sources import embeddings_of
from nearword.cli.building import Building
from nearword.cli.parameters import TextEncoding
from nearword.formats.reading import read_vectors


def import_model(
    source: str,
    /,
    *,
    building: Building,
    encoding: TextEncoding = "utf-8",
    member: str | None = None,
    trust_pickle: bool = False,
) -> None:
    """Build a model from a vector file or from another model.

    Parameters
    ----------
    source
        A word2vec, GloVe, fastText, CSV or gensim file, compressed or not, or a model.
    member
        Which file of a zip archive to read.
    trust_pickle
        Read a gensim file. It is a pickle, so loading it runs any code that it holds.
    """

    def read() -> Embeddings:
        store, version = locate(source)
        if store.folders():
            manifest = store.manifest(version)
            embeddings = embeddings_of(Artifact.open(store, manifest, verify=True), manifest, building.max_words)
        else:
            embeddings = read_vectors(
                Path(source), encoding=encoding, member=member, trust_pickle=trust_pickle, max_words=building.max_words
            )
        if building.language:
            embeddings.tokenizer = replace(embeddings.tokenizer, language=building.language)
        return embeddings

    building.build(read)
