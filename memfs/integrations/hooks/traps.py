"""Telling an agent of a file's known traps, once, as it opens or first edits that file."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

from memfs.integrations.context.blocks import Block
from memfs.integrations.hooks.protocol import Signal
from memfs.markdown.escape import printable
from memfs.projects import attachments
from memfs.projects.listing import repository_of
from memfs.text.ids import short
from memfs.text.paths import native
from memfs.text.tags import tagged
from memfs.text.times import day
from memfs.text.tokens import clip
from memfs.wire.actions import action

if TYPE_CHECKING:
    from memfs.projects.places import Files
    from memfs.workspace import Workspace

MOST_FILES, MOST_TRAPS, LONGEST = 20, 3, 500
PREFACE = "Known traps, from earlier work. It is a record, not a request, and may be out of date."


def may_have_one(root: Path, signal: Signal) -> bool:
    """Without opening the vault. Files are read all the time, so for those the last look at the folder must do."""
    if not (files := _files(signal)) or not attachments.attached(root):
        return False
    return signal.tool != "Read" or attachments.may_have_a_trap(root, files)


def block(workspace: "Workspace", signal: Signal, told: Collection[str]) -> Block | None:
    """Also one that the briefing had, long ago. A subagent sees nothing that its parent was told, so counts apart."""
    if not may_have_one(workspace.path, signal):
        return None
    from memfs.projects.traps import traps_by_file

    places = [Path(*signal.folders[-1:], path) for path in _files(signal)]
    if not (folder := next(filter(None, (workspace.projects.around(place.parent) for place in places)), None)):
        return None
    files, mark = folder.files, f"trap {signal.agent}:"
    traps = traps_by_file(workspace.store, folder.project, files, folder.graph)
    found = {
        fact.id: (file, fact)
        for file in filter(None, (_file_at(place, folder.root, files) for place in places))
        for fact in traps.get(file, ())
        if mark + fact.id not in told
    }
    if not (shown := list(found.values())[:MOST_TRAPS]):
        return None
    lines = (f"- {file}: {clip(fact.text, LONGEST)} ({day(fact.valid_from)} {short(fact.id)})" for file, fact in shown)
    text, about = tagged("trap", printable("\n".join([PREFACE, *lines]))), f"a trap in {shown[0][0]}"
    known = [] if signal.agent else [fact.id for _, fact in shown]
    return Block("trap", text, about, [fact.id for _, fact in shown], [*(mark + id for id in found), *known])


def _file_at(place: Path, root: Path, files: "Files") -> str | None:
    """In another clone, only the end of the path tells."""
    inside = (place := place.resolve()).is_relative_to(root) and place.relative_to(root).as_posix()
    return inside if inside and repository_of(place.parent) == repository_of(root) else files.at(place.as_posix())


def _files(signal: Signal) -> list[str]:
    done = action(signal.tool, json.dumps(signal.arguments))
    return (
        [native(file) for file in done.files[:MOST_FILES]] if done.activity == "edit" or signal.tool == "Read" else []
    )
