"""Errors as HTTP: a status, and a body of `error` (the cause) and `hint` (the remedy)."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from starlette.responses import JSONResponse

from memfs.errors import ConflictError, MemfsError, NotFoundError, ProviderError, StorageError, TooLargeError
from memfs.records import as_json
from memfs.text.tokens import counted


class UnauthorizedError(MemfsError):
    """The request has no key that this hub knows."""


class ForbiddenError(MemfsError):
    """The caller may not do this."""


class TooFastError(MemfsError):
    """A key has used up its rate."""

    def __init__(self, rate: int) -> None:
        super().__init__(f"This key may make {counted(rate, 'request')} a minute.", "Wait, or ask the hub's operator.")
        self.seconds = math.ceil(60 / rate)


class UnavailableError(StorageError):
    """It tells a caller nothing about the database. The server's log has the cause."""

    def __init__(self) -> None:
        super().__init__("The hub's database does not answer.", "Try again; a write may or may not have been stored.")
        self.seconds = 1


STATUSES = {
    UnauthorizedError: 401, ForbiddenError: 403, NotFoundError: 404, TooLargeError: 413, ProviderError: 502,
    ConflictError: 409, TooFastError: 429, StorageError: 503,
}  # fmt: skip


@dataclass(frozen=True, slots=True)
class Problem:
    error: str
    hint: str


class Json(JSONResponse):
    """Records as JSON. It is escaped to ASCII, since stored text may hold half a surrogate pair."""

    def render(self, content: Any) -> bytes:
        return json.dumps(as_json(content), separators=(",", ":")).encode()


@contextmanager
def passing_over() -> Iterator[None]:
    """One broken vault must not hide the others. A database that is down is no fault of one vault."""
    try:
        yield
    except UnavailableError:
        raise
    except MemfsError:
        pass


def refusal(error: MemfsError, hidden: str = "") -> Json:
    """`hidden` is a folder of the server that the caller need not learn of."""
    status = next((status for kind, status in STATUSES.items() if isinstance(error, kind)), 400)
    message = error.message.replace(hidden, "") if hidden else error.message
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    if isinstance(error, TooFastError | UnavailableError):
        headers["Retry-After"] = str(error.seconds)
    return Json(Problem(message, error.hint), status, headers)
