"""The agent's own summaries, written when its context fills up: terms, and problems with their fixes."""

import re
from collections.abc import Iterator

from memfs.distill.coding import wording
from memfs.distill.coding.exchanges import span
from memfs.distill.coding.notes import AGENT, credited, note
from memfs.distill.coding.prose import Block, blocks, masked
from memfs.distill.coding.reports import LIMIT
from memfs.distill.coding.statements import SIGNPOST, statements
from memfs.distill.coding.wording import cue, length, substance
from memfs.records import Claim, Event

SOURCE = "agent's summary"
CONCEPTS = cue(r"concepts?|terms|glossary|architecture|context")
DECISIONS = cue(r"decisions?|constraints?|conventions?|preferences?")
PROBLEMS = cue(r"errors?|problems?|bugs?|fixes")
PENDING = cue(r"pending|remaining|next steps?|open")
TOLD = re.compile(
    r"(?:the )?user (?:\w+ly |later |also )?((?:clarified|corrected|decided|chose|prefers|rejected|specified|"
    r"emphasi[sz]ed|stated|wants|pointed out|preference|decision)\b.+)",
    re.I,
)
FIXED = re.compile(r"(?:[.;,] | [-–—] |^)(?:(?:fixed|solved|resolved) by|fix:|solution:) ", re.I)
TERSE = re.compile(r"((?:[\w`-]+ ){0,2}[\w`-]+) [a-z]+ed (?:in|on|at|from|by|under|via) ")
NAMED = re.compile(r"[\w -]{3,40} \(`")  # Staging tables (`stg_*`) hold…
DASHED = re.compile(r"([^:]{3,60}?)(?: [-–—]|:) (.+)")
NUMBERED = re.compile(r"^(?:P\d )?(?:bug|issue|error|problem)(?: #?\d+)? ?[:–—-] ", re.I)
# Stumbles of the agent's own, over when the session was.
STUMBLE = cue(
    r"undefined|undeclared|redeclared|syntax|constant|build|lint\w*|expect\w*|type (?:mismatch|error)s?|edit|i|my|"
    r"user [a-z]+ed|user said|no errors|none|in progress|still|currently"
)
# A summary also lists the trouble of the day among its concepts.
EPISODE = cue(r"bugs?|gap|issues?|problems?|race condition|circular dependency")


def from_summary(event: Event) -> Iterator[Claim]:
    found = blocks(event.text, max(event.text.find("\nSummary:"), 0))
    for block in found:
        parent = block.parent
        if block.kind != "item" or not parent or (parent.kind == "item" and parent.indent):
            continue
        part = parent.label or parent.text
        if length(part) > 6:
            continue
        if told := TOLD.match(_line(block, labelled=True)):
            yield from _told(told[1], block, event)
        elif PROBLEMS.search(part):
            yield from _problem(block, event)
        elif CONCEPTS.search(part):
            yield from _concept(block, event)
        elif DECISIONS.search(part):
            yield from _stated(block, event, "decision", 0.48)
        elif PENDING.search(part) and wording.stands_alone(block.text) and not wording.is_chore(block.text):
            # Nearly all of these are done minutes later, so they are for recall only.
            text = credited(f"Still to do at the time: {wording.lowered(block.text)}", SOURCE)
            yield note(text, "open", 0.1, AGENT, span(event, block.start, block.end))


def _told(words: str, block: Block, event: Event) -> Iterator[Claim]:
    """The agent's record of what the user settled, which is often clearer than the turn that it sums up."""
    text = wording.sentence(f"{'User' if re.match('preference|decision', words, re.I) else 'The user'} {words}")
    if 8 <= length(text) <= 45 and wording.stands_alone(text) and not block.text.endswith(":"):
        yield note(
            credited(text, SOURCE), "decision", 0.5 + substance(text), AGENT, span(event, block.start, block.end)
        )


