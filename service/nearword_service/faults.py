"""The one place where errors become statuses and bodies."""

from collections.abc import Sequence

from nearword.errors import (
    ArtifactError,
    InvalidRequestError,
    NearwordError,
    UnknownDocumentError,
    UnknownModelError,
    UnknownVersionError,
    UnknownWordError,
)
from nearword.query.results import Json

_STATUSES: dict[type[NearwordError], int] = {
    InvalidRequestError: 422,
    UnknownWordError: 404,
    UnknownDocumentError: 404,
    UnknownModelError: 404,
    UnknownVersionError: 404,
    ArtifactError: 503,
}
# The names that OpenAI's clients know.
_TYPES = {
    401: "authentication_error",
    404: "not_found_error",
    429: "rate_limit_error",
    500: "server_error",
    503: "server_error",
}


class HttpError(NearwordError):
    """A failure that only a server can have."""

    def __init__(
        self,
        status: int,
        code: str,
        message: str,
        *,
        param: str | None = None,
        headers: Sequence[tuple[bytes, bytes]] = (),
    ) -> None:
        super().__init__(message, param=param)
        self.status, self.code, self.headers = status, code, headers


def status_of(error: NearwordError) -> int:
    if isinstance(error, HttpError):
        return error.status
    return next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 422)


def body_of(error: NearwordError) -> Json:
    kind = _TYPES.get(status_of(error), "invalid_request_error")
    # An artifact's error names the server's folders, which are for its log.
    message = "This version of the model cannot be read." if isinstance(error, ArtifactError) else str(error)
    fields: Json = {"code": error.code, "message": message, "type": kind, "param": error.param}
    if isinstance(error, UnknownWordError):
        fields["suggestions"] = error.suggestions
    return {"error": fields}
