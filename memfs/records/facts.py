"""L1: a claim is what a distiller proposes, and a fact is a claim after people's acts and time."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from sys import intern
from typing import Any, ClassVar, Literal, Self

from memfs.records.events import Event
from memfs.records.plain import defaults

Mode = Literal["one", "many", "unsure", "end"]
Origin = Literal["local", "model", "agent", "person"]
Status = Literal["current", "superseded", "retracted", "archived", "merged", "waiting", "unchecked", "rejected"]

DRAFTS = ("unchecked", "rejected")  # the writer's lines that have not passed its check, and count for nothing
ORDERS = frozenset({"instruction", "convention", "rule"})  # the kinds that tell an agent what to do
WITHDRAWN = "withdrawn"  # the kind of a request to forget something; the writer heeds it, and recall never shows it
LONGEST_FACT = 2000  # characters
PAGE_WEIGHT = 0.5  # a fact from this weight on is worth a reader's time


@dataclass(frozen=True, slots=True)
class Span:
    """Quoted evidence: `quote` is `[start:end]` of an event's text, or of a step's output."""

    source: str  # an event id or a node_id
    start: int
    end: int
    quote: str


def span_in(event: Event, start: int, end: int) -> Span:
    return Span(event.id, start, end, event.text[start:end])


def overlap(one: Span, other: Span) -> bool:
    return one.source == other.source and one.start < other.end and other.start < one.end


@dataclass(frozen=True, slots=True, kw_only=True)
class Claim:
    text: str  # one line of plain text that stands alone; `code` in backticks is the only markup
    spans: tuple[Span, ...]  # the first one gives the fact its id
    kind: str = "fact"  # profile, preference, instruction, event, decision, command, term, cause…

    subject: str | None = None
    attribute: str | None = None
    value: str | None = None
    mode: Mode = "one"  # the key holds one value, or many, or perhaps one; or this claim ends a value
    previous: str | None = None  # the value that the words themselves say was replaced
    keyed: bool = False  # the caller named the key, so any other value is replaced
    compound: bool = False  # it says more than its key, so a new value can only rival it
    outline: str | None = None  # what it is about and its values, for changes that no key catches
    valid_at: str | None = None  # when it became true, where the words say so

    speaker: str | None = None  # whose words these are
    project: str | None = None
    topic: str | None = None  # the title of the scene that it belongs on
    section: str | None = None  # and the heading there
    weight: float = 0.0  # 0 to 1; see PAGE_WEIGHT
    lasting: bool = False  # stated as lasting, so it may enter the persona
    uncertain: bool = False  # to be asked about in the inbox
    waits: str | None = None  # why it counts for nothing until a person confirms it
    pinned: bool = False
    origin: Origin = "local"

    job: str | None = None  # the writer's job that worded it
    cites: tuple[str, ...] = ()  # the facts that it was written from; it holds their spans
    basis: str | None = None  # of a page's summary: a hash of what those facts said

    # Filled in from the first span's event when the claim is recorded.
    said_at: str = ""
    session: str = ""
    position: int = 0

    @property
    def key(self) -> str | None:
        return f"{self.subject}::{self.attribute}" if self.subject and self.attribute else None

    @property
    def is_summary(self) -> bool:
        """A page's opening lines. It is edited, traced and purged as a fact is, but is not listed or recalled."""
        return self.basis is not None

    @classmethod
    def from_json(cls, data: Mapping[str, Any], **more: Any) -> Self:
        """Read what `compact` wrote. Fields that a later release added are left out."""
        known = defaults(cls)
        # Python matches a name that is not interned by comparing it with each parameter's.
        values: dict[str, Any] = {intern(k): tuple(v) if type(v) is list else v for k, v in data.items() if k in known}
        values["spans"] = tuple(Span(s["source"], s["start"], s["end"], s["quote"]) for s in data["spans"])
        return cls(**values | more)


