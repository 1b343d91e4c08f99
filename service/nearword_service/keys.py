"""Who may ask: bearer keys."""

import ipaddress
import socket
from hashlib import sha256
from hmac import compare_digest

from nearword.errors import InvalidRequestError
from nearword_service.faults import HttpError
from nearword_service.messages import Request
from nearword_service.settings import Settings


class Keys:
    """Holds digests, which have one length: how long a comparison takes says nothing about a key."""

    def __init__(self, settings: Settings) -> None:
        callers, admins = _digests(settings.api_key, "API"), _digests(settings.admin_key, "ADMIN")
        self._keys = [(digest, False) for digest in callers] + [(digest, True) for digest in admins]
        if callers and settings.no_auth:
            raise InvalidRequestError("--no-auth contradicts the API key that is set. Remove one of them.")
        if set(callers) & set(admins):
            raise InvalidRequestError("The admin key is also an API key, so every caller has it. Choose another.")
        #: An admin key alone leaves open what would be open without it.
        self.required = bool(callers) or not (settings.no_auth or _is_loopback(settings.host))
        if self.required and not self._keys:
            raise InvalidRequestError(
                f"--host {settings.host!r} can be reached from other machines. Set NEARWORD_API_KEY, or give --no-auth."
            )

    def check(self, request: Request) -> None:
        """Mark the request as an admin's, or as refused."""
        known = False
        if self._keys:
            scheme, _, key = request.headers.get(b"authorization", b"").partition(b" ")
            given = sha256(key.strip() if scheme.lower() == b"bearer" else b"").digest()
            for digest, admin in self._keys:
                matches = compare_digest(digest, given)
                known |= matches
                request.admin |= matches & admin
        if self.required and not known:
            message = "The key is missing or wrong. Send the header `Authorization: Bearer KEY`."
            request.refusal = HttpError(401, "invalid_api_key", message, headers=b"www-authenticate: Bearer\r\n")


def _digests(listed: str, kind: str) -> list[bytes]:
    keys = [key.strip() for line in listed.splitlines() for key in line.split(",") if key.strip()]
    if (listed and not keys) or not all(key.isascii() and key.isprintable() for key in keys):
        raise InvalidRequestError(f"NEARWORD_{kind}_KEY must be printable ASCII, with commas between several keys.")
    return [sha256(key.encode()).digest() for key in keys]


def _is_loopback(host: str) -> bool:
    try:
        addresses = socket.getaddrinfo(host, None)
    except (OSError, UnicodeError):
        return False
    return all(ipaddress.ip_address(address[0]).is_loopback for *_, address in addresses)
