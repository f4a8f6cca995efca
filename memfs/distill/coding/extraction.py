"""From a stretch of coding work to claims. A tool's output shows whether a call worked; its words are never read."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from memfs.distill import chat
from memfs.distill.coding.commands import from_commands
from memfs.distill.coding.documents import from_call, from_plan
from memfs.distill.coding.exchanges import PLAN, Exchange, distinct, exchanges
from memfs.distill.coding.leads import agreed_advice, lead_of
from memfs.distill.coding.lessons import from_findings
from memfs.distill.coding.notes import aside
from memfs.distill.coding.prompts import from_prompt
from memfs.distill.coding.reports import from_replies
from memfs.distill.coding.summaries import from_summary
from memfs.distill.coding.voice import MYSELF, is_about_the_user
from memfs.english.language import is_english
from memfs.records import Claim, Extraction, Span, Window
from memfs.records.facts import PAGE_WEIGHT

NO_PROJECT = "Coding work"


def extract(window: Window) -> Extraction:
    """The claims that begin in the window's fresh events."""
    found = exchanges(window.events)
    calls = [call for exchange in found for call in exchange.calls]
    if not any(event.project for event in window.events) and not any(call.command or call.edited for call in calls):
        return chat.extract(window)  # an ordinary assistant that has tools

    fresh = {event.id: event for event in window.events if event.id in window.fresh}
    skipped = {
        event.id: "not in English"
        for event in fresh.values()
        if event.kind in ("message", "summary") and event.role != "system" and not is_english(event.text)
    }
    personal = _personal(window, found)
    claims = list(personal)
    for claim in distinct(_claims(window, found)):
        first = claim.spans[0]
        taken = any(_overlap(first, other.spans[0]) for other in personal)
        if first.source in fresh and first.source not in skipped and not taken:
            project = fresh[first.source].project
            topic = project or NO_PROJECT
            claims.append(
                replace(
                    claim, project=project, topic=topic, subject=topic if claim.kind == "command" else claim.subject
                )
            )
    return Extraction(tuple(claims), skipped)


def _claims(window: Window, found: Sequence[Exchange]) -> Iterator[Claim]:
    for exchange in found:
        prompt = exchange.prompt
        name = (prompt and prompt.name) or window.owner or "The user"
        said = list(from_prompt(exchange, name))
        replied = list(from_replies(exchange, lead_of(exchange, name)))
        # A request that a note on its outcome quotes needs no bullet of its own.
        quoted = [span for claim in replied if claim.weight >= PAGE_WEIGHT for span in claim.spans]
        for claim in said:
            repeated = not claim.lasting and any(_overlap(claim.spans[0], span) for span in quoted)
            yield aside(claim) if repeated else claim
        yield from replied
        yield from (each for each in from_findings(exchange) if not any(_overlap(each.spans[0], s) for s in quoted))
        yield from agreed_advice(exchange, name)
        for call in exchange.calls:
            yield from from_call(call)
    yield from from_commands(found, window.fresh)
    for event in window.events:
        if event.id not in window.fresh or event.kind not in ("message", "summary"):
            continue
        if PLAN.match(event.text):
            yield from from_plan(event)
        elif event.kind == "summary":
            yield from from_summary(event)


def _personal(window: Window, found: Sequence[Exchange]) -> list[Claim]:
    """What users say of themselves while they work belongs to them, not to the project."""
    asked = {each.prompt.id: each for each in found if each.prompt}
    prompts = tuple(each.prompt for each in found if each.prompt and MYSELF.search(each.prompt.text[:10_000]))
    return [
        claim
        for claim in chat.extract(replace(window, events=prompts)).claims
        if claim.kind in ("profile", "preference") and claim.lasting
        if is_about_the_user(claim.spans[0], asked[claim.spans[0].source])
    ]


def _overlap(a: Span, b: Span) -> bool:
    return a.source == b.source and a.start < b.end and b.start < a.end
