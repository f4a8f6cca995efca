"""Acts on facts. Each is an event, which says who acted and where, and ledger records, which say what changed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from memfs.errors import MemfsError, TooLargeError
from memfs.facts import acts
from memfs.records import Conversation, Event, Fact, Message, Record, Span, compact
from memfs.records.events import EventKind
from memfs.records.facts import LONGEST_FACT
from memfs.store import Store
from memfs.store.capture import clean, require_text
from memfs.store.settling import records_of
from memfs.text.ids import make_id
from memfs.text.markdown import printable
from memfs.text.times import MONTHS
from memfs.text.tokens import one_line

AGENT = "agent"
LABELS = ("subject", "attribute", "project", "topic")


def fact_text(text: str) -> str:
    if not isinstance(text, str) or not printable(text[: LONGEST_FACT * 8]).strip():
        raise MemfsError("A fact needs some text.", "Give one statement.")
    if len(text) > LONGEST_FACT:
        cause = f"A fact has at most {LONGEST_FACT:,} characters, and this has {len(text):,}."
        raise TooLargeError(cause, "Split it, or store it as a message or a note.")
    return one_line(printable(one_line(clean(text))))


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

        text, origin = fact_text(text), "agent" if self.by else "person"
        require_text(**{name: value for name, value in given.items() if name in LABELS})
        given = {name: fact_text(value) if isinstance(value, str) else value for name, value in given.items()}
        claim = describe(text, self.store.vault.settings.owner, origin=origin, **given)
        with self.store.writing():
            event = self.say(text, "edit" if self.view else "statement", "added" if self.view else None, key)
            claim = replace(
                claim, text=text, spans=(Span(event.id, 0, len(event.text), event.text), *cited),
                said_at=event.time, session=event.session, position=event.position,
            )  # fmt: skip
            id = acts.statement_id(event.id)
            self.store.append([Record(id=make_id("l", "fact", id), type="fact", target=id, body=compact(claim))])
            return self.store.index.facts.holder(id) or Fact.from_json(compact(claim), id=id, status="retracted")

    def correct(self, fact: Fact, text: str) -> bool:
        from memfs.editing.rewording import correction_of

        text, records = fact_text(text), self.store.index.records
        seen = [r for r in records.about(fact.id, "correct") if self.view and r.body.get("view") == self.view]
        if text == fact.text or (seen and seen[-1].body["text"] == text):
            return False
        body = correction_of(fact, text, self.store.vault.settings.owner)

        def correction(id: str) -> Record:
            earlier = tuple(record.id for record in records.about(id, "correct"))
            return Record(type="correct", target=id, replaces=earlier, body=body)

        return self._act("corrected", [fact], correction, said=text, turn=len(seen))

    def retract(self, facts: Sequence[Fact], **why: str) -> bool:
        """The records name the evidence, so that no later distiller can draw the fact from it again."""
        facts = [fact for fact in facts if fact.status != "retracted"]
        groups = {id: _members(fact) for fact in facts for id in _members(fact)}
        unsettled = self.store.index.facts.unsettled(groups)

        def retraction(id: str) -> Record:
            span = unsettled[id].spans[0]
            together = {"with": groups[id]} if len(groups[id]) > 1 else {}
            return Record(
                type="retract", target=id, body={"spans": [[span.source, span.start, span.end]]} | together | why
            )

        return self._act("retracted", facts, retraction)

    def restore(self, facts: Sequence[Fact]) -> bool:
        """Undo each fact's retraction or archiving, or else its latest correction."""
        undone = {id: self._undoable(id) for fact in facts for id in _members(fact)}
        for id in {other for records in list(undone.values()) for r in records for other in r.body.get("with") or ()}:
            undone.setdefault(id, [record for record in self._undoable(id) if record.type == "retract"])
        records = [
            Record(type="restore", target=id, replaces=tuple(record.id for record in records))
            for id, records in sorted(undone.items())
            if records
        ]
        return self._write("restored", facts, records, turn=[record.replaces for record in records])

    def confirm(self, fact: Fact, overrule: bool = False) -> bool:
        """Vouch for a fact. With `overrule`, it also replaces its rivals."""
        body = {"overrules": list(fact.rivals)} if overrule else {}
        return self._act("confirmed", [fact], lambda id: Record(type="confirm", target=id, body=body))

    def dismiss(self, fact: Fact) -> bool:
        return self._act("dismissed", [fact], lambda id: Record(type="dismiss", target=id))

    def archive(self, facts: Sequence[Fact]) -> bool:
        return self._act("archived", facts, lambda id: Record(type="archive", target=id))

    def place(self, fact: Fact, quietly: bool = False, **place: str | bool | None) -> bool:
        """Set `page` and `section`, `pinned` or `off_persona`."""
        if all(getattr(fact, name) == value for name, value in place.items()):
            return False
        body = {name: clean(value) if isinstance(value, str) else value for name, value in place.items()}
        records = [Record(type="place", target=id, body=body) for id in _members(fact)]
        if quietly:
            return bool(self.store.append(replace(r, id=make_id("l", r.target, self.view, body)) for r in records))
        return self._write("moved", [fact], records, turn=body)

    def amend(self, event: Event, text: str) -> bool:
        """New wording for a message. The original stays."""
        earlier = self.store.index.events.amendments([event.id]).get(event.id, [])
        if clean(text) == (earlier[-1] if earlier else event).text:
            return False
        self.say(text, "amendment", "amended", f"{self.view}:{event.id}:{make_id('a', text)}", amends=event.id)
        return len(self.store.index.events.amendments([event.id])[event.id]) > len(earlier)

    def say(self, text: str, kind: EventKind, how: str | None, key: str | None, amends: str | None = None) -> Event:
        """Store an event in this month's conversation of statements and edits."""
        now = self.store.now()
        message = Message(
            role="assistant" if self.by else "user", name=self.by or self.store.vault.settings.owner, text=text,
            kind=kind, time=now, source_id=key, amends=amends,
            tool=f"{how} in {self.where}" if how and self.where else how,
        )  # fmt: skip
        title = f"Remembered and edited in {MONTHS[int(now[5:7]) - 1]} {now[:4]}"
        return self.store.add(Conversation(session=f"memfs-{now[:7]}", messages=(message,), title=title))[0]

    def _act(
        self,
        how: str,
        facts: Sequence[Fact],
        record: Callable[[str], Record],
        said: str | None = None,
        turn: object = 0,
    ) -> bool:
        # Each repeat gets the record too, so that it does not part from the fact and come back as another.
        return self._write(how, facts, [record(id) for fact in facts for id in _members(fact)], said, turn)

    def _write(
        self, how: str, facts: Sequence[Fact], records: Sequence[Record], said: str | None = None, turn: object = 0
    ) -> bool:
        if not records:
            return False
        text = said or f"{how.capitalize()} {', '.join(fact.id for fact in facts)}."
        with self.store.writing():
            key = self.view and f"{self.view}:{make_id('a', how, facts[0].id, text, turn)}"
            event = self.say(text, "edit", how, key).id
            context = {"event": event} | ({"view": self.view} if self.view else {})
            stamped = (replace(r, id=make_id("l", event, r.target), body={**r.body, **context}) for r in records)
            return bool(self.store.append(stamped))

    def _undoable(self, id: str) -> list[Record]:
        records = acts.in_force(records_of(self.store.index, id))
        removals = [record for record in records if record.type in ("retract", "archive")]
        return removals or [record for record in records if record.type == "correct"][-1:]


def _members(fact: Fact) -> list[str]:
    return [fact.id, *fact.repeats]
