"""Acts on facts. Each is an event, which says who acted and where, and ledger records, which say what changed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from memfs.errors import MemfsError, TooLargeError
from memfs.facts import acts
from memfs.facts.dating import moment
from memfs.markdown.escape import printable
from memfs.records import Claim, Conversation, Event, Fact, Message, Record, Span
from memfs.records.events import EventKind
from memfs.records.facts import LONGEST_FACT, Origin
from memfs.store import Store
from memfs.store.capture import clean, require_text
from memfs.store.settling import records_of
from memfs.text.ids import make_id
from memfs.text.private import MARK
from memfs.text.times import MONTHS, day
from memfs.text.tokens import one_line

LABELS = ("subject", "attribute", "project", "topic")


def fact_text(text: str) -> str:
    if not isinstance(text, str) or not printable(text[: LONGEST_FACT * 8]).strip():
        raise MemfsError("A fact needs some text.", "Give one statement.")
    if len(text) > LONGEST_FACT:
        cause = f"A fact has at most {LONGEST_FACT:,} characters, and this has {len(text):,}."
        raise TooLargeError(cause, "Split it, or store it as a message or a note.")
    if (stored := one_line(printable(one_line(clean(text))))) == MARK:
        raise MemfsError("All of that is marked as private, so nothing is stored.", "Leave the tags out to keep it.")
    return stored


@dataclass(frozen=True)
class Editor:
    """`by` is who acts: None for the vault's owner. Acts with one `view`, a page's revision, count once each."""

    store: Store
    by: str | None = None
    where: str | None = None
    view: str | None = None

    def state(self, text: str, cited: Sequence[Span] = (), key: str | None = None, **given: Any) -> Fact:
        """A new fact, in these very words. `given` are fields of its claim."""
        from memfs.distill.statements import describe

        text = fact_text(text)
        require_text(**{name: value for name, value in given.items() if name in LABELS})
        given = {name: fact_text(value) if isinstance(value, str) else value for name, value in given.items()}
        claim = describe(text, self.store.vault.settings.owner, origin=self._origin, **given)
        with self.store.writing():
            event = self.say(text, "edit" if self.view else "statement", "added" if self.view else None, key)
            record = stated(claim, event, cited)
            self.store.append([record])
            fact = self.store.index.facts.holder(record.target)
            return fact or Fact.from_json(record.body, id=record.target, status="retracted")

    def correct(self, fact: Fact, text: str) -> bool:
        from memfs.editing.rewording import correction_of

        text, records = fact_text(text), self.store.index.records
        seen = [r for r in records.about(fact.id, "correct") if self.view and r.body.get("view") == self.view]
        if text == fact.text or (seen and seen[-1].body["text"] == text and seen[-1].id not in self._reverted(fact)):
            return False
        body = correction_of(fact, text, self.store.vault.settings.owner)

        def correction(id: str) -> Record:
            earlier = tuple(record.id for record in records.about(id, "correct"))
            return Record(type="correct", target=id, replaces=earlier, body=body)

        return self._act("corrected", [fact], correction, said=text, turn=len(seen))

    def change(self, fact: Fact, to: Fact | str | None, on: str, **more: str) -> str | None:
        """Say that a fact held until `on`, and then gave way to another, to new words, or to nothing.

        Return the id of the fact that stands for the change, or None if this view had made it already.
        """
        from memfs.editing.rewording import successor_of

        members = self.store.index.facts.unsettled(acts.members(fact)).values()
        following = {"on": on, "after": max(map(moment, members))}
        said, claim = f"{fact.id} changed on {day(on)}{f' to {to.id}' if isinstance(to, Fact) else ''}.", None
        if isinstance(to, str):
            said = fact_text(to)
            claim = successor_of(fact, said, self.store.vault.settings.owner, self._origin)
            following |= {"page": fact.page, "section": fact.section or ""} if fact.page else {}
        with self.store.writing():
            event = self._acting("changed", fact, said, on)
            born = [stated(claim, event)] if claim else []
            successor = to.id if isinstance(to, Fact) else next((record.target for record in born), None)
            body = {"on": on, "to": successor} | more
            records = [Record(type="change", target=id, body=body) for id in acts.members(fact)]
            records += [Record(type="change", target=successor, body=following)] if successor else []
            return (successor or fact.id) if self.store.append([*born, *self._signed(event, records)]) else None

    def retract(self, facts: Sequence[Fact], **why: str) -> bool:
        facts = [fact for fact in facts if fact.status != "retracted"]
        return self._write("retracted", facts, self._retractions(facts, why))

    def undo(self, act: str) -> list[str]:
        """Take back all that one act did, and return the ids of its facts. A fact that a change made is retracted."""
        index = self.store.index
        own = index.facts.unsettled([acts.statement_id(act)])
        recorded = (record for record in index.records.of_act(act) if record.target not in own)
        done = [record for record in recorded if record in acts.in_force(records_of(index, record.target))]
        if not (facts := list(index.facts.many(record.target for record in done).values())):
            return []
        records = [Record(type="restore", target=r.target, replaces=(r.id,), body={"undoes": act}) for r in done]
        records += self._retractions([fact for fact in own.values() if fact.status != "retracted"], {})
        return [record.target for record in records] if self._write("undone", facts, records, f"Undid {act}.") else []

    def restore(self, facts: Sequence[Fact]) -> bool:
        """Undo each fact's retraction or archiving, or else its latest correction."""
        undone = {id: self._undoable(id) for id in acts.members(*facts)}
        for id in {other for records in list(undone.values()) for r in records for other in r.body.get("with") or ()}:
            undone.setdefault(id, [record for record in self._undoable(id) if record.type == "retract"])
        records = [
            Record(type="restore", target=id, replaces=tuple(record.id for record in records))
            for id, records in sorted(undone.items())
            if records
        ]
        return self._write("restored", facts, records, turn=[record.replaces for record in records])

    def confirm(self, fact: Fact, overruled: Sequence[str] = ()) -> bool:
        """Vouch for a fact, and have it replace these of its rivals."""
        if odd := [id for id in overruled if id not in fact.rivals]:
            raise MemfsError(f"{odd[0]} is no rival of {fact.id}.", "Say that it changed to this fact instead.")
        body = {"overrules": list(overruled)} if overruled else {}
        return self._act("confirmed", [fact], lambda id: Record(type="confirm", target=id, body=body))

    def dismiss(self, *facts: Fact) -> bool:
        """One that holds now is listed again if it is replaced later."""
        bodies = {id: {"current": True} for fact in facts if fact.status != "superseded" for id in acts.members(fact)}
        return self._act("dismissed", facts, lambda id: Record(type="dismiss", target=id, body=bodies.get(id, {})))

    def archive(self, facts: Sequence[Fact]) -> bool:
        return self._act("archived", facts, lambda id: Record(type="archive", target=id))

    def place(self, fact: Fact, quietly: bool = False, **place: str | bool | None) -> bool:
        """Set `page` and `section`, `pinned` or `off_persona`."""
        if fact.status != "waiting" and all(getattr(fact, name) == value for name, value in place.items()):
            return False
        body = {name: clean(value) if isinstance(value, str) else value for name, value in place.items()}
        records = [Record(type="place", target=id, body=body) for id in acts.members(fact)]
        if quietly:
            return bool(self.store.append(replace(r, id=make_id("l", r.target, self.view, body)) for r in records))
        return self._write("moved", [fact], records, turn=body)

    def amend(self, event: Event, text: str) -> bool:
        """New wording for a message. The original stays."""
        earlier = self.store.index.events.amendments([event.id]).get(event.id, [])
        if clean(text) == (earlier[-1] if earlier else event).text:
            return False
        key = f"{self.view}:{event.id}:{make_id('a', text, len(earlier))}"
        self.say(text, "amendment", "amended", key, amends=event.id)
        return len(self.store.index.events.amendments([event.id])[event.id]) > len(earlier)

    def say(self, text: str, kind: EventKind, how: str | None, key: str | None, amends: str | None = None) -> Event:
        """Store an event in this month's conversation of statements and edits."""
        now = self.store.now()
        message = Message(
            role="assistant" if self.by else "user", name=self.by or self.store.vault.settings.owner, text=text,
            kind=kind, time=now, source_id=key, amends=amends,
            tool=f"{how} in {self.where}" if how and self.where else how,
        )  # fmt: skip
        session, title = f"memfs-{now[:7]}", f"Remembered and edited in {MONTHS[int(now[5:7]) - 1]} {now[:4]}"
        if not key and (event := self._unfinished(session, message)):
            return event
        return self.store.add(Conversation(session=session, messages=(message,), title=title))[0]

    @property
    def _origin(self) -> Origin:
        return "agent" if self.by else "person"

    def _unfinished(self, session: str, message: Message) -> Event | None:
        """The event of this very act, if a full disk or a kill came between it and its records."""
        index = self.store.index
        for last in index.events.of_session(session, index.events.next_position(session) - 1):
            same = all(getattr(last, name) == getattr(message, name) for name in ("text", "kind", "tool", "name"))
            if same and not index.records.about(acts.statement_id(last.id)) and not index.records.of_act(last.id):
                return last
        return None

    def _retractions(self, facts: Sequence[Fact], why: Mapping[str, str]) -> list[Record]:
        """They name the evidence, so that no later distiller can draw the fact from it again."""
        groups = {id: acts.members(fact) for fact in facts for id in acts.members(fact)}
        unsettled, records = self.store.index.facts.unsettled(groups), []
        for id, members in groups.items():
            span = unsettled[id].spans[0]
            spans = [] if unsettled[id].is_summary else [[span.source, span.start, span.end]]
            body = {"spans": spans} | ({"with": members} if members[1:] else {})
            records.append(Record(type="retract", target=id, body={**body, **why}))
        return records

    def _act(
        self,
        how: str,
        facts: Sequence[Fact],
        record: Callable[[str], Record],
        said: str | None = None,
        turn: object = 0,
    ) -> bool:
        # Each repeat gets the record too, so that it does not part from the fact and come back as another.
        return self._write(how, facts, [record(id) for id in acts.members(*facts)], said, turn)

    def _write(
        self, how: str, facts: Sequence[Fact], records: Sequence[Record], said: str | None = None, turn: object = 0
    ) -> bool:
        if not records:
            return False
        text = said or f"{how.capitalize()} {', '.join(fact.id for fact in facts)}."
        with self.store.writing():
            return bool(self.store.append(self._signed(self._acting(how, facts[0], text, turn), records)))

    def _acting(self, how: str, fact: Fact, text: str, turn: object) -> Event:
        """An edit that was undone in the editor and then made again is a new act."""
        again = sorted(self._reverted(fact)) if self.view and how != "undone" else []
        return self.say(
            text, "edit", how, self.view and f"{self.view}:{make_id('a', how, fact.id, text, turn, *again)}"
        )

    def _signed(self, event: Event, records: Sequence[Record]) -> list[Record]:
        context = {"event": event.id} | ({"view": self.view} if self.view else {})
        return [replace(r, id=make_id("l", event.id, r.target), body={**r.body, **context}) for r in records]

    def _reverted(self, fact: Fact) -> set[str]:
        """The records about a fact that a page's return to an earlier state has undone."""
        undoings = self.store.index.records.about(fact.id, "restore")
        return {id for record in undoings if {"view", "undoes"} <= record.body.keys() for id in record.replaces}

    def _undoable(self, id: str) -> list[Record]:
        records = acts.in_force(records_of(self.store.index, id))
        removals = [record for record in records if record.type in ("retract", "archive")]
        return removals or [record for record in records if record.type == "correct"][-1:]


def stated(claim: Claim, event: Event, cited: Sequence[Span] = ()) -> Record:
    """The fact that is all of an event's text."""
    claim = replace(
        claim, spans=(Span(event.id, 0, len(event.text), event.text), *cited), said_at=event.time,
        session=event.session, position=event.position,
    )  # fmt: skip
    return acts.fact_record(acts.statement_id(event.id), claim)
