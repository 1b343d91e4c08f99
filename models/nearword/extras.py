"""Libraries that a plain install leaves out."""

from importlib.util import find_spec

from nearword.errors import NearwordError


class MissingExtraError(NearwordError):
    code = "missing_extra"


def require(module: str, *, extra: str, purpose: str) -> None:
    if find_spec(module) is None:
        raise MissingExtraError(
            f"{purpose} needs the `{extra}` extra. In Nearword's source folder, run "
            f'`pip install ".[{extra}]"` or `uv sync --extra {extra}`.'
        )
