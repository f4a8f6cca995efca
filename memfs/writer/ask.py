"""An answer in a model's words. It is given only with citations that hold, and a verified finding becomes a fact."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from memfs.config import MachineSettings
from memfs.facts.acts import fact_id, fact_record
from memfs.facts.grounding import clause_around, content, keeps_stance, locate, supported, unfounded_names
from memfs.pages.templating import render
from memfs.providers.chat import NUMBER, TEXT, Chat, field, list_of, object_of
from memfs.providers.chats import SET_UP, chat_for
from memfs.recall.render import NOTHING
from memfs.recall.results import Hit, Recall
from memfs.records import Claim, Event
from memfs.records.facts import overlap, span_in
from memfs.store import Store
from memfs.store.capture import clean
from memfs.text.tags import tagged
from memfs.text.times import day

MOST_CITATIONS = 8
LONGEST_FINDING = 400
FINDING_WEIGHT = 0.4  # recalled, but shown on no page
LEANING = re.compile(
    r"^(?:Yes|No|He|She|It|They|In|On|At|Because)\b|\b(?:I|[Mm]y|[Ww]e|[Oo]ur|[Yy]our?|yesterday|ago)\b"
)
CITATION = object_of(number=NUMBER, quote=TEXT)
REPLY = object_of(citations=list_of(CITATION), answer=TEXT)

NO_MODEL = f"No chat model is configured, so this is the evidence alone. {SET_UP}"
NO_ANSWER = "The model found no answer in the evidence."
UNSUPPORTED = "The model's answer was not borne out by what it cited, so it is not shown."


@dataclass(frozen=True, slots=True)
class Citation:
    id: str
    quote: str  # as the evidence has it


@dataclass(frozen=True, slots=True, kw_only=True)
class Answer:
    text: str | None = None
    citations: tuple[Citation, ...] = ()
    evidence: str  # what recall found, as the model saw it
    problem: str | None = None  # why there is no text
    saved: str | None = None  # the id of the fact that was written back

    def __str__(self) -> str:
        return self.text or self.evidence


def ask(store: Store, settings: MachineSettings, question: str, recall: Callable[[str], Recall], save: bool) -> Answer:
    """`recall` takes a depth. Where its own choice does not answer the question, raw text gets a turn."""
    chat, found = chat_for(settings), recall("auto")
    if not found.hits or not chat:
        return Answer(evidence=found.text, problem=NOTHING if chat else NO_MODEL)
    answer = _answer(store, chat, question, found)
    raw = found if answer.text else recall("raw")
    if {hit.id for hit in raw.hits} - {hit.id for hit in found.hits}:
        found, answer = raw, _answer(store, chat, question, raw)
    if answer.text and save and not store.vault.read_only:
        return replace(answer, saved=_write_back(store, answer.text, answer.citations, found.hits))
    return answer


def _answer(store: Store, chat: Chat, question: str, found: Recall) -> Answer:
    instructions = render(store.vault, "ask-instructions.txt.j2")
    prompt = render(store.vault, "ask-question.txt.j2", question=clean(question), hits=found.hits, now=store.now())
    reply = chat.reply(instructions, tagged("job", prompt.strip()), REPLY)
    text, offered = field(reply, "answer"), reply.get("citations")
    if not isinstance(offered, list):
        raise chat.unusable()
    if not text or not offered:
        return Answer(evidence=found.text, problem=NO_ANSWER)
    cited = list(filter(None, (_cited(offer, found.hits) for offer in offered[:MOST_CITATIONS])))
    shown = " ".join(f"{hit.speaker} {hit.project} {hit.time and day(hit.time)} {hit.text}" for hit, _ in cited)
    if not cited or unfounded_names(text, f"{question} {shown}"):
        return Answer(evidence=found.text, problem=UNSUPPORTED)
    citations = tuple(dict.fromkeys(Citation(hit.id, quote) for hit, quote in cited))
    return Answer(text=text, citations=citations, evidence=found.text)


def _cited(offer: object, hits: Sequence[Hit]) -> tuple[Hit, str] | None:
    """The quote decides. Models miscount, so the number only chooses between equal quotes."""
    number, quote = offer.get("number") if isinstance(offer, dict) else None, field(offer, "quote")
    for _, hit in sorted(enumerate(hits, 1), key=lambda entry: str(entry[0]) != str(number)):
        if place := locate(quote, hit.text):
            return hit, hit.text[place[0] : place[1]]
    return None


def _write_back(store: Store, text: str, citations: Sequence[Citation], hits: Sequence[Hit]) -> str | None:
    """Only what was found in current messages. A tool's output is never a source, and a fact needs no copy."""
    usable = {hit.id for hit in hits if hit.layer == "event" and hit.status == "current" and not hit.note}
    if any(citation.id not in usable for citation in citations):
        return None
    with store.writing():
        events = store.index.events.many(citation.id for citation in citations)
        claim = _finding(text, citations, events)
        if not claim or _is_covered(store, claim):
            return None
        id = fact_id(claim.spans[0])
        store.append([fact_record(id, claim)])
        fact = store.index.facts.get(id)
    return id if fact and fact.status == "current" and fact.text == claim.text else None


def _finding(text: str, citations: Sequence[Citation], events: dict[str, Event]) -> Claim | None:
    spans, clauses = [], []
    for citation in citations:
        event = events.get(citation.id)
        if not event or event.kind not in ("message", "summary") or not (place := locate(citation.quote, event.text)):
            return None
        spans.append(span_in(event, *place))
        clauses.append(clause_around(event.text, *place))
    said = " ".join(f"{event.speaker} {event.project or ''} {day(event.time)}" for event in events.values())
    quoted = " ".join(clauses)
    stands_alone = len(content(text)) >= 2 and len(text) <= LONGEST_FINDING and not LEANING.search(text)
    if not (stands_alone and supported(text, f"{said} {quoted}") and keeps_stance(text, quoted)):
        return None
    first = events[spans[0].source]
    by_assistant = any(event.role == "assistant" for event in events.values())
    return Claim(
        text=f"{text.rstrip('.')} (the assistant's words)." if by_assistant else text, spans=tuple(spans),
        speaker=first.speaker, project=first.project, weight=FINDING_WEIGHT, origin="model",
        said_at=first.time, session=first.session, position=first.position,
    )  # fmt: skip


def _is_covered(store: Store, claim: Claim) -> bool:
    """Whether a fact on the same words says as much, or has a key: a copy would stay when that fact is replaced."""
    for fact in store.index.facts.citing(span.source for span in claim.spans):
        overlaps = any(overlap(a, b) for a in fact.spans for b in claim.spans)
        if overlaps and (
            fact.key or fact.edited or fact.status != "current" or content(claim.text) <= content(fact.text)
        ):
            return True
    return False