@dataclass(frozen=True, slots=True, kw_only=True)
class Fact(Claim):
    """Computed from the ledger, never stored there."""

    # What is printed is public for good, so a new field is not until it is named here.
    JSON_FIELDS: ClassVar = (
        "text", "spans", "kind", "subject", "attribute", "value", "mode", "previous", "keyed", "compound", "outline",
        "valid_at", "speaker", "project", "topic", "section", "weight", "lasting", "uncertain", "pinned", "origin",
        "said_at", "session", "position", "id", "status", "valid_from", "valid_until", "known_from", "known_until",
        "superseded_by", "merged_into", "repeats", "mentions", "last_said_at", "rivals", "edited", "confirmed_at",
        "overrules", "dismissed", "page", "off_persona", "key", "sources", "waits", "questioned", "act",
        "touched_by",
    )  # fmt: skip

    id: str
    status: Status = "current"

    # When it was true.
    valid_from: str = ""
    valid_until: str | None = None
    # When memfs believed it.
    known_from: str = ""
    known_until: str | None = None

    superseded_by: str | None = None
    merged_into: str | None = None  # set on a repeat; that fact holds this one's spans too
    repeats: tuple[str, ...] = ()  # the facts merged into this one
    mentions: int = 1  # conversations that state it
    last_said_at: str = ""
    rivals: tuple[str, ...] = ()  # older facts that this one may replace; both stay until a person decides

    edited: bool = False  # a person wrote this wording
    confirmed_at: str | None = None  # when a person last corrected or confirmed it
    overrules: tuple[str, ...] = ()  # the rivals that a person said it replaces
    dismissed: bool = False  # a person took it off the inbox
    page: str | None = None  # the page that a person put it on
    off_persona: bool = False  # a person moved it out of the persona
    questioned: bool = False  # its speaker seems to have asked that it be forgotten
    touched_by: str | None = None  # a later message that may have ended it,
    touched_at: tuple[int, ...] = ()  # and the start and end of the words there
    act: str | None = None  # the id of the latest act on it, by which that can be undone

    former: tuple[str, ...] = ()  # its wordings and slots before each correction, as JSON; they keep its place in time
    changed_on: str | None = None  # when a person or the writer says that it stopped being true,
    changed_to: str | None = None  # and the fact that took its place
    overtaken: bool = False  # no person asked for its replacement,
    change_seen: bool = False  # and one has taken that off the inbox
    follows: str | None = None  # of that fact: the time after which it stands, whenever it was said

    acted_on: bool = False  # a person or an agent did more than take it off the inbox
    theme: str | None = None  # the title of the page that the writer chose, or "" for none
    rank: int = 0  # its place there, once that page is arranged
    persona: str | None = None  # the part of the persona that the writer chose, or "" for none
    into: str | None = None  # the writer's fact that takes its place

    @property
    def is_claimed(self) -> bool:
        """Whether a person has worded, placed, vouched for or removed it. The writer then leaves it as it is."""
        return self.acted_on or self.edited or self.pinned or self.status == "retracted"

    @property
    def is_rule_made(self) -> bool:
        """Whether the writer may take its place: no person has touched it, and neither they nor the writer said it."""
        return not self.job and self.origin in ("local", "model") and not self.is_claimed

    @property
    def stands_for_its_words(self) -> bool:
        """Whether what happens to it says anything about the text that it quotes."""
        return self.status not in ("merged", *DRAFTS) and not self.is_summary and self.kind != WITHDRAWN

    @property
    def sources(self) -> tuple[str, ...]:
        """The ids of the events and steps that it cites."""
        return tuple(dict.fromkeys(span.source for span in self.spans))

    @classmethod
    def __get_pydantic_json_schema__(cls, core: Any, handler: Any) -> Any:
        """OpenAPI describes the fields that are sent, and no others."""
        described = handler(core)
        fields = handler.resolve_ref_schema(described)["properties"]
        for name in fields.keys() - set(cls.JSON_FIELDS):
            del fields[name]
        return described


@dataclass(frozen=True, slots=True, kw_only=True)
class Window:
    """What a distiller is given: a stretch of one conversation, in order. Claims begin in its fresh events."""

    events: tuple[Event, ...]  # the fresh ones, and some before them for context
    fresh: frozenset[str]
    owner: str | None = None  # what to call a user whose messages carry no name


@dataclass(frozen=True, slots=True)
class Extraction:
    """What a distiller made of some events. `skipped` gives a reason by event id, for `status`."""

    claims: tuple[Claim, ...] = ()
    skipped: Mapping[str, str] = field(default_factory=dict)
