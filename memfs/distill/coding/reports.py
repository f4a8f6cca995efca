"""What the agent said: the change that it reports, the cause that it found, and what it explained."""

import re
from collections.abc import Iterator
from dataclasses import replace

from memfs.distill.coding import wording
from memfs.distill.coding.exchanges import Exchange, span
from memfs.distill.coding.notes import AGENT, ASIDE, credited, note
from memfs.distill.coding.prose import blocks, masked
from memfs.distill.coding.statements import Statement, statements
from memfs.distill.coding.wording import content, cue, length, opening, substance
from memfs.records import Claim, Event

FACTS_A_REPLY = 4
CAUSE_LABEL = re.compile(
    r"(?:the )?(?:\w+ )?(?:root causes?|cause|problem|bug|issue|what was wrong)(?: found| was)?$", re.I
)
CAUSE_OPENER = re.compile(
    r"^the (?:\w+ )?(?:root cause|cause|problem|bug|issue|culprit)(?: here)?(?: (?:is|was)(?: that|:) |: )", re.I
)
CAUSE = cue(
    r"^the (?:\w+ )?(?:root cause|cause|problem|bug|issue|culprit) (?:is|was)|caused by|"
    r"(?:fail\w+|br[eo]a?k\w*|crash\w*|happen\w+|hang\w*) because"
)
FIX_LABEL = re.compile(r"(?:the |summary of the )?(?:fix|solution)\b", re.I)
FIX_OPENER = re.compile(r"^the (?:\w+ )?(?:fix|solution)(?: (?:is|was)(?: simple:| to|:) |: )", re.I)
FAULT = cue(
    r"not|\w+n't|never|only|but|instead|without|fail\w*|wrong\w*|incorrect\w*|miss\w+|los[et]\w*|caus\w+|br[eo]a?k\w*|"
    r"stale|undefined|twice|race|ignor\w+|overwr\w+|skip\w*|because|always"
)
CHANGE = cue(
    r"now|no longer|^(?:\w+: )?(?:added|changed|moved|renamed|replaced|removed|switched|created|introduced|extracted|"
    r"implemented|updated|made|fixed|refactored|reverted|dropped|upgraded|migrated|set)"
)
LIMIT = cue(
    r"(?:known|accepted|remaining) (?:limitation|issue|gap)s?|^limitations?|not yet (?:supported|implemented|handled)|"
    r"out of scope|follow-up (?:PR|task|work)|future work|^caveats?|left (?:open|for later)|^open questions?"
)
# Under these the agent weighs possibilities, tells a story or describes what it has just replaced.
UNSETTLED = cue(
    r"options?|alternatives?|approach(?:es)?|propos\w+|suggest\w+|recommend\w+|pros|cons|examples?|scenarios?|"
    r"before|old|previous\w*|would|could|if|next steps?|minor|nits?|strengths?|benefits|tests?|testing|coverage|"
    r"verif\w+|plan|questions?|concerns?|issues found|findings|review|good|\d"
)
STORY = opening(
    r"(?:the )?(?:user|agent|developer|you) [a-z]+s|previously|before|currently|right now|looking at|based on"
)
ASKS_HOW = cue(r"explain|why|how (?:does|do|is|are)|what (?:is|does|are)|what's|understand|difference")


def from_replies(exchange: Exchange) -> Iterator[Claim]:
    asked = exchange.prompt.text[:1500] if exchange.prompt else ""
    diagnoses: list[Claim] = []
    for reply in exchange.replies:
        final = reply is exchange.report
        if not final and len(reply.text) < 80:
            continue
        said = list(statements(blocks(reply.text), reply.text))
        if diagnosis := _diagnosis(said, reply, exchange):
            diagnoses.append(diagnosis)
        if final:
            covered = diagnosis.spans if diagnosis and diagnosis.weight >= 0.5 else ()
            rest = [each for each in said if all(each.start != cited.start for cited in covered)]
            yield from _reported(rest, reply, exchange, content(asked), bool(ASKS_HOW.search(asked[:200])))
    # The last diagnosis beats those before it.
    yield from (replace(claim, weight=min(claim.weight, ASIDE)) for claim in diagnoses[:-1])
    yield from diagnoses[-1:]


def cause_of(statement: Statement) -> str | None:
    """The statement as a cause, if it names a fault and the agent offers it as one."""
    grammar = masked(statement.text)
    opens_section = statement.first and (statement.block.label or statement.block.kind == "paragraph")
    if not (CAUSE.search(grammar) or (opens_section and CAUSE_LABEL.match(statement.signposts))):
        return None
    text = wording.sentence(CAUSE_OPENER.sub("", statement.text))
    return text if FAULT.search(masked(text)) and wording.stands_alone(text) else None


def fix_of(statement: Statement) -> str | None:
    if FIX_OPENER.match(statement.text) or FIX_LABEL.match(statement.signposts):
        text = FIX_OPENER.sub("", statement.text)
        return text if wording.stands_alone(text) and not text.lower().startswith("the fix") else None
    return None


def _diagnosis(said: list[Statement], reply: Event, exchange: Exchange) -> Claim | None:
    causes = [(text, each) for each in said if (text := cause_of(each))]
    if not causes:
        return None
    text, cause = max(causes, key=lambda pair: substance(pair[0]))
    final = reply is exchange.report
    weight = 0.44 + substance(text) + 0.08 * final + 0.04 * exchange.changed_product
    if not final and not exchange.changed_product:
        weight -= 0.15  # a stumble on the way, or one in a test
    spans = [span(reply, cause.start, cause.end)]
    fixes = [(fix, each) for each in said if each.start > cause.start and (fix := fix_of(each))]
    if fixes and length(text) + length(fixes[0][0]) <= 65:
        fix, where = fixes[0]
        text += f" {'Fix' if exchange.edited else 'Proposed fix'}: {wording.lowered(fix)}"
        spans.append(span(reply, where.start, where.end))
        weight += 0.06
    return note(credited(text, "agent"), "cause", weight, AGENT, *spans)


def _reported(said: list[Statement], reply: Event, exchange: Exchange, asked: set[str], why: bool) -> Iterator[Claim]:
    scored = []
    for place, statement in enumerate(said):
        kind, weight = _judged(statement, exchange, why)
        weight += 0.02 * min(len(content(statement.text) & asked), 3) + 0.03 * (place == 0)
        scored.append((weight, kind, statement))
    scored.sort(key=lambda entry: -entry[0])
    for rank, (weight, kind, statement) in enumerate(scored[:FACTS_A_REPLY]):
        if weight >= 0.25:
            cited = span(reply, statement.start, statement.end)
            yield note(credited(statement.text, "agent"), kind, weight - 0.05 * rank, AGENT, cited)


def _judged(statement: Statement, exchange: Exchange, why: bool) -> tuple[str, float]:
    text, grammar = statement.text, masked(statement.text)
    weight = substance(text) - 0.1 * bool(STORY.match(grammar))
    if LIMIT.search(grammar) or (statement.first and LIMIT.search(statement.signposts)):
        return "open", 0.46 + weight
    weight -= 0.15 * bool(UNSETTLED.search(f"{statement.signposts} {statement.block.heading} {statement.block.label}"))
    if exchange.edited and CHANGE.search(grammar):
        behaviour = bool(re.search(r"\b(?:now|no longer)\b", grammar, re.I))
        return "change", weight + (0.40 if exchange.changed_product else 0.25) + 0.04 * behaviour
    return "fact", weight + 0.28 + 0.04 * why + 0.04 * exchange.changed_product
