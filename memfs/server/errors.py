"""Errors as HTTP: a status, and a body of `error` (the cause) and `hint` (the remedy)."""

import json
from dataclasses import dataclass
from typing import Any

from starlette.responses import JSONResponse

from memfs.errors import ConflictError, MemfsError, NotFoundError, ProviderError, StorageError, TooLargeError
from memfs.records import as_json


class UnauthorizedError(MemfsError):
    """The request has no key that this hub knows."""


class ForbiddenError(MemfsError):
    """The caller may not do this."""


STATUSES = {
    UnauthorizedError: 401, ForbiddenError: 403, NotFoundError: 404, TooLargeError: 413, ProviderError: 502,
    StorageError: 503, ConflictError: 409,
}  # fmt: skip


@dataclass(frozen=True, slots=True)
class Problem:
    error: str
    hint: str


class Json(JSONResponse):
    """Records as JSON. It is escaped to ASCII, since stored text may hold half a surrogate pair."""

    def render(self, content: Any) -> bytes:
        return json.dumps(as_json(content), separators=(",", ":")).encode()


def refusal(error: MemfsError, hidden: str = "") -> Json:
    """`hidden` is a folder of the server that the caller need not learn of."""
    status = next((status for kind, status in STATUSES.items() if isinstance(error, kind)), 400)
    message = error.message.replace(hidden, "") if hidden else error.message
    return Json(Problem(message, error.hint), status, {"WWW-Authenticate": "Bearer"} if status == 401 else None)
