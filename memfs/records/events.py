"""L0: what was said or done. Every time is UTC, spelt as `memfs.text.times.stamp` spells it."""

from dataclasses import dataclass, field
from typing import Literal

GLOBAL_ID = 16  # a source's id of this length is taken to be unique beyond its session
SCRIPT = "(script)"  # the name on a prompt that a program gave to `claude -p` or `codex exec`

Role = Literal["user", "assistant", "system", "tool"]
EventKind = Literal[
    "message",  # the words of a person or of the assistant
    "tool_call",  # the text is the call's arguments, as JSON where the source has JSON
    "tool_result",  # also a step: it has a node_id and a result_ref
    "summary",  # the agent's own summary of earlier turns
    "injected",  # put there by a client or by memfs: kept, but never shown, searched or distilled
    "statement",  # given to `remember`, or an imported memory
    "note",  # a passage of the person's notes, copied because a fact cites it
    "edit",  # a person's act on a fact
    "commit",  # a commit's message, from an attached folder's history
    "excerpt",  # a passage or some code of an attached folder, copied because something cites it
    "amendment",  # a person's new wording of the event that `amends` names
]
FROM_FOLDERS = ("commit", "excerpt")


@dataclass(frozen=True, slots=True, kw_only=True)
class Message:
    """One thing said or done, as a source gave it and before it is stored."""

    role: Role
    text: str
    kind: EventKind = "message"
    name: str | None = None
    time: str | None = None
    utc_offset: int | None = None  # minutes that the speaker's clock was ahead of `time`; None if only UTC is known
    source_id: str | None = None  # the source's own id; from 16 characters on it is unique across sessions
    project: str | None = None
    branch: str | None = None
    tool: str | None = None
    call_id: str | None = None
    failed: bool = False
    result_ref: str | None = None  # set when the output is already in refs/, and `text` is its preview
    size: int | None = None  # characters of that whole output
    amends: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Conversation:
    """A session's messages from its first on, oldest first."""

    session: str
    messages: tuple[Message, ...]
    title: str | None = None
    project: str | None = None
    former: "Conversation | None" = field(default=None, compare=False)  # one for one as 0.1 read it, if that differs


@dataclass(frozen=True, slots=True, kw_only=True)
class Memories(Conversation):
    """What another assistant remembered. Each `statement` among its messages is a fact, word for word."""

    about: str | None = None  # whose they are, where the source holds several people's


@dataclass(frozen=True, slots=True, kw_only=True)
class Continuation(Conversation):
    """The next messages of a session that is too long to hold at once."""


@dataclass(frozen=True, slots=True)
class Skipped:
    """Something that an importer did not store. `where` is a file, or `file:line`."""

    reason: str
    where: str
    broken: bool = False  # damage to tell the person about, rather than a line type that holds no memory


@dataclass(frozen=True, slots=True, kw_only=True)
class Event:
    """A stored message: one line of `raw/`."""

    id: str
    session: str
    position: int  # orders a session's events, also those with equal times
    time: str  # as given, or else when it was stored
    utc_offset: int | None = None  # minutes that the speaker's clock was ahead of UTC
    role: Role
    text: str  # for an output that has a file in refs/, its head and tail
    kind: EventKind = "message"
    name: str | None = None
    project: str | None = None
    branch: str | None = None  # of the repository, on a person's messages where the source gives it
    title: str | None = None  # the conversation's, on the first event that was stored with it
    tool: str | None = None
    call_id: str | None = None
    failed: bool = False
    node_id: str | None = None
    result_ref: str | None = None
    size: int | None = None  # characters of the whole output, set only when it has a file in refs/
    amends: str | None = None
    clock: str = ""  # when it was stored

    @property
    def speaker(self) -> str:
        return self.name or self.role
