"""What the routes share: the caller, the vault in question, paging, and records as answers."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Generic, TypeVar

from fastapi import APIRouter, Depends, Path, Query, Request
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from pydantic import BaseModel, ConfigDict
from starlette.responses import Response

from memfs.server.access import Access, access_of
from memfs.server.errors import Json, Problem
from memfs.server.views import View, WholeView

Item = TypeVar("Item")

LONGEST_PAGE = 1000
LONGEST_NAME = 1000
KEY_SCHEME = HTTPBearer(auto_error=False, description="On a hub, a key from `memfs team`.")  # the guard checks it


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


@dataclass(frozen=True)
class Paged(Generic[Item]):
    items: list[Item]
    total: int | None  # None where counting would mean reading it all
    next_offset: int | None


@dataclass(frozen=True)
class Window:
    limit: int
    offset: int

    def of(self, items: Sequence[Item]) -> Paged[Item]:
        end = self.offset + self.limit
        return Paged(list(items[self.offset : end]), len(items), end if end < len(items) else None)


class Route(APIRoute):
    """A route returns records. Its annotation documents them, and they are sent as `--json` prints them."""

    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        @functools.wraps(endpoint)
        def answer(*args: Any, **kwargs: Any) -> Response:
            result = endpoint(*args, **kwargs)
            return result if isinstance(result, Response) else Json(result)

        super().__init__(path, answer, **options)


def router(tag: str) -> APIRouter:
    refused: dict[int | str, dict[str, Any]] = {"4XX": {"model": Problem, "description": "The cause and the remedy"}}
    return APIRouter(
        prefix="/api", tags=[tag], route_class=Route, responses=refused, dependencies=[Depends(KEY_SCHEME)],
        generate_unique_id_function=lambda route: route.name,
    )  # fmt: skip


async def _caller(request: Request) -> Access:
    return access_of(request)


async def _window(
    limit: Annotated[int, Query(ge=1, le=LONGEST_PAGE)] = 100, offset: Annotated[int, Query(ge=0, le=1 << 40)] = 0
) -> Window:
    return Window(limit, offset)


Caller = Annotated[Access, Depends(_caller)]
Paging = Annotated[Window, Depends(_window)]
VaultName = Annotated[str | None, Query(description="One of /api/vaults.", max_length=LONGEST_NAME)]
Id = Annotated[str, Path(description="An id, the start of one, or a page's name.", max_length=LONGEST_NAME)]
Time = Annotated[str | None, Query(description="A date or a time, in ISO 8601.", max_length=100)]


def _viewed(caller: Caller, vault: VaultName = None) -> View:
    return caller.view(vault)


def _owned(caller: Caller, vault: VaultName = None) -> WholeView:
    return caller.own(vault)


def _growing(caller: Caller, vault: VaultName = None) -> WholeView:
    return caller.growing(vault)


Viewed = Annotated[View, Depends(_viewed)]
Owned = Annotated[WholeView, Depends(_owned)]
Growing = Annotated[WholeView, Depends(_growing)]
