"""Routes that change the caller's vault. They call what a command calls, which is what an edit of a file does."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

from memfs.records import Fact
from memfs.server.api.common import LONGEST_NAME, Body, Caller, Growing, Owned, router
from memfs.store.timelines import names_fact
from memfs.text.ids import PREFIX

MOST_MESSAGES = 10_000

routes = router("writing")
Name = Annotated[str, Field(min_length=1, max_length=LONGEST_NAME)]
Messages = Annotated[
    list[dict[str, Any]],
    Field(max_length=MOST_MESSAGES, examples=[[{"role": "user", "content": "I moved to Lisbon."}]]),
]


class Conversation(Body):
    messages: Messages
    session: Name = "default"
    title: Name | None = None
    project: Name | None = None


class Statement(Body):
    text: str
    subject: Name | None = None
    attribute: Name | None = None
    valid_at: Name | None = None
    sources: Annotated[tuple[Name, ...], Field(max_length=50)] = ()
    pinned: bool = False
    quote: str | None = None
    project: Name | None = None


class Target(Body):
    id: Name


class Confirmation(Target):
    overrule: Annotated[bool, Field(description="It also replaces its `rivals`.")] = False


class Correction(Target):
    text: str


class Change(Target):
    to: Annotated[str | None, Field(description="What holds since: new words, or a fact's id.")] = None
    on: Name | None = None


@dataclass(frozen=True)
class Added:
    ids: list[str]  # an event id for each message


@dataclass(frozen=True)
class Distilled:
    facts: int


@dataclass(frozen=True)
class Changed:
    facts: list[Fact]
    revived: list[Fact]  # older facts that a retraction has made current again


@routes.post("/add")
def add(caller: Caller, own: Growing, body: Conversation) -> Added:
    """Store OpenAI or Anthropic messages. They are on disk and searchable on return, and distilled soon after."""
    ids = own.memory.add(body.messages, body.session, title=body.title, project=body.project)
    caller.changed()
    return Added(ids)


@routes.post("/distill")
def distill(own: Owned) -> Distilled:
    """Bring facts, pages and vectors up to date now, rather than in the background."""
    return Distilled(own.memory.distill())


@routes.post("/remember")
def remember(caller: Caller, own: Growing, body: Statement) -> Fact:
    """Store a fact in these words."""
    fact = own.memory.remember(**body.model_dump(), by=caller.by)
    caller.changed()
    return fact


@routes.post("/correct")
def correct(caller: Caller, own: Growing, body: Correction) -> Fact:
    """Give a fact new wording. It keeps its id and its history."""
    return own.memory.correct(own.resolve(body.id), body.text, by=caller.by)


@routes.post("/change")
def change(caller: Caller, own: Growing, body: Change) -> Fact:
    """Say that a fact was true until `on`, by default now. The answer is its successor, or else the fact."""
    to = own.resolve(body.to) if body.to and names_fact(body.to) else body.to
    return own.memory.change(own.resolve(body.id), to, body.on, by=caller.by)


@routes.post("/confirm")
def confirm(caller: Caller, own: Owned, body: Confirmation) -> Fact:
    """Say that a fact is true today."""
    return own.memory.confirm(own.resolve(body.id), overrule=body.overrule, by=caller.by)


@routes.post("/forget")
def forget(caller: Caller, own: Owned, body: Target) -> Changed:
    """Retract a fact, or those of a page or a message. The evidence stays: purging is not offered over the network."""
    forgotten = own.memory.forget(own.resolve(body.id), by=caller.by)
    return Changed(forgotten, forgotten.revived)


@routes.post("/restore")
def restore(caller: Caller, own: Owned, body: Target) -> Changed:
    """Undo an act by its own id; or else a fact's retraction or latest correction, or a page's deletion."""
    id = body.id if PREFIX.fullmatch(body.id) else own.resolve(body.id)  # the index no longer knows a deleted page
    return Changed(own.memory.restore(id, by=caller.by), [])
