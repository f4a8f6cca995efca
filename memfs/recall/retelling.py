"""A thread or a statement as hits: short enough for a prompt, and true to what people have since done to it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from memfs.recall.beliefs import Beliefs
from memfs.recall.results import Hit
from memfs.recall.staleness import UNCONFIRMED, outdated_note
from memfs.recall.threads import Thread
from memfs.recall.turns import plain
from memfs.records import Doc, Fact
from memfs.text.commits import without_trailers
from memfs.text.tokens import clip

ROOM = 2700  # characters of a thread and its amendments
LABEL = 14  # of those, for a speaker or a line's end
ANSWERED = 160
LEAST, MOST = 200, 600  # for one message
ENDING = 1100


def hits_of_statement(doc: Doc, beliefs: Beliefs) -> list[Hit]:
    """Of a fact that was replaced, only what holds now."""
    if doc.layer != "fact":
        return [_hit(doc, doc.text)]
    latest = filter(None, map(beliefs.latest, beliefs.get([doc.id])))
    return [_stated(each, beliefs) for fact in latest if not fact.questioned for each in _with_rival(fact, beliefs)]


def hits_of_threads(threads: Sequence[Thread], beliefs: Beliefs) -> list[Hit]:
    """`threads` come newest first. Nothing is told of one in which a person has retracted or corrected something."""
    facts = beliefs.citing(id for thread in threads for id in thread.ids)
    if _is_taken_back(facts, beliefs):
        return []
    docs = [doc for thread in threads for doc in _told(thread)]
    replaced = [fact for fact in facts if fact.status == "superseded"]
    notes = {id: UNCONFIRMED for fact in facts if fact.status == "waiting" for id in fact.sources[:1]}
    notes |= {id: f"partly {outdated_note(fact)}" for fact in replaced for id in fact.sources}
    said = {doc.id for doc in docs}
    newer = {new.id: new for fact in replaced if (new := beliefs.latest(fact)) and said.isdisjoint(new.sources)}
    ahead = [_stated(fact, beliefs) for fact in newer.values()][:2]
    endings = {thread.ending.id for thread in threads if thread.ending}
    room = ROOM - sum(len(hit.text) for hit in ahead)
    kept = {doc.id: min(len(doc.text), ENDING // len(endings)) for doc in docs if doc.id in endings}
    others = [doc for doc in docs if doc.id not in endings]
    room -= sum(size + LABEL for size in kept.values())
    while len(others) > 1 and sum(min(len(doc.text), LEAST) + LABEL for doc in others) > room:
        others.remove(min(others, key=lambda doc: (doc.time, doc.position)))  # so no proposal outlasts its refusal
    cap = MOST
    while cap > LEAST and sum(min(len(doc.text), cap) + LABEL for doc in others) > room:
        cap -= 10
    kept |= dict.fromkeys((doc.id for doc in others), cap)
    told = (
        replace(_hit(doc, clip(doc.text, kept[doc.id])), note=notes.get(doc.id, "")) for doc in docs if doc.id in kept
    )
    return [*ahead, *told]


def hits_of_commit(doc: Doc, beliefs: Beliefs) -> list[Hit]:
    """None once a fact that was drawn from it has ended."""
    facts = beliefs.citing([doc.id])
    if _is_taken_back(facts, beliefs) or any(fact.status == "superseded" for fact in facts):
        return []
    return [_hit(doc, clip(plain(without_trailers(doc.text)), ENDING))]


def _is_taken_back(facts: Sequence[Fact], beliefs: Beliefs) -> bool:
    return any(fact.status == "retracted" or fact.questioned or beliefs.corrected(fact) for fact in facts)


def _told(thread: Thread) -> Iterator[Doc]:
    """The person's words and the ending. A bare "yes" or "the second" comes with the end of what it answers."""
    ending = thread.ending
    for turn, following in zip(thread.turns, (*thread.turns[1:], None), strict=True):
        yield replace(turn.prompt, text=plain(turn.prompt.text))
        if ending and turn.report is ending:
            yield replace(ending, text=plain(ending.text))
        elif following and following.is_brief and turn.replies:
            text = plain(turn.replies[-1].text)
            yield replace(
                turn.replies[-1], text=text if len(text) <= ANSWERED else f"…{text[-ANSWERED:].partition(' ')[2]}"
            )


def _with_rival(fact: Fact, beliefs: Beliefs) -> list[Fact]:
    return [*filter(None, [beliefs.challenger(fact)]), fact]


def _stated(fact: Fact, beliefs: Beliefs) -> Hit:
    note = "may have been replaced" if beliefs.challenger(fact) else beliefs.later_words(fact) or ""
    return Hit(
        id=fact.id, layer="fact", text=fact.text, sources=fact.sources, time=fact.valid_from, session=fact.session,
        project=fact.project, note=note,
    )  # fmt: skip


def _hit(doc: Doc, text: str) -> Hit:
    return Hit(
        id=doc.id, layer=doc.layer, text=text, sources=(doc.id,), time=doc.time, speaker=doc.speaker,
        session=doc.session, position=doc.position, project=doc.project, title=doc.title,
    )  # fmt: skip
