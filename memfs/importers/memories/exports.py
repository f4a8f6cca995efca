"""Memories as JSON: those in Claude's export, mem0's, and any other list of them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from memfs.errors import MemfsError
from memfs.importers.dating import time_in
from memfs.importers.drafts import Draft, mapping_at, mappings_at, text_at
from memfs.importers.memories.drafts import Entry, drafts_of
from memfs.importers.memories.markdown import entries
from memfs.importers.messages import Item
from memfs.markdown import frontmatter

CLAUDE_KEYS = {"conversations_memory", "project_memories", "memory_files"}
MEM0_KEYS = {"id", "hash", "user_id", "created_at", "createdAt"}
LIST_KEYS = ("results", "memories")
TEXT_KEYS = ("memory", "content", "text", "fact", "data")
STATED = re.compile(r"^([ \t]*[-*] )\[stated\] ", re.M)


def is_claude(record: Item) -> bool:
    return bool(CLAUDE_KEYS & record.keys())


def read_claude(record: Item) -> list[Draft]:
    """A project is given by its uuid, which is also the name of the conversation that holds its documents."""
    found: defaultdict[str, list[Entry]] = defaultdict(list)
    projects = mapping_at(record, "project_memories")
    for project, text in (
        ("", text_at(record, "conversations_memory")),
        *((id, text_at(projects, id)) for id in projects),
    ):
        found[project] += [entry._replace(time=time_in(record)) for entry in entries(text or "")]
    for file in mappings_at(record, "memory_files"):
        path = PurePosixPath("/", text_at(file, "path") or "")
        project = path.parts[2] if path.parts[1:2] == ("projects",) and len(path.parts) > 3 else ""
        found[project] += _claude_file(file, path)
    return [draft for project, each in found.items() for draft in drafts_of("Claude", each, project, project or None)]


def _claude_file(file: Item, path: PurePosixPath) -> Iterator[Entry]:
    """A line of `people/mira.md` is about Mira, and does not say so."""
    body = frontmatter.body_of(text_at(file, "content") or "")
    subject = path.stem.replace("-", " ") if path.parent.name in ("people", "areas") else ""
    for entry in entries(STATED.sub(r"\1", body), each_is_one=bool(STATED.search(body))):
        lead = f"{subject.capitalize()}: " if subject and subject.lower() not in entry.text.lower() else ""
        yield entry._replace(text=lead + entry.text, time=_updated(file))


def recognises(record: Item, unmarked: bool) -> bool:
    """With `unmarked`, any record that has words is a memory."""
    first = _listed(record)[:20]
    named = unmarked or isinstance(record.get("memories"), list)
    worded = (isinstance(memory, str) or (isinstance(memory, dict) and text_at(memory, *TEXT_KEYS)) for memory in first)
    return any(map(_is_mem0, first)) or (named and any(worded))


class Reader:
    """Records that are memories, or lists of them. `source` is whose they are, unless they are mem0's."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._found: defaultdict[tuple[str, str], list[Entry]] = defaultdict(list)

    def feed(self, record: Item) -> None:
        wordless = 0
        for memory in _listed(record):
            memory = memory if isinstance(memory, dict) else {"text": memory}
            if text := text_at(memory, *TEXT_KEYS):
                source = "mem0" if _is_mem0(memory) else self._source
                self._found[source, text_at(memory, "user_id", "userId") or ""].append(
                    Entry(text, True, _updated(memory))
                )
            else:
                wordless += 1
        if wordless:
            raise MemfsError(f'Memories without words in "memory", "content" or "text": {wordless:,}.')

    def drafts(self) -> list[Draft]:
        """The memories of several people are kept apart, or one's home would replace another's."""
        several = len({user for _, user in self._found if user}) > 1
        return [
            draft
            for (source, user), found in self._found.items()
            for draft in drafts_of(source, found, user, about=user if several and user else None)
        ]


def _listed(record: Item) -> list[Any]:
    return next((value for value in map(record.get, LIST_KEYS) if isinstance(value, list)), [record])


def _is_mem0(memory: object) -> bool:
    """A container's `"memory": "512Mi"` is no sentence."""
    if (
        not isinstance(memory, dict)
        or ("role" in memory and "content" in memory)
        or not (text := text_at(memory, "memory"))
    ):
        return False
    return bool(MEM0_KEYS & memory.keys()) and not re.fullmatch(r"[\d.]+ ?\w{0,3}", text)


def _updated(memory: Item) -> Any:
    """A memory's words are those of its last change."""
    return memory.get("updated_at") or memory.get("updatedAt") or time_in(memory)
