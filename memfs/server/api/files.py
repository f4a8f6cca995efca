"""Routes that only a hub has: the files of the caller's own vault, for `memfs pull` and `memfs push`."""

import base64
from typing import Annotated

from fastapi import Query
from pydantic import Field
from starlette.responses import Response

from memfs.errors import MemfsError, NotFoundError
from memfs.server.api.acts import Name
from memfs.server.api.common import LONGEST_NAME, Body, Caller, Growing, Owned, router
from memfs.server.errors import ForbiddenError
from memfs.text.tokens import clip
from memfs.transfer import manifest, receiving
from memfs.transfer.manifest import Manifest
from memfs.transfer.writing import obstacle
from memfs.vault import files
from memfs.vault.scan import is_log

MOST_ENTRIES = 10_000
MOST_BYTES = 8 << 20
BYTES = "application/octet-stream"

routes = router("files")
FilePath = Annotated[str, Query(max_length=LONGEST_NAME)]


class FileChange(Body):
    path: Name
    content: Annotated[str | None, Field(description="In base64. For a log, lines to add. Null deletes.")]
    expected: Annotated[Name | None, Field(description="The digest of the file that this replaces.")] = None
    page: Annotated[Name | None, Field(description="A new page's id, which the hub must not have elsewhere.")] = None
    words: Annotated[Name | None, Field(description="A digest of the page without memfs's own lines.")] = None


class Batch(Body):
    changes: Annotated[list[FileChange], Field(max_length=manifest.MOST_CHANGES)]


@routes.get("/files")
def list_files(own: Owned, after: FilePath = "") -> Manifest:
    """The files of the caller's vault. While there are `more`, ask again with the last path as `after`."""
    workspace, vault = own.workspace, own.workspace.vault

    def rank(path: str) -> tuple[bool, str]:
        return is_log(vault, path), path  # logs last, so that they know each page that was listed

    def listed() -> Manifest:
        with vault.locked():
            found = (path for path in manifest.paths(vault) if not manifest.fault(path) and rank(path) > rank(after))
            paths = sorted(found, key=rank)
            entries = [manifest.entry_of(workspace.store, path) for path in paths[:MOST_ENTRIES]]
        return Manifest(own.name, entries, len(paths) > MOST_ENTRIES)

    return workspace.current(listed)


@routes.get("/file", response_class=Response, responses={200: {"content": {BYTES: {"schema": {"type": "string"}}}}})
def read_file(own: Owned, path: FilePath, offset: Annotated[int, Query(ge=0, le=1 << 40)] = 0) -> Response:
    """Up to 8 MiB of one of those files, from an offset."""
    vault = own.workspace.vault
    with vault.locked():
        if manifest.fault(path) or obstacle(vault, path) or not (place := vault.root / path).is_file():
            raise NotFoundError(f"Your vault has no file {clip(path, 200)!r}.", "/api/files lists them.")
        with files.explained("read", place), place.open("rb") as file:
            file.seek(offset)
            return Response(file.read(MOST_BYTES), media_type=BYTES)


@routes.post("/files")
def push_files(caller: Caller, own: Growing, body: Batch) -> dict[str, bool]:
    """Make all of these changes, as a person's edits, or none. 409 if a file is not as expected."""
    if caller.by:
        raise ForbiddenError("An agent's key cannot push, since pushed edits count as a person's.", "It can pull.")
    receiving.receive(own.workspace, list(map(_decoded, body.changes)))
    caller.changed()
    return {"ok": True}


def _decoded(change: FileChange) -> receiving.Change:
    try:
        content = None if change.content is None else base64.b64decode(change.content, validate=True)
    except ValueError as error:
        raise MemfsError(f"The content of {clip(change.path, 200)!r} is not base64.", receiving.UNCHANGED) from error
    return receiving.Change(change.path, content, change.expected, change.page, change.words)
