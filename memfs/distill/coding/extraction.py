"""From a stretch of coding work to claims. A tool's output shows whether a call worked; its words are never read."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from memfs.distill import chat
from memfs.distill.coding.causes import from_replies, from_summary
from memfs.distill.coding.commands import from_commands
from memfs.distill.coding.commits import from_commit
from memfs.distill.coding.exchanges import Exchange, exchanges
from memfs.distill.coding.findings import from_report
from memfs.distill.coding.prose import Sentence, is_whole
from memfs.distill.coding.rules import from_prompt
from memfs.distill.coding.voice import typed
from memfs.english.language import is_english
from memfs.english.words import SINGULAR, words_of
from memfs.records import Claim, Extraction, Span, Window
from memfs.records.facts import overlap

NO_PROJECT = "Coding work"


def extract(window: Window) -> Extraction:
    """The claims that begin in the window's fresh events."""
    found = exchanges(window.events)
    actions = [call.action for exchange in found for call in exchange.calls]
    if not any(event.project for event in window.events) and not any(
        each.command or each.activity == "edit" for each in actions
    ):
        return chat.extract(window)  # an ordinary assistant that has tools

    fresh = {event.id: event for event in window.events if event.id in window.fresh}
    skipped = {
        event.id: "not in English"
        for event in fresh.values()
        if event.kind in ("message", "summary") and event.role != "system" and not is_english(event.text)
    }
    own = {each.prompt.id: typed(each) for each in found if each.prompt}
    claims = _personal(window, own)
    taken: defaultdict[str, list[Span]] = defaultdict(list)
    for each in claims:
        taken[each.spans[0].source].append(each.spans[0])
    for each in _claims(window, found, own):
        first = each.spans[0]
        # The same words give one claim, the first.
        repeated = any(overlap(first, other) for other in taken[first.source])
        if first.source in fresh and first.source not in skipped and not repeated:
            project = fresh[first.source].project
            topic = project or NO_PROJECT
            subject = topic if each.kind == "command" else each.subject
            claims.append(replace(each, project=project, topic=topic, subject=subject))
            for cited in each.spans:
                taken[cited.source].append(cited)
    return Extraction(tuple(claims), skipped)


def _claims(window: Window, found: Sequence[Exchange], own: Mapping[str, list[Sentence]]) -> Iterator[Claim]:
    """Those for a page come first."""
    summaries = [event for event in window.events if event.kind == "summary" and event.id in window.fresh]
    for exchange in found:
        if exchange.prompt:
            yield from from_prompt(exchange.prompt, own[exchange.prompt.id])
        yield from from_replies(exchange)
        yield from (claim for call in exchange.calls for claim in from_commit(call))
    yield from from_commands(found, window.fresh)
    yield from (claim for event in summaries for claim in from_summary(event))
    for event in (*summaries, *(each.report for each in found if each.report and each.report.id in window.fresh)):
        yield from from_report(event)


def _personal(window: Window, own: Mapping[str, list[Sentence]]) -> list[Claim]:
    """What users say of themselves while they work belongs to them, not to the project."""
    of_self = {id: [each for each in said if SINGULAR & set(words_of(each.text))] for id, said in own.items()}
    prompts = tuple(event for event in window.events if of_self.get(event.id))
    return [
        claim
        for claim in chat.extract(replace(window, events=prompts)).claims
        if claim.lasting and claim.kind in ("profile", "preference") and is_whole(first := claim.spans[0].quote)
        if SINGULAR & set(words_of(first)) and not re.search(r"\b(?:like|love|hate|prefer) (?:the|\S+$)", first)
        if any(each.start <= claim.spans[0].start < each.end for each in of_self[claim.spans[0].source])
    ]
