"""`nearword train`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from nearword.cli.building import Building
from nearword.cli.parameters import TextEncoding
from nearword.corpus.documents import Corpus
from nearword.training.settings import TrainSettings
from nearword.training.train import train as train_vectors


def train(
    corpus: Annotated[list[Path], Parameter(allow_leading_hyphen=False)],
    /,
    *,
    building: Building,
    settings: Annotated[TrainSettings | None, Parameter(name="*", group="Training")] = None,
    encoding: TextEncoding = "utf-8",
) -> None:
    """Train a model on text.

    Parameters
    ----------
    corpus
        Text files with one document a line, folders of them, or `-` for standard input.
    """
    documents = Corpus(corpus, encoding=encoding)
    building.build(lambda: train_vectors(documents, settings or TrainSettings(), language=building.language))
