"""Pages as planned and as indexed, and the texts that search sees."""

from dataclasses import dataclass
from typing import Literal, NewType

from memfs.records.facts import Fact

PageKind = Literal["scene", "persona", "inbox", "transcript", "canvas", "skill", "wiki"]
Layer = Literal["event", "output", "fact", "page", "note", "skill"]
SkillStatus = Literal["draft", "accepted", "rejected"]
TopicKey = NewType("TopicKey", str)
TranscriptKey = NewType("TranscriptKey", str)

LETTERS: dict[PageKind, str] = {
    "scene": "s", "persona": "p", "inbox": "i", "transcript": "t", "canvas": "c", "skill": "k", "wiki": "w",
}  # fmt: skip
WITH_BULLETS = ("scene", "persona", "inbox")
PERSONA = "p-persona00000"
INBOX = "i-inbox0000000"
IN_A_NOTE = "note"  # the page of a fact that a person moved into a note of their own
ATTACHED = "attached"  # the kind of a passage of an attached folder
TRANSCRIPT_EVENTS = 400  # a longer conversation goes on in another page


def transcript_key(session: str, position: int) -> TranscriptKey:
    """Names the transcript page that shows an event."""
    return TranscriptKey(f"{position // TRANSCRIPT_EVENTS}:{session}")


@dataclass(frozen=True, slots=True)
class Section:
    heading: str
    facts: tuple[Fact, ...]


@dataclass(frozen=True, slots=True)
class Scene:
    """What one scene should show. `key` fixes its id, so it must not change as the scene grows."""

    key: str
    title: str
    sections: tuple[Section, ...]


@dataclass(frozen=True, slots=True)
class Page:
    """A Markdown file with a `memfs_id`. `path` is relative to the vault, with forward slashes."""

    id: str
    kind: PageKind
    path: str
    title: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Doc:
    """A searchable text. Its id is that of an event, a fact, a passage or a skill."""

    id: str
    layer: Layer
    text: str
    kind: str = ""  # the event's or the fact's; for a skill, `draft` or `accepted`
    session: str = ""  # for a passage, its file's path
    position: int = 0
    role: str = ""
    speaker: str = ""
    time: str = ""
    project: str | None = None
    title: str = ""  # a passage's page and headings, or the tool that gave an output
