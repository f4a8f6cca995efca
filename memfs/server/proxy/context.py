"""What the proxy adds to a conversation: a briefing at its start, and what a prompt names."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any

from memfs.integrations import controls
from memfs.integrations.context import log, prompting
from memfs.integrations.context.blocks import Block
from memfs.integrations.context.briefing import briefing
from memfs.integrations.context.instructions import Instructions
from memfs.recall.muting import disowned
from memfs.recall.results import Thing
from memfs.server.access import Access
from memfs.server.errors import passing_over
from memfs.server.proxy.history import History
from memfs.text.ids import short

CLIENT = "proxy"
LISTED_ID = re.compile(r"\[[fp]-([0-9a-z]+)\]$", re.M)


def opening(access: Access, session: str, project: str | None) -> str:
    blocks = briefing(access.own().workspace, project, session, Instructions(()), _wanted(access))
    return _told(access, session, blocks)


def recalled(
    access: Access, history: History, opening: str, shown: Collection[str], session: str, **filters: Any
) -> tuple[str, list[str]]:
    """What the prompt names that is not in view, and its ids."""
    if "recall" not in _wanted(access) or not (query := prompting.query_of(history.ask.words)):
        return "", []
    listed = set(LISTED_ID.findall(opening))
    said = {piece.text.strip() for entry in history.entries for piece in entry.pieces if piece.kind == "message"}
    things = list(_named(access, query, exclude=shown, **filters))
    firsts = ((thing, thing.hits[0]) for thing in things)
    in_view = {id for thing, hit in firsts if short(hit.id)[2:] in listed or hit.text in said for id in thing.ids}
    block = prompting.block(thing for thing in things if in_view.isdisjoint(thing.ids))
    return (_told(access, session, [block]), list(dict.fromkeys((*block.shown, *block.covers)))) if block else ("", [])


def _named(access: Access, query: str, **filters: Any) -> Iterator[Thing]:
    own = access.own()
    yield from own.volunteer(query, **filters)
    for view in access.others():
        with passing_over():
            for thing in view.volunteer(query, **filters):
                if not disowned(own.workspace.store.index, thing):
                    yield replace(thing, hits=tuple(replace(hit, vault=view.name) for hit in thing.hits))


def _wanted(access: Access) -> Collection[str]:
    """This machine's controls are its operator's, and not those of a hub's callers."""
    return controls.KINDS if access.site.hub else controls.wanted()


def _told(access: Access, session: str, blocks: Sequence[Block]) -> str:
    log.record(access.root, CLIENT, session, blocks)
    return "\n".join(block.text for block in blocks)
