"""What a person asked to purge: its own places, and what counts as a copy of it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from memfs.editing.targets import FORGETTABLE, named_or_matching, to_forget
from memfs.errors import MemfsError, TooLargeError
from memfs.facts import acts
from memfs.purge.logs import Line
from memfs.purge.sought import DISTINCT, UNMISTAKABLE, Sought
from memfs.records import Event, Fact, Span
from memfs.records.facts import LONGEST_FACT
from memfs.records.ledger import MASK
from memfs.store import Store
from memfs.store.capture import require_text
from memfs.tasks.steps import prose
from memfs.text.terms import UNSPACED_RUN

SHORTEST_STRING = 3


@dataclass(frozen=True, slots=True)
class Target:
    sought: Sought
    facts: Sequence[str] = ()
    spans: Sequence[Span] = ()
    events: Sequence[Event] = ()  # that go whole
    speakers: frozenset[str] = frozenset()  # of the facts

    def shortest_in(self, line: Line) -> int:
        """Two people may say the same few words, and an agent may run the same short command again."""
        if self.facts:
            another = line["role"] == "user" and line.get("name", "user") not in self.speakers
            return UNMISTAKABLE if another else self.sought.shortest
        spoken = (event for event in self.events if not event.kind.startswith("tool"))
        return DISTINCT if any(event.session == line["session"] for event in spoken) else UNMISTAKABLE


def target_of(store: Store, name: str | None, text: str | None) -> Target:
    require_text(id=name, text=text)
    if (name is None) == (text is None):
        raise MemfsError("A purge takes either an id or a text.", "Give one of them.")
    if name is None:
        return Target(Sought(strings=[_checked(text or "")]))
    index, named = store.index, named_or_matching(store, name, (*FORGETTABLE, "retracted"))
    if not isinstance(named, str):
        return _of_facts(store, named)
    if named[:2] in ("e-", "n-", "r-") and (event := index.events.get(named)):
        return _of_event(store, event, index.events.call_of(event) if named[0] == "n" else None)
    if named[:2] in ("f-", "p-") or ((page := index.pages.get(named)) and page.kind in ("scene", "persona")):
        return _of_facts(store, to_forget(index, named)[0])
    raise MemfsError(f"{named} cannot be purged.", "Purge a fact, a scene, a message or a step, or give --text.")


def wordings(store: Store, ids: Iterable[str]) -> list[str]:
    return [text for id in ids for text in acts.wordings(store.index.records.about(id))]


def edits_of(store: Store, id: str) -> list[Span]:
    """The events that reworded a fact, also the undone ones."""
    corrections = (record.body for record in store.index.records.about(id, "correct"))
    return [Span(str(body.get("event")), 0, len(body["text"]), body["text"]) for body in corrections]


def _checked(text: str) -> str:
    if len(text) > LONGEST_FACT:
        raise TooLargeError(f"A text to purge has at most {LONGEST_FACT:,} characters.", "Purge its message by id.")
    if len(text := text.strip()) + bool(UNSPACED_RUN.search(text)) < SHORTEST_STRING or MASK in text:
        cause = f"A text to purge has at least {SHORTEST_STRING} characters, and no {MASK}."
        raise MemfsError(cause, "Give more of it, or purge its message by id.")
    return text


def _of_event(store: Store, event: Event, call: Event | None) -> Target:
    """A step is its call and its output. A call that was made again is no copy of the step."""
    own = [event, *filter(None, [call])]
    own += [each for found in store.index.events.amendments(e.id for e in own).values() for each in found]
    spans = [Span(each.id, 0, len(text), text) for each in own for text in [store.output(each)]]
    texts = [span.quote for span in spans]
    goals = [prose(each.text) for each in own if each.role == "user"]  # as a canvas shows them
    copied = [span.quote for span in spans if not call or span.source != call.id]
    return Target(Sought([*texts, *goals], copied, shortest=UNMISTAKABLE), spans=spans, events=own)


def _of_facts(store: Store, facts: Sequence[Fact]) -> Target:
    members = store.index.facts.unsettled(acts.members(*facts))
    spans = [span for fact in members.values() for span in (*fact.spans, *edits_of(store, fact.id))]
    said = wordings(store, members)
    # "Yes, go ahead" is evidence for a decision, and does not state it.
    stating = [fact.spans[0].quote for fact in members.values() if 3 * len(fact.spans[0].quote) >= len(fact.text)]
    sources = store.index.events.many(fact.spans[0].source for fact in members.values()).values()
    speakers = {event.speaker for event in sources}
    owner = {"user", store.vault.settings.owner or "user"}
    speakers |= owner if speakers & owner or any(event.role != "user" for event in sources) else set()
    at_work = any(fact.project or fact.kind == "command" for fact in members.values())  # where a few words recur
    texts = [*said, *(span.quote for span in spans)]
    sought = Sought(texts, [*said, *stating], shortest=UNMISTAKABLE if at_work else DISTINCT)
    return Target(sought, list(members), spans, speakers=frozenset(speakers))
