"""What every source of memories shares: an entry, and the conversation that holds a source's entries."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from memfs.importers.drafts import Draft, gist
from memfs.importers.voices import by_voice
from memfs.records import Conversation, Message, Skipped
from memfs.records.events import GLOBAL_ID, Memories
from memfs.records.facts import LONGEST_FACT
from memfs.text.ids import fingerprint
from memfs.text.times import day_comes_first
from memfs.text.unicode import encodable


class Entry(NamedTuple):
    text: str
    stands_alone: bool = True  # or else it is kept as a note
    time: Any = None  # as the source has it


@dataclass
class MemoryDraft(Draft):
    about: str | None = None

    def found(self, where: str) -> Iterator[Conversation | Skipped]:
        """One memory's date says nothing of the next one's."""
        yield from (Skipped(f"{error} That memory is left out.", where, broken=True) for error in self.unread)
        if self.messages:
            whole = self.finish()
            yield Memories(
                session=whole.session, messages=whole.messages, title=whole.title, project=whole.project,
                former=whole.former, about=self.about,
            )  # fmt: skip


def drafts_of(
    source: str, entries: Iterable[Entry], scope: str = "", project: str | None = None, about: str | None = None
) -> list[Draft]:
    """The dated entries and the undated ones. Within a `scope`, such as a folder, the same words are one memory."""
    entries = [entry for entry in entries if entry.text.strip()]
    session = f"memories-{fingerprint(source, scope)}"
    title = f"Memories from {source}"
    with_time, without = (MemoryDraft(session, title, project, about=about) for _ in range(2))
    day_first = day_comes_first(entry.time for entry in entries)
    for entry in entries:
        when = with_time.when(entry.time, day_first=day_first)
        if entry.time and not when.time:
            continue
        for piece in by_voice(Message(role="assistant", name=source, text=encodable(entry.text).strip())):
            if piece.kind == "message":
                stated = entry.stands_alone and len(piece.text) <= LONGEST_FACT
                piece = replace(piece, kind="statement" if stated else "note")
            id = fingerprint("memory", scope, piece.kind, gist(piece.text), length=GLOBAL_ID)
            piece = replace(piece, source_id=id, time=when.time, utc_offset=when.utc_offset)
            (with_time if when.time else without).messages.append(piece)
    return [with_time, without]
