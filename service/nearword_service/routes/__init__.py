"""A route checks its limits, calls one `Model` method and returns the answer's fields."""

from nearword_service.routes import words, vectors, search, openai, drift, operations  # noqa: I001 (the order of /docs)

__all__ = ["drift", "openai", "operations", "search", "vectors", "words"]
