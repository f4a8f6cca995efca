"""What stands between any distiller and the ledger: only a person's own words speak for them, and as they wish."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta

from memfs.distill.authorship import Authorship, is_a_guests, is_a_programs
from memfs.distill.touches import Mention, Signal, mentions, touched
from memfs.distill.wishes import Wish, meant_by, wishes
from memfs.english.normal import normal_words
from memfs.facts import touching
from memfs.facts.acts import members
from memfs.index.tables import Index
from memfs.records import Claim, Event, Fact, Record, Span, Window
from memfs.records.facts import ORDERS, PAGE_WEIGHT, overlap, span_in
from memfs.records.ledger import MASK
from memfs.text.ids import make_id
from memfs.text.private import MARK
from memfs.text.times import moment_of

PASTED = "it may be someone else's words, which were pasted"
GUEST = "someone else seems to have been typing"
VISIT = timedelta(minutes=30)  # in which later messages of that conversation are the guest's too
BRIEF = 200  # characters
SEEN_WHOLE = 400  # characters
ASIDE = 20  # characters beside a bare "forget that", with which it still means the message before


class Screen:
    def __init__(self, window: Window) -> None:
        self._fresh = window.fresh
        self._turns = {e.id: e for e in window.events if e.kind == "message" and e.role == "user"}
        self._outputs = {id for id, event in self._turns.items() if is_a_programs(event)}
        self._documents = {event.id for event in window.events if event.kind == "note"}
        people = not any(event.role == "assistant" for event in window.events)
        self._authors = {id: Authorship(e.text, people and bool(e.name)) for id, e in self._turns.items()}
        self._visits = [e for e in self._turns.values() if not e.name and not e.project and is_a_guests(e.text)]
        self.wishes = {
            id: found for id, e in self._turns.items() if id not in self._outputs and (found := [*wishes(e.text)])
        }
        lasting = (self._turns[id].position for id, found in self.wishes.items() if any(each.lasts for each in found))
        self._closed_from = min(lasting, default=None)

    def claims(self, claims: Sequence[Claim]) -> Iterator[Claim]:
        for claim in claims:
            first = claim.spans[0]
            if MASK in claim.text or MARK in claim.text or first.source in self._outputs or self._is_withheld(claim):
                continue
            # At work, a pasted review or log is a source like any other, so long as it lays down no rule.
            speaks = not claim.project or claim.lasting or claim.kind in ORDERS
            author = self._authors.get(first.source)
            imported = first.source in self._documents and (claim.lasting or claim.kind in ORDERS)
            # Own orders often stand amid other talk. The writer can tell, where its check sees all of the message.
            read = claim.job and (claim.project or len(author.text if author else "") <= SEEN_WHOLE)
            order = claim.kind in ORDERS and not read
            if self._is_a_guests(first.source):
                reason = GUEST
            elif imported or (author and speaks and author.doubt(first, order=order)):
                reason = PASTED
            else:
                yield claim
                continue
            if claim.weight >= PAGE_WEIGHT:
                yield replace(claim, waits=reason)

    def questions(self, index: Index) -> Iterator[Record]:
        """A request to forget puts facts in question. It removes none, since words alone may pick the wrong one."""
        before = dict(zip(list(self._turns)[1:], self._turns, strict=False))
        for id in (id for id in self.wishes if id in self._fresh):
            for wish in self.wishes[id]:
                if not self._authors[id].doubt(Span(id, wish.start, wish.end, ""), order=False):
                    facts = _meant(index, wish, self._turns[id], before.get(id))
                    for target in members(*facts):
                        yield Record(id=make_id("l", id, target), type="question", target=target, body={"event": id})

    def touches(self, index: Index) -> Iterator[Record]:
        """Facts that a fresh message may have ended, though it replaced none of them. Call it once its own are in."""
        for id, event in self._turns.items():
            ignored = id in self._outputs or id in self.wishes or self._is_a_guests(id) or self._is_closed(event)
            # At work, most prompts tell of some change. Only a setting that a brief one names is in doubt.
            if id not in self._fresh or ignored or (event.project and len(event.text) > BRIEF):
                continue
            for mention in mentions(event.text):
                if not self._authors[id].doubt(span_in(event, mention.start, mention.end), order=False):
                    body = {"event": id, "touches": [mention.start, mention.end]}
                    for target in members(*_touched(index, event, mention)):
                        yield Record(id=make_id("l", id, target), type="question", target=target, body=body)

    def _is_closed(self, event: Event) -> bool:
        return self._closed_from is not None and event.position >= self._closed_from

    def _is_a_guests(self, id: str) -> bool:
        if not (turn := self._turns.get(id)):
            return False
        before = (each for each in self._visits if each.position <= turn.position)
        return any(moment_of(turn.time) - moment_of(each.time) <= VISIT for each in before)

    def _is_withheld(self, claim: Claim) -> bool:
        cited = [(span, event) for span in claim.spans if (event := self._turns.get(span.source))]
        if any(self._is_closed(event) for _, event in cited):
            return True
        return any(
            wish.whole
            or (wish.start < span.end and span.start < wish.end)
            or wish.about & set(normal_words(span.quote))
            for span, event in cited
            for wish in self.wishes.get(event.id, ())
        )


def _meant(index: Index, wish: Wish, event: Event, before: str | None) -> list[Fact]:
    if not wish.about:
        alone = before and len(event.text) - (wish.end - wish.start) < ASIDE
        return [fact for fact in index.facts.citing([before or ""]) if alone and fact.status == "current"]
    holders = filter(None, map(index.facts.holder, index.fact_words.with_half_of(wish.about)))
    found = sorted(set(holders), key=lambda fact: (fact.said_at, fact.id))
    earlier = (fact for fact in found if fact.status == "current" and fact.said_at <= event.time)
    own = (fact for fact in earlier if fact.project in (None, event.project) and fact.speaker in (None, event.speaker))
    return meant_by(wish, [fact for fact in own if event.id not in fact.sources])


def _touched(index: Index, event: Event, mention: Mention) -> list[Fact]:
    if event.project and mention.signal is not Signal.CHANGE:
        return []
    found = index.facts.offering((touching.token(event.project, word) for word in mention.words), event.speaker)
    said = [fact for fact in found if event.id not in fact.sources]
    earlier = [fact for fact in said if (_last_said(fact), fact.position) < (event.time, event.position)]
    near = [fact for fact in earlier if fact.outline or not event.project]
    # A person's wording may have come from a repeat, and so be other than the one whose words are stored.
    facts = touched(mention, near, index.fact_words.telling(fact.id for fact in near if not fact.edited))
    return [] if not facts or _is_understood(index, event, mention) else facts


def _last_said(fact: Fact) -> str:
    return max(fact.last_said_at, fact.confirmed_at or "")


def _is_understood(index: Index, event: Event, mention: Mention) -> bool:
    """Whether these words replaced, repeated or disputed a fact. Then there is nothing left to ask."""
    words = span_in(event, mention.start, mention.end)
    own = [fact for fact in index.facts.citing([event.id]) if any(overlap(words, span) for span in fact.spans)]
    return any(fact.rivals or fact.repeats for fact in own) or bool(index.facts.replaced_by([fact.id for fact in own]))
