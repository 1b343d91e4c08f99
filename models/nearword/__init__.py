"""Static word embeddings: neighbours, analogies, vectors for unseen words and for documents."""

from importlib import import_module
from typing import TYPE_CHECKING

from nearword.errors import (
    ArtifactError,
    EmptyQueryError,
    InputError,
    InvalidRequestError,
    NearwordError,
    UnknownDocumentError,
    UnknownModelError,
    UnknownVersionError,
    UnknownWordError,
)

if TYPE_CHECKING:
    from nearword.query.model import Model, load

__all__ = [
    "ArtifactError",
    "EmptyQueryError",
    "InputError",
    "InvalidRequestError",
    "Model",
    "NearwordError",
    "UnknownDocumentError",
    "UnknownModelError",
    "UnknownVersionError",
    "UnknownWordError",
    "load",
]


def __getattr__(name: str) -> object:
    # numpy and FAISS size their thread pools when imported, so the service must get to set them first.
    if name in ("Model", "load"):
        return getattr(import_module("nearword.query.model"), name)
    raise AttributeError(f"module 'nearword' has no attribute {name!r}")
