"""What the agent said: the change that it reports, the cause that it found, and what it explained."""

import re
from collections.abc import Iterator

from memfs.distill.coding import wording
from memfs.distill.coding.exchanges import Exchange, span
from memfs.distill.coding.leads import Lead
from memfs.distill.coding.notes import AGENT, aside, credited, note
from memfs.distill.coding.prose import blocks, masked
from memfs.distill.coding.statements import Statement, statements
from memfs.distill.coding.wording import content, cue, length, opening, substance
from memfs.records import Claim, Event

FACTS_A_REPLY = 4
HEADLINE = 200  # characters into a report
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
CAUSE_HINT = cue(r"cause|caused|problem|bug|issue|culprit|because")
FIX_LABEL = re.compile(r"(?:the |summary of the )?(?:fix|solution)\b", re.I)
FIX_OPENER = re.compile(r"^the (?:\w+ )?(?:fix|solution)(?: (?:is|was)(?: simple:| to|:) |: )", re.I)
FAULT = cue(
    r"not|\w+n't|never|only|but|instead|without|fail\w*|wrong\w*|incorrect\w*|miss\w+|los[et]\w*|caus\w+|br[eo]a?k\w*|"
    r"stale|undefined|twice|race|ignor\w+|overwr\w+|skip\w*|because|always"
)
CHANGE = cue(
    r"now|no longer|^the fix \w+s|^(?:\w+: )?(?:added|changed|moved|renamed|replaced|removed|switched|created|"
    r"introduced|extracted|"
    r"implemented|updated|made|fixed|refactored|reverted|dropped|upgraded|migrated|set)"
)
LIMIT = cue(
    r"(?:known|accepted|remaining) (?:limitation|issue|gap)s?|^limitations?(?! of)|not yet (?:supported|"
    r"implemented|handled)|"
    r"out of scope|follow-up (?:PR|task|work)|future work|^caveats?(?=:|$)|left (?:open|for later)|^open questions?"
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
INTRODUCES = re.compile(
    r"^(?:Added|Created|Introduced|Extracted|The fix adds)\b.{0,60}X.{0,60} (?:that|which|to|for|so|at) "
)
UNDOES = cue(r"revert|undo|roll ?back|(?:remove|delete) (?:this|that|it) again|should not (?:be|have)|^no(?=[, ])")
RETRACTS = cue(
    r"i was wrong|misdiagnos\w+|my (?:earlier|previous|initial) \w+ was|(?:actual|real) (?:root cause|cause|bug)"
)
ASKS_HOW = cue(r"explain|why|how (?:does|do|is|are)|what (?:is|does|are)|what's|understand|difference")


def from_replies(exchange: Exchange, lead: Lead | None) -> Iterator[Claim]:
    diagnoses: list[Claim] = []
    reported: list[Claim] = []
    for reply in exchange.replies:
        final = reply is exchange.report
        if not final and not CAUSE_HINT.search(reply.text):
            continue
        said = list(statements(blocks(reply.text), reply.text))
        if diagnosis := _diagnosis(said, reply, exchange):
            diagnoses.append(diagnosis)
        if final:
            covered = {cited.start for cited in diagnosis.spans} if diagnosis else set()
            reported += _reported([each for each in said if each.start not in covered], reply, exchange, lead)
    # The last diagnosis beats those before it, and work that the user sends back is no outcome.
    yield from map(aside, diagnoses[:-1])
    yield from map(aside, diagnoses[-1:]) if _retracted(exchange) else diagnoses[-1:]
    yield from map(aside, reported) if _sent_back(exchange) else reported


def _sent_back(exchange: Exchange) -> bool:
    answer = exchange.next.prompt if exchange.next else None
    return bool(answer and UNDOES.search(masked(answer.text[:300])))


def _retracted(exchange: Exchange) -> bool:
    """Whether the agent found another cause within two turns, before this one led to a fix."""
    later = [exchange.next, exchange.next and exchange.next.next]
    return not exchange.edited and any(RETRACTS.search(reply.text) for each in later if each for reply in each.replies)


def cause_of(statement: Statement) -> str | None:
    """The statement as a cause, if it names a fault and the agent offers it as one."""
    grammar = masked(statement.text)
    opens_section = statement.first and (statement.block.label or statement.block.kind == "paragraph")
    if not (CAUSE.search(grammar) or (opens_section and CAUSE_LABEL.match(statement.signposts))):
        return None
    text = wording.sentence(CAUSE_OPENER.sub("", statement.text))
    return text if FAULT.search(masked(text)) and wording.stands_alone(text) and length(text) >= 8 else None


def fix_of(statement: Statement) -> str | None:
    if FIX_OPENER.match(statement.text) or FIX_LABEL.match(statement.signposts):
        text = FIX_OPENER.sub("", statement.text)
        plain = wording.stands_alone(text) and not wording.is_chore(text) and ": " not in masked(text)
        return text if plain and not text.lower().startswith("the fix") else None
    return None


def _diagnosis(said: list[Statement], reply: Event, exchange: Exchange) -> Claim | None:
    causes = [(text, each) for each in said if (text := cause_of(each))]
    if not causes:
        return None
    text, cause = max(causes, key=lambda pair: substance(pair[0]))
    final = reply is exchange.report
    weight = 0.44 + substance(text) + 0.08 * final + 0.04 * exchange.changed_product
    weight -= 0.12 * bool(re.match(r"The (?:\w+ )?(?:bug|issue|problem) ", text))  # which one?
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


def _reported(said: list[Statement], reply: Event, exchange: Exchange, lead: Lead | None) -> Iterator[Claim]:
    prompt = exchange.prompt.text[:1500] if exchange.prompt else ""
    asked = content(f"{prompt} {lead.text if lead else ''}")
    scored = []
    for statement in said:
        kind, weight = _judged(statement, exchange)
        weight += 0.015 * min(len(content(statement.text) & asked), 3)
        weight += 0.04 * (kind == "fact" and bool(ASKS_HOW.search(prompt[:200])))
        # Agents put the outcome first.
        if statement.start < HEADLINE and statement is said[0] and statement.block.kind != "item":
            weight += 0.09 + 0.06 * (exchange.conceded and kind == "fact")
        scored.append((weight, kind, statement))
    scored.sort(key=lambda entry: -entry[0])
    outcome = next((statement for _, kind, statement in scored if kind == "change"), None)
    for rank, (weight, kind, statement) in enumerate(scored[:FACTS_A_REPLY]):
        text, spans = credited(statement.text, "agent"), [span(reply, statement.start, statement.end)]
        if lead and statement is outcome and _answers(statement, lead, statement is said[0]):
            text, weight = f"{lead.text} {text}".lstrip(), weight + lead.bonus
            kind = "decision" if lead.text else kind
            spans += lead.spans
        if weight >= 0.25:
            yield note(text, kind, weight - 0.05 * rank, AGENT, *spans)


def _answers(outcome: Statement, lead: Lead, opens_report: bool) -> bool:
    """A long report often sums up the whole session, so its best line may be about other work."""
    shared = len(content(outcome.text) & content(lead.text))
    return shared >= 3 or outcome.start < HEADLINE or (shared >= 1 and (opens_report or outcome.start < 3 * HEADLINE))


def _judged(statement: Statement, exchange: Exchange) -> tuple[str, float]:
    text, grammar, block = statement.text, masked(statement.text), statement.block
    weight = substance(text) - 0.1 * bool(STORY.match(grammar))
    if LIMIT.search(grammar) or (statement.first and LIMIT.search(statement.signposts)):
        return "open", 0.44 + weight
    weight -= 0.15 * bool(UNSETTLED.search(f"{statement.signposts} {block.heading} {block.label}"))
    if not exchange.edited:
        return "fact", weight + 0.28
    weight += 0.15 * exchange.changed_product + 0.01 * min(len(exchange.edited) - 2, 4)
    if CHANGE.search(grammar):
        behaviour = bool(re.search(r"\b(?:now|no longer)\b", grammar, re.I) or INTRODUCES.match(grammar))
        return "change", weight + 0.2 + 0.05 * behaviour
    defines = block.label.startswith("`") and text.startswith(block.label) and not wording.FILE.fullmatch(block.label)
    return "fact", weight + 0.15 + 0.08 * defines