def _concept(block: Block, event: Event) -> Iterator[Claim]:
    term, meaning = block.label, block.text
    if not term and (dashed := DASHED.fullmatch(meaning)):
        term, meaning = dashed[1], dashed[2]
    if not term:
        if length(meaning) >= 5 and wording.names(meaning) and wording.stands_alone(meaning):
            weight = 0.52 + substance(meaning) if _is_a_sentence(meaning) else 0.15
            kind = "term" if NAMED.match(meaning) else "fact"
            yield note(credited(_with_verb(meaning), SOURCE), kind, weight, AGENT, span(event, block.start, block.end))
    elif length(term) <= 5 and 4 <= length(meaning) <= 35 and wording.stands_alone(f"{term}: {meaning}"):
        text = f"{term}: {wording.lowered(meaning)}"
        # A term that the rest of the summary keeps using is part of the project's language.
        uses = event.text.lower().count(term.strip("`()").lower().removesuffix("s"))
        weight = (
            0.53
            + 0.04 * bool(wording.names(meaning))
            + substance(text) / 2
            - 0.1 * wording.is_chore(text)
            + 0.015 * min(uses - 1, 4)
            + 0.04 * (not term.startswith("`"))
        )
        kind = "cause" if EPISODE.search(term) else "term"
        yield note(credited(text, SOURCE), kind, weight, AGENT, span(event, block.start, block.end))


def _with_verb(concept: str) -> str:
    """Summaries leave out the "is" of `Uploads stored in…`."""
    terse = TERSE.match(concept)
    if not terse or wording.has_verb(f"{terse[1]} of"):
        return concept
    return f"{terse[1]} {'are' if re.search('[^s]s$', terse[1]) else 'is'}{concept[terse.end(1) :]}"


def _is_a_sentence(concept: str) -> bool:
    """`Uploads are stored in…` and `Uploads stored in…` say something; `Upload queue for images` only names it."""
    head = re.split(r" (?:for|with|to|via|as|between|vs) ", concept)[0]
    return wording.has_verb(re.sub(r"\w+-\w+", "X", head) + " of")


def _stated(block: Block, event: Event, kind: str, base: float) -> Iterator[Claim]:
    for statement in statements([block], event.text):
        limit = LIMIT.search(statement.text) or LIMIT.search(block.label)
        weight = substance(statement.text) + (0.48 if limit else base)
        cited = span(event, statement.start, statement.end)
        yield note(credited(statement.text, SOURCE), "open" if limit else kind, weight, AGENT, cited)


def _problem(block: Block, event: Event) -> Iterator[Claim]:
    """`**Symptom**: cause`, with the fix after it or in an item below."""
    lines = [block, *(child for child in block.children if child.kind == "item" and child.label != "Example")]
    title = "" if SIGNPOST.fullmatch(block.label) else NUMBERED.sub("", block.label)
    parts = [_line(line, line is not block) for line in lines if line.text]
    body = " ".join(wording.sentence(part) for part in parts)
    text = FIXED.sub(lambda match: f". {'Fixed by' if 'by' in match[0] else 'Fix:'} ", body).removeprefix(". ")
    if not FIXED.search(body):
        yield from _stated(block, event, "fact", 0.3)
        return
    if text.startswith("Fix"):
        text = f"{title}. {text}" if title else ""
    elif title:
        text = f"{title}: {wording.lowered(text)}"
    text = NUMBERED.sub("", text)
    if not (10 <= length(text) <= 65 and wording.stands_alone(text)) or any(line.text.endswith(":") for line in lines):
        return
    # A fault that a test brought out is a fault all the same, unless it was the test that changed.
    fault = re.sub(r"\b[Tt]ests? (?=fail)", "", text)
    weight = 0.53 + substance(fault) - 0.2 * bool(STUMBLE.search(masked(text)))
    yield note(
        credited(wording.sentence(text), SOURCE), "cause", weight, AGENT, span(event, block.start, lines[-1].end)
    )


def _line(block: Block, labelled: bool) -> str:
    return f"{block.label}: {wording.lowered(block.text)}" if labelled and block.label else block.text
