"""Keeping L1 in step with the ledger. Only the facts that a change can reach are worked out again."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from memfs.facts import acts
from memfs.index.facts import news_of, persona_rank, topic_key
from memfs.index.tables import Index
from memfs.records import Doc, Fact, Record
from memfs.records.facts import WITHDRAWN
from memfs.records.pages import INBOX, PERSONA
from memfs.store.wikis import wiki_id

if TYPE_CHECKING:
    from memfs.facts.timeline import Settled

SEARCHED = ("current", "superseded")
BATCH = 500  # new facts that bear on no other, and are written together


def records_of(index: Index, id: str) -> list[Record]:
    """All that decides one fact, oldest first: its own records, and retractions of the same words."""
    records = index.records.about(id)
    if claim := next((record for record in records if record.type == "fact"), None):
        for retraction in acts.binding(claim, index.records.naming("retract", [claim.body["spans"][0]["source"]])):
            chain = {retraction.id: retraction}
            for undoing in index.records.about(retraction.target, "restore"):
                chain |= {} if chain.keys().isdisjoint(undoing.replaces) else {undoing.id: undoing}
            records += chain.values()
    return sorted(records, key=lambda record: record.clock)


def resettle(index: Index, changed: Iterable[str]) -> None:
    """Work these facts out again from the ledger, and then the facts that they bear on."""
    if not (ids := sorted(changed)):
        return
    from memfs.facts.dating import order, order_key

    reached, new = set[str](), []
    for id in ids:
        before, fact = index.facts.unsettled([id]).get(id), acts.resolve(records_of(index, id))
        if fact == before:
            continue
        if before:
            reached |= {id} | _touched(index, {id}, index.facts.linked([id]) - {id})
            index.facts.drop_unsettled(id)
            index.fact_words.drop(id)
        if fact:
            _put_unsettled(index, fact)
            new += [] if before else [(order(fact), id, order_key(fact))]
    done: set[str] = set()
    for id in sorted(reached):
        if id not in done:
            done |= _settle_all(index, id)
    alone = (id for _, id, since in new if id not in done and not index.facts.is_linked(id, since))
    while batch := set(islice(alone, BATCH)):
        done |= _settle_onward(index, batch)
    for _, id, since in sorted(new):
        if id not in done:
            done |= _settle_onward(index, _component(index, [id], since)) or _settle_all(index, id)


def replay(index: Index, known_at: str, ids: Iterable[str] | None) -> list[Fact]:
    from memfs.facts.timeline import settle

    group = {record.target for record in index.records.of_type("fact")} if ids is None else _component(index, ids)
    # A purge reaches back in time: what it removed was never there.
    then = ([r for r in records_of(index, id) if r.time <= known_at or r.type == "purge"] for id in sorted(group))
    return settle([fact for fact in map(acts.resolve, then) if fact])


def _put_unsettled(index: Index, fact: Fact) -> None:
    from memfs.facts import mentions, touching
    from memfs.facts.timeline import links

    (offers, seeks), touchable = links(fact), touching.tokens(fact)
    index.facts.put_unsettled(fact, offers | touchable, seeks)
    index.fact_words.put(fact.id, touching.subject_words(fact) if touchable else (), mentions.words_of(fact))


def _settle_all(index: Index, id: str) -> set[str]:
    """Settle a fact's whole group, and return it."""
    from memfs.facts.timeline import settle_all

    group = _component(index, [id])
    _replace(index, index.facts.many(group), settle_all(list(index.facts.unsettled(group).values())))
    return group


def _settle_onward(index: Index, group: set[str]) -> set[str]:
    """The same for new facts and only what still held in their time, if that is enough. Timelines grow at the end."""
    from memfs.facts.timeline import settle_onward

    before = index.facts.many(group)
    if not (settled := settle_onward(list(index.facts.unsettled(group).values()), before)):
        return set()
    _replace(index, before, settled)
    return group


def _component(index: Index, ids: Iterable[str], since: bytes = b"") -> set[str]:
    """These facts, those that they touch, and so on."""
    group, edge = set[str](), set(ids)
    while edge:
        group |= edge
        edge = _touched(index, edge, index.facts.linked(edge, since) - group)
    return group


def _touched(index: Index, edge: set[str], candidates: set[str]) -> set[str]:
    from memfs.facts.timeline import touch

    if not candidates:
        return set()
    facts, holders = index.facts.unsettled(edge | candidates), defaultdict[tuple[str, int], list[str]](list)
    for id, token, seeks in index.facts.links_of(edge):
        holders[token, seeks].append(id)
    touched: set[str] = set()
    for id, token, seeks in index.facts.links_of(candidates):
        if id not in touched and any(touch(facts[id], facts[other]) for other in holders.get((token, 1 - seeks), ())):
            touched.add(id)
    return touched


def _replace(index: Index, before: Mapping[str, Fact], settled: "Settled") -> None:
    from memfs.facts.dating import order_key

    closed = {id: order_key(closer) for id, closer in settled.closers.items()}
    index.facts.close_links(dict.fromkeys(before) | closed)
    changed = [fact for fact in settled.facts if fact != before.get(fact.id)]
    gone = before.keys() - {fact.id for fact in settled.facts}
    if gone:
        index.facts.drop(gone)
    index.facts.put(changed)
    index.docs.drop([*gone, *(fact.id for fact in changed if not _is_searched(fact) and fact.id in before)])
    index.docs.put(_doc(fact) for fact in changed if _is_searched(fact))
    _mark_pages(index, [*changed, *(before[id] for id in (*gone, *(fact.id for fact in changed)) if id in before)])


def _is_searched(fact: Fact) -> bool:
    return fact.status in SEARCHED and not fact.is_summary and fact.kind != WITHDRAWN


def _mark_pages(index: Index, facts: Sequence[Fact]) -> None:
    pages = {fact.page for fact in facts if fact.page}
    pages |= {PERSONA for fact in facts if persona_rank(fact)}
    pages |= {INBOX for fact in facts if news_of(fact) or fact.former}  # an item quotes the fact that replaced it
    index.work.pages.add(pages)
    index.work.wikis.add({r.body["project"] for r in index.records.naming("paragraph", (fact.id for fact in facts))})
    if projects := {fact.project for fact in facts if fact.project}:
        index.work.folders.add(set(map(wiki_id, projects)).intersection(map(wiki_id, index.records.projects())))
    index.work.topics.add({topic for fact in facts if (topic := topic_key(fact))})


def _doc(fact: Fact) -> Doc:
    return Doc(
        id=fact.id, layer="fact", text=fact.text, kind=fact.kind, session=fact.session, position=fact.position,
        speaker=fact.speaker or "", time=fact.valid_from, project=fact.project,
    )  # fmt: skip
