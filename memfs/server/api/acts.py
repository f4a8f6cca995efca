"""Routes that change the caller's vault. They call what a command calls, which is what an edit of a file does."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Annotated, Any

from pydantic import Field

from memfs.errors import ConflictError
from memfs.records import Fact
from memfs.records.facts import Status
from memfs.server.api.common import LONGEST_NAME, LONGEST_PAGE, Body, Caller, Growing, Owned, router
from memfs.server.views import WholeView
from memfs.store.timelines import names_fact
from memfs.text.ids import PREFIX

MOST_MESSAGES = 10_000
STATES = {"superseded": "replaced", "waiting": "waiting for your word"}

routes = router("writing")
Name = Annotated[str, Field(min_length=1, max_length=LONGEST_NAME)]
Ids = Annotated[tuple[Name, ...], Field(max_length=LONGEST_PAGE)]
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


class Seen(Body):
    text: str
    status: Status


class Act(Target):
    seen: Annotated[Seen | None, Field(description="The fact as the caller has it. If it differs now: 409.")] = None


class Confirmation(Act):
    overrule: Annotated[bool | Ids, Field(description="It also replaces its `rivals`, or those listed.")] = False


class Correction(Act):
    text: str


class Change(Act):
    to: Annotated[str | None, Field(description="What holds since: new words, or a fact's id.")] = None
    on: Name | None = None


class Dismissal(Body):
    ids: Annotated[Ids, Field(min_length=1)]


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
    with _as_seen(own, body):
        id = own.fact(body.id).id
        return _with_act(own, own.memory.correct(id, body.text, by=caller.by), id)


@routes.post("/change")
def change(caller: Caller, own: Growing, body: Change) -> Fact:
    """Say that a fact was true until `on`, by default now. The answer is its successor, or else the fact."""
    with _as_seen(own, body):
        id, to = own.fact(body.id).id, own.resolve(body.to) if body.to and names_fact(body.to) else body.to
        return _with_act(own, own.memory.change(id, to, body.on, by=caller.by), id)


@routes.post("/confirm")
def confirm(caller: Caller, own: Owned, body: Confirmation) -> Fact:
    """Say that a fact is true today."""
    with _as_seen(own, body):
        id = own.fact(body.id).id
        overrule = body.overrule if isinstance(body.overrule, bool) else list(map(own.resolve, body.overrule))
        return _with_act(own, own.memory.confirm(id, overrule=overrule, by=caller.by), id)


@routes.post("/dashboard/dismiss")
def dismiss(caller: Caller, own: Owned, body: Dismissal) -> Changed:
    """Take facts off the inbox, and leave them as they are. For a replaced fact, that accepts the change."""
    workspace = own.workspace
    with workspace.store.writing():
        facts = {fact.id: fact for fact in map(own.fact, body.ids)}
        workspace.editor(caller.by).dismiss(*facts.values())
    workspace.afterwards(workspace.publisher.publish)
    return Changed(list(workspace.store.index.facts.many(facts).values()), [])


@routes.post("/forget")
def forget(caller: Caller, own: Owned, body: Act) -> Changed:
    """Retract a fact, or those of a page or a message. The evidence stays: purging is not offered over the network."""
    with _as_seen(own, body):
        forgotten = own.memory.forget(own.resolve(body.id), by=caller.by)
    return Changed(forgotten, forgotten.revived)


@routes.post("/restore")
def restore(caller: Caller, own: Owned, body: Act) -> Changed:
    """Undo an act by its own id; or else a fact's retraction or latest correction, or a page's deletion."""
    with _as_seen(own, body):
        id = body.id if PREFIX.fullmatch(body.id) else own.resolve(body.id)  # the index no longer knows a deleted page
        return Changed(own.memory.restore(id, by=caller.by), [])


@contextmanager
def _as_seen(own: WholeView, act: Act) -> Iterator[None]:
    """Hold the vault's lock, if the fact is still as the caller saw it."""
    if act.seen:
        own.workspace.sync_pages()  # a large vault is not scanned before every call, and a page may be newer
    with own.workspace.store.writing():
        if act.seen and (fact := own.fact(act.id)):
            state = STATES.get(fact.status, fact.status)
            differences = [f"It is now {state}."] * (fact.status != act.seen.status)
            differences += [f"It now reads “{fact.text}”"] * (fact.text != act.seen.text)
            if differences:
                raise ConflictError(" ".join(["This fact was changed meanwhile.", *differences]), "Nothing was done.")
        yield


def _with_act(own: WholeView, answer: Fact, id: str) -> Fact:
    """Its `act` undoes what was just done to `id`, also where that has made it a repeat of an older fact."""
    return replace(answer, act=own.workspace.store.index.facts.unsettled([id])[id].act)
