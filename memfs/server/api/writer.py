"""Routes for a vault's owner alone: what the writer does, what agents were told unasked, and calling that wrong."""

from typing import Annotated

from fastapi import Depends
from pydantic import Field

from memfs.server.api.acts import Target
from memfs.server.api.common import Caller, Owned, Paged, Paging, VaultName, router
from memfs.server.views import WholeView, told, writer_json
from memfs.server.views.told import Lines, Told, ToldLine
from memfs.server.views.writer_json import WriterReport

routes = router("writer")


def _private(caller: Caller, vault: VaultName = None) -> WholeView:
    return caller.private(vault)


Private = Annotated[WholeView, Depends(_private)]


class Muting(Target):
    muted: Annotated[bool, Field(description="False takes it back.")] = True


@routes.get("/dashboard/writer")
def writer(own: Private) -> WriterReport:
    """What waits for the writer, what it has spent, and the latest lines that it changed and the check rejected."""
    return writer_json.report(own.workspace)


@routes.get("/dashboard/injections")
def injections(caller: Caller, own: Private, paging: Paging, kind: told.Kind | None = None) -> Paged[Told]:
    """What this machine told the caller's agents from memory, the latest first, with each line as it stands now."""
    page = paging.of(told.entries(own, kind))
    return Paged(Lines(own, caller.others()).told(page.items), page.total, page.next_offset)


@routes.get("/dashboard/muted")
def muted(caller: Caller, own: Private, paging: Paging) -> Paged[ToldLine]:
    """The lines that are no longer told, the latest first."""
    lines = Lines(own, caller.others())
    page = paging.of(list(lines.muted))
    return Paged(lines.as_muted(page.items), page.total, page.next_offset)


@routes.post("/dashboard/mute")
def mute(caller: Caller, own: Owned, body: Muting) -> ToldLine:
    """Stop telling the caller's agents a message, commit or passage, or another vault's fact. Recall still finds it."""
    return Lines(own, caller.others()).mute(body.id, body.muted)
