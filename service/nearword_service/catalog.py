"""The models being served: the current version of each, and the older ones that callers pin."""

import asyncio
from collections.abc import Sequence

from nearword.artifact.locations import locate
from nearword.errors import InvalidRequestError, UnknownModelError
from nearword.query.model import Model

_MOST_PINNED = 4


def warmed(model: Model) -> Model:
    """Read the index now, so that no request waits for it."""
    if model.artifact.space.list_count:
        _ = model.artifact.space.index
    return model


class Catalog:
    def __init__(self, locations: Sequence[str], default: str | None) -> None:
        self.current: dict[str, Model] = {}
        self._pinned: dict[str, Model] = {}
        for location in locations:
            model = Model(*locate(location))
            if model.name in self.current:
                raise InvalidRequestError(f"Two models are named {model.name!r}. Rename or link one of the folders.")
            self.current[model.name] = warmed(model)
        if default is not None and default not in self.current:
            raise InvalidRequestError(f"--default-model is {default!r}, but the models are: {self._names()}.")
        self.default = next(iter(self.current)) if len(self.current) == 1 else default

    async def get(self, reference: str | None) -> Model:
        """The model for `name`, `name@version` or None. A request keeps it throughout."""
        if reference is None and (reference := self.default) is None:
            raise InvalidRequestError(f"Name a model. These are served: {self._names()}.", param="model")
        if (model := self.current.get(reference)) is not None:
            return model
        name, _, version = reference.rpartition("@")
        if (model := self.current.get(name)) is None:
            raise UnknownModelError(f"No model is named {reference[:80]!r}. These are: {self._names()}.", param="model")
        if version == model.version:
            return model
        pinned = self._pinned.pop(reference, None)
        if pinned is None:
            pinned = await asyncio.to_thread(lambda: warmed(Model(model.store, version or "?", verify=True)))
        self._pinned[reference] = pinned  # last is most recently used
        if len(self._pinned) > _MOST_PINNED:
            del self._pinned[next(iter(self._pinned))]
        return pinned

    def _names(self) -> str:
        return ", ".join(self.current)
