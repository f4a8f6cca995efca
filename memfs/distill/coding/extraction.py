"""From a stretch of coding work to claims. A tool's output shows whether a call worked; its words are never read."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from memfs.distill import chat
from memfs.distill.chat.language import is_english
from memfs.distill.coding.commands import from_commands
from memfs.distill.coding.documents import PLAN, from_call, from_plan
from memfs.distill.coding.exchanges import Exchange, distinct, exchanges
from memfs.distill.coding.prompts import from_prompt, own_words
from memfs.distill.coding.reports import from_replies
from memfs.distill.coding.summaries import from_summary
from memfs.records import Claim, Extraction, Window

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
        if first.source in fresh and first.source not in skipped and not any(_overlap(claim, p) for p in personal):
            project = fresh[first.source].project
            topic = project or NO_PROJECT
            claims.append(replace(claim, project=project, topic=topic, subject=topic if claim.attribute else None))
    return Extraction(tuple(claims), skipped)


def _claims(window: Window, found: Sequence[Exchange]) -> Iterator[Claim]:
    before = ""
    for exchange in found:
        prompt = exchange.prompt
        if prompt and PLAN.match(prompt.text):
            yield from from_plan(prompt)
        elif prompt:
            yield from from_prompt(exchange, prompt.name or window.owner or "The user", before)
        yield from from_replies(exchange)
        for call in exchange.calls:
            yield from from_call(call)
        before = exchange.report.text if exchange.report else before
    yield from from_commands(found, window.fresh)
    for event in window.events:
        if event.kind == "summary" and event.id in window.fresh:
            yield from from_summary(event)


def _personal(window: Window, found: Sequence[Exchange]) -> list[Claim]:
    """What users say of themselves while they work belongs to them, not to the project."""
    prompts = {each.prompt.id: each.prompt for each in found if each.prompt and not PLAN.match(each.prompt.text)}
    said = chat.extract(replace(window, events=tuple(prompts.values()))).claims
    return [
        claim
        for claim in said
        if claim.kind in ("profile", "preference")
        and claim.lasting
        and any(
            piece.start <= claim.spans[0].start < piece.end
            for paragraph in own_words(prompts[claim.spans[0].source])
            for piece in paragraph
        )
    ]


def _overlap(one: Claim, other: Claim) -> bool:
    a, b = one.spans[0], other.spans[0]
    return a.source == b.source and a.start < b.end and b.start < a.end
