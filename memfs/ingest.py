"""Storing what the importers read. Each conversation is durable by itself, so an interrupted import resumes."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, compress
from pathlib import Path
from typing import BinaryIO

from memfs import importers
from memfs.config import SETTINGS_FILE
from memfs.errors import MemfsError, TooLargeError
from memfs.records import Conversation, Message, Skipped
from memfs.records.events import Continuation, Memories
from memfs.records.ledger import MASK
from memfs.records.progress import Progress
from memfs.store import Store, capture
from memfs.store.capture import LONGEST_MESSAGE
from memfs.vault import obsidian

MOST_PROBLEMS = 1000
UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


@dataclass
class Ingested:
    """What an import stored and skipped."""

    conversations: int = 0
    stored: int = 0  # new events
    known: int = 0  # events that were stored before
    facts: int = 0
    skipped: dict[str, int] = field(default_factory=dict)  # by reason
    problems: list[str] = field(default_factory=list)  # damage, each with its file and line
    undated: int = 0  # new events that nothing dates, and which have the time of the import


def found_in(store: Store, given: str | Path | BinaryIO, memories: bool) -> Iterable[Conversation | Skipped]:
    """Without the vault's own files, and without those that Obsidian excludes."""
    if not isinstance(given, str | Path):
        if not hasattr(given, "read"):
            raise MemfsError("`ingest` takes a path or a byte stream.", "To store a list of messages, use `add`.")
        return importers.read_stream(given, "standard input", memories)
    source = Path(given).expanduser()
    if source.is_file() and source.suffix == ".md" and is_own(store, source):
        return ()
    excluded = obsidian.excluded(source.resolve()) if source.is_dir() else obsidian.Excluded()

    def skip(path: Path) -> bool:
        return is_own(store, path) or (not path.is_dir() and excluded.has(path.relative_to(source).as_posix()))

    return chain(
        (Skipped(why, str(source), broken=True) for why in excluded.warnings), importers.read(source, skip, memories)
    )


def store_all(store: Store, found: Iterable[Conversation | Skipped], progress: Progress | None) -> Ingested:
    report, skipped = Ingested(), Counter[str]()

    def skip(item: Skipped) -> None:
        skipped[item.reason] += 1
        if item.broken and len(report.problems) < MOST_PROBLEMS:
            report.problems.append(f"{item.where}: {item.reason}")

    for item in _memories_last(store, found):
        if isinstance(item, Skipped):
            skip(item)
            continue
        fitting = _only(item, [_fits(message) for message in item.messages])
        for _ in range(len(item.messages) - len(fitting.messages)):
            skip(Skipped(f"a message of more than {LONGEST_MESSAGE:,} characters", item.session, broken=True))
        try:
            events, new = store.add_new(_without_former(store, fitting), resent=True)
        except TooLargeError as error:
            skip(Skipped(error.message, item.session[:80], broken=True))
            continue
        report.conversations += not isinstance(item, Continuation)
        report.stored += new
        report.known += len(fitting.messages) - new
        report.undated += 0 if any(message.time for message in item.messages) else new
        if isinstance(item, Memories):
            from memfs.editing.imported import record_memories  # a hook has none, and must start quickly

            report.facts += record_memories(store, events, item.about and capture.clean(item.about))
        if progress:
            progress("Reading conversations", report.conversations, None)
    report.skipped = dict(skipped.most_common())
    return report


def _memories_last(store: Store, found: Iterable[Conversation | Skipped]) -> Iterator[Conversation | Skipped]:
    """Claude's export gives a memory's project as a uuid, and that project's name in a later file."""
    waiting = []
    for item in found:
        if isinstance(item, Memories) and UUID.fullmatch(item.project or ""):
            waiting.append(item)
        else:
            yield item
    for item in waiting:
        uuid = item.project or ""
        yield replace(item, project=store.index.events.project(uuid) or f"Claude project {uuid[:8]}")


def _fits(message: Message) -> bool:
    return len(message.text) <= LONGEST_MESSAGE or message.kind == "tool_result"


def _only(conversation: Conversation, kept: list[bool]) -> Conversation:
    former = conversation.former and _only(conversation.former, kept)
    return replace(conversation, messages=tuple(compress(conversation.messages, kept)), former=former)


def _without_former(store: Store, conversation: Conversation) -> Conversation:
    """Without what 0.1 stored of it under other ids. The rest continues that conversation."""
    if not (former := conversation.former):
        return conversation
    if not store.index.events.next_position(capture.stored_name(store.index, capture.session_name(former.session))):
        return conversation
    fitting = tuple(message if _fits(message) else replace(message, text="") for message in former.messages)
    ids = capture.event_ids(store.index, capture.cleaned(replace(former, messages=fitting)), resent=True)
    held = store.index.events.many(ids)
    for id, message in zip(ids, former.messages, strict=True):
        # Within one conversation, a second "ok" that 0.1 counted as the first has the id of the real first.
        if id in held and held[id].session == conversation.session and message.time not in (None, held[id].time):
            del held[id]
    # 0.1 kept a memory only as part of a note. It still needs its fact, unless words of that note were purged.
    new = [
        id not in held or (message.kind == "statement" and MASK not in held[id].text)
        for id, message in zip(ids, conversation.messages, strict=True)
    ]
    rest = _only(conversation, new)
    return rest if isinstance(rest, Memories) or not held else replace(rest, session=former.session)


def is_own(store: Store, path: Path) -> bool:
    """Whether a path is part of the vault: its notes are indexed where they are, and are not imported too."""
    place = path.resolve()
    if not place.is_relative_to(store.vault.root) or place == store.vault.root:
        return False
    inside = place.relative_to(store.vault.root).as_posix()
    hidden = any(part.startswith(".") for part in inside.split("/"))
    return hidden or inside == SETTINGS_FILE or bool(store.vault.owner_of(inside)) or inside.lower().endswith(".md")
