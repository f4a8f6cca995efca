"""The read job: from conversations to drafts of facts, and an account of each conversation."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from memfs.pages.templating import render
from memfs.providers.chat import NUMBER, TEXT, field, items, list_of, object_of, one_of
from memfs.records import Event, Record
from memfs.store import Store
from memfs.text.ids import fingerprint, make_id
from memfs.text.times import local_moment
from memfs.text.tokens import clip
from memfs.writer.condensing import EVERYTHING, Said, Selection, Turn, speaker_of, unread_turns
from memfs.writer.effects import passing_over
from memfs.writer.nearest import nearest
from memfs.writer.proposals import SECTIONS, WEIGHTS, Reading
from memfs.writer.receipts import evidence_in, fault_in
from memfs.writer.stages import Piece, Prompt, Reply, Stage, Taken, as_shown, marks, misshapen, numbered

MOST_FACTS = 500  # of one reply
MOST_OPEN = 5
LABELS = {"commit": "A commit", "command": "Ran"}
# The quotes come before the fact, so that the model words the fact from them.
FACT = object_of(
    id=TEXT,
    quotes=list_of(object_of(line=NUMBER, quote=TEXT)),
    fact=TEXT,
    kind=one_of(*SECTIONS),
    worth=one_of(*WEIGHTS),
    date=TEXT,
    repeats=TEXT,
    replaces=list_of(TEXT),
    narrows=TEXT,
)
ACCOUNT = object_of(conversation=NUMBER, title=TEXT, goal=TEXT, outcome=TEXT, open=list_of(TEXT))


def waiting(store: Store, selection: Selection = EVERYTHING) -> Iterator[Piece[Turn]]:
    """The newest conversation first."""
    for session, last in store.index.events.unread(selection.again, selection.stored_from).items():
        if selection.between[0] <= last <= selection.between[1]:
            for turn in unread_turns(store.index, session, selection):
                yield Piece(turn, tuple(event.id for event in turn.events), turn.tokens, run=session)


def prompt(store: Store, turns: Sequence[Turn]) -> Prompt:
    by_session = [list(own) for _, own in groupby(turns, key=lambda turn: turn.events[0].session)]
    talks = [_shown(own) for own in sorted(by_session, key=lambda own: own[0].events[0].time)]
    talks = [talk for talk in talks if talk]
    lines = [said for talk in talks for said in talk]
    known = nearest(store.index, turns) if lines else []
    ids = [said.event.amends or said.event.id for said in lines]
    shown = {
        "read": [event.id for turn in turns for event in turn.events],
        "lines": [[said.event.id, id] for said, id in zip(lines, ids, strict=True)],
        "fresh": [said.event.id for turn in turns for said in turn.said],
        "talks": [talk[-1].event.id for talk in talks],
        "known": marks(known),
        "calls": turns[0].calls,
        "seal": _seal(store.index.events.many(ids)),
    }
    numbers = iter(range(1, len(lines) + 1))
    conversations = [_conversation(store, talk, numbers) for talk in talks]
    text = render(store.vault, "write-read.txt.j2", conversations=conversations, known=known) if lines else ""
    return Prompt(text, shown)


def take(store: Store, reply: Reply) -> Taken:
    index, shown = store.index, reply.shown
    if shown["lines"] and not isinstance(reply.data.get("facts"), list):
        raise misshapen("it has no list `facts`")
    if len(proposals := items(reply.data, "facts")) > MOST_FACTS:
        raise misshapen(f"it has more than {MOST_FACTS} facts")
    events = index.events.many(id for line in shown["lines"] for id in line)
    texts = {id: events[id] for _, id in shown["lines"] if id in events}
    # After a purge the turns are read again; after another job's reply they need not be.
    if _seal(texts) != shown["seal"] or not index.events.any_unread(shown["read"]):
        return Taken()
    lines = [replace(events[id], id=source, text=events[source].text) for id, source in shown["lines"]]
    unread = set(shown["fresh"])
    fresh = {source for id, source in shown["lines"] if id in unread}
    reading = Reading(store, reply.job, lines, fresh, as_shown(store, shown["known"]))
    drafts = reading.drafts(proposals)
    done = Record(id=make_id("l", "read", reply.job), type="read", target=reply.job)
    told = {"dropped": reading.dropped, "empty": not proposals, "no_calls": not shown["calls"]}
    body = {"events": shown["read"], "by": reply.by} | {name: value for name, value in told.items() if value}
    store.append([*drafts, *_accounts(store, reply, events, lines), replace(done, body=body)])
    if not proposals and index.facts.any_written():
        store.append(passing_over(index, reply.job))
    return Taken(proposed=len(drafts), dropped=sum(reading.dropped.values()), reasons=tuple(reading.dropped))


def _shown(turns: Sequence[Turn]) -> list[Said]:
    said = [each for turn in turns for each in turn.said]
    return [*turns[0].before, *said] if said else []


def _conversation(store: Store, talk: Sequence[Said], numbers: Iterator[int]) -> dict[str, Any]:
    """A line gives its day and branch where they differ from the line before."""
    lines, last = [], ("", "")
    for said in talk:
        event = said.event
        here = f"{local_moment(event.time, event.utc_offset):%a %Y-%m-%d %H:%M}", event.branch or last[1]
        place = ", branch ".join(filter(None, here)) if (here[0][:14], here[1]) != (last[0][:14], last[1]) else ""
        speaker = LABELS.get(said.voice) or speaker_of(event, store.vault.settings.owner)
        lines.append({"number": next(numbers), "place": place, "speaker": speaker, "text": said.text})
        last = here
    earlier = store.index.records.last(talk[0].event.session, "account")
    return {"project": talk[-1].event.project, "lines": lines, "goal": field(earlier and earlier.body, "goal")}


def _accounts(store: Store, reply: Reply, events: Mapping[str, Event], lines: Sequence[Event]) -> Iterator[Record]:
    for told in items(reply.data, "conversations"):
        if not (id := numbered(reply.shown["talks"], told.get("conversation") if isinstance(told, dict) else "", "C")):
            continue
        last = events[id]
        earlier = store.index.records.last(last.session, "account")
        if earlier and isinstance(upto := earlier.body.get("upto"), int) and upto > last.position:
            continue  # a later part of the conversation was read first
        evidence = evidence_in(each for each in lines if each.session == last.session)
        evidence += f" {store.vault.settings.owner or ''} {field(earlier and earlier.body, 'goal')}"
        # A title's capitals are no names.
        parts = {name: field(told, name) for name in ("title", "goal", "outcome")}
        body: dict[str, Any] = {
            name: clip(text, 80 if name == "title" else 400)
            for name, text in parts.items()
            if not fault_in(text.lower() if name == "title" else text, evidence)
        }
        left = (field({"item": each}, "item") for each in items(told, "open")[:MOST_OPEN])
        body |= {"open": [each for each in left if not fault_in(each, evidence)], "upto": last.position}
        if any(body.get(name) for name in parts):
            id = make_id("l", "account", reply.job, last.id)
            yield Record(id=id, type="account", target=last.session, body=body)


def _seal(events: Mapping[str, Event]) -> str:
    return fingerprint(*((id, events[id].text) for id in sorted(events)))


READ = Stage("read", "read", object_of(facts=list_of(FACT), conversations=list_of(ACCOUNT)), waiting, prompt, take)
