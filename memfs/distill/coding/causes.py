"""The agent's diagnoses: why something went wrong, and what fixed it."""

import re
from dataclasses import dataclass

from memfs.distill.coding import wording
from memfs.distill.coding.exchanges import Exchange, span
from memfs.distill.coding.prose import masked, plain
from memfs.distill.coding.statements import Statement, statements_of
from memfs.distill.coding.wording import cue, length, substance
from memfs.records import Event, Span

HINT = re.compile(r"cause|problem|bug|issue|culprit", re.I)
LABEL = re.compile(r"(?:the )?(?:\w+ )?(?:root causes?|cause|problem|bug|issue|what was wrong)(?: found| was)?$", re.I)
OPENER = re.compile(
    r"^the (?:\w+ )?(?:root cause|cause|problem|bug|issue|culprit)(?: here)?"
    r"(?: (?:is|was)(?: that|:) |: | (?:occurred|happened|happens) because )",
    re.I,
)
DIAGNOSES = cue(
    r"^the (?:\w+ )?(?:root cause|cause|problem|bug|issue|culprit) (?:is|was|occurred)|caused by|"
    r"(?:fail\w+|br[eo]a?k\w*|crash\w*|happen\w+|hang\w*|slow|flaky|timed? out|wrong|empty|missing) because"
)
WENT_WRONG = re.compile(r"\b(?:was|were)(?:n't| not)? (?:\w+ly |only |never )?\w+ing\b")
FAULT = cue(
    r"not|\w+n't|never|only|but|instead|without|fail\w*|wrong\w*|incorrect\w*|miss\w+|los[et]\w*|caus\w+|br[eo]a?k\w*|"
    r"stale|undefined|twice|race|ignor\w+|overwr\w+|skip\w*|because|always|old"
)
FIX_LABEL = re.compile(r"(?:the |summary of the )?(?:fix|solution)\b", re.I)
FIX_OPENER = re.compile(r"^the (?:\w+ )?(?:fix|solution)(?: (?:is|was)(?: simple:| to|:) |: )|^fixed (?=by )", re.I)
IT_NOW = re.compile(r"(?:Fix:\*{0,2}|Fix\*\*:|\.)\s{1,3}It (now [^\n]{10,200}?\.)(?=\s|$)")
RETRACTS = cue(r"i was wrong|misdiagnos\w+|my (?:earlier|previous|initial) \w+ was|(?:actual|real) (?:root )?cause")


@dataclass(frozen=True, slots=True)
class Diagnosis:
    text: str
    spans: tuple[Span, ...]
    weight: float
    has_fix: bool


def diagnoses(exchange: Exchange) -> list[Diagnosis]:
    """At most one a reply, in order."""
    found = (
        _diagnosis(reply, exchange) for reply in exchange.replies if HINT.search(reply.text) or reply is exchange.report
    )
    return [diagnosis for diagnosis in found if diagnosis]


def is_retracted(exchange: Exchange) -> bool:
    """Whether the agent found another cause within two turns, before this one led to a fix."""
    later = [exchange.next, exchange.next and exchange.next.next]
    return not exchange.edited and any(RETRACTS.search(reply.text) for each in later if each for reply in each.replies)


def _diagnosis(reply: Event, exchange: Exchange) -> Diagnosis | None:
    final = reply is exchange.report
    said = statements_of(reply.text)
    causes = [(text, each) for each in said if (text := _cause(each, final and exchange.changed_product))]
    if not causes:
        return None
    text, cause = max(causes, key=lambda pair: substance(pair[0]))
    weight = 0.44 + substance(text) + 0.06 * final + 0.04 * exchange.changed_product
    weight -= 0.12 * bool(re.match(r"The (?:\w+ )?(?:bug|issue|problem) ", text))  # which one?
    weight -= 0.08 * wording.is_chore(text)
    if not final and not exchange.changed_product:
        weight -= 0.15  # a stumble on the way, or one in a test
    cited = span(reply, cause.start, cause.end)
    fixes = [(fix, each) for each in said if each.start >= cause.end and (fix := _fix(each))]
    for fix, each in sorted(fixes, key=lambda pair: pair[1].block.kind == "item" and substance(pair[0]) < 0):
        if length(text) + length(fix) <= 60:
            text += f" {'Fix' if exchange.edited else 'Proposed fix'}: {wording.lowered(fix)}"
            return Diagnosis(text, (cited, span(reply, each.start, each.end)), weight + 0.06, has_fix=True)
    if exchange.edited and (it := IT_NOW.search(reply.text, cause.end, cause.end + 400)):
        fix = plain(it[1])
        if wording.stands_alone(f"X {fix}"):
            return Diagnosis(f"{text} Fix: it {fix}", (cited, span(reply, *it.span(1))), weight + 0.06, has_fix=True)
    return Diagnosis(text, (cited,), weight, has_fix=False)


def _cause(statement: Statement, after_a_fix: bool) -> str | None:
    """The statement as a cause, if it names a fault and the agent offers it as one."""
    grammar, block = masked(statement.text), statement.block
    labelled = statement.first and (block.label or block.kind == "paragraph") and LABEL.match(statement.signposts)
    if not (labelled or DIAGNOSES.search(grammar) or (after_a_fix and WENT_WRONG.search(grammar))):
        return None
    text = wording.sentence(OPENER.sub("", statement.text))
    return text if FAULT.search(masked(text)) and wording.stands_alone(text) and length(text) >= 8 else None


def _fix(statement: Statement) -> str | None:
    if not (FIX_OPENER.match(statement.text) or FIX_LABEL.match(statement.signposts)):
        return None
    text = FIX_OPENER.sub("", statement.text).removeprefix("by ")
    plain = wording.stands_alone(text) and not wording.is_chore(text) and ": " not in masked(text)
    return text if plain and not text.lower().startswith("the fix") else None
