"""The agent's diagnoses: why something went wrong, and what fixed it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from memfs.distill.coding import wording
from memfs.distill.coding.exchanges import Exchange, span
from memfs.distill.coding.leads import COMPLAINS
from memfs.distill.coding.prose import masked, plain
from memfs.distill.coding.statements import Statement, statements_of
from memfs.distill.coding.wording import FAULT, cue, length, substance
from memfs.records import Event, Span

OPENING = 30  # characters into a reply
HINT = re.compile(r"cause|problem|bug|issue|culprit", re.I)
ASKS_WHY = cue(r"why|what's (?:going on|wrong)|investigate")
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
CONSEQUENCE = cue(r"because|(?<=, )(?:so|which|causing)")
FIX_LABEL = re.compile(r"(?:the |summary of the )?(?:fix|solution)\b", re.I)
FIX_OPENER = re.compile(r"^the (?:\w+ )?(?:fix|solution)(?: (?:is|was)(?: simple:| to|:) |: )|^fixed (?=by )", re.I)
# The sentence after a diagnosis often tells the fix, and leans on it for a subject.
THEN_FIXED = re.compile(
    r"(?:Fix:\*{0,2}|Fix\*\*:|\.)\s{1,3}(?:(It now )|I fixed (?:it|this|that) (by )|I (?=[a-z]+ed |set |made ))"
    r"([^\n]{10,200}?\.)(?=\s|$)"
)
RETRACTS = cue(r"i was wrong|misdiagnos\w+|my (?:earlier|previous|initial) \w+ was|(?:actual|real) (?:root )?cause")


@dataclass(frozen=True, slots=True)
class Diagnosis:
    text: str
    spans: tuple[Span, ...]
    weight: float
    has_fix: bool


def diagnoses(exchange: Exchange) -> list[Diagnosis]:
    """At most one a reply, with the one that counts last."""
    found = (
        _diagnosis(reply, exchange) for reply in exchange.replies if HINT.search(reply.text) or reply is exchange.report
    )
    # A stumble over a test, late in the turn, does not overturn the diagnosis of the bug.
    return sorted(filter(None, found), key=lambda diagnosis: not wording.is_chore(diagnosis.text))


def is_retracted(exchange: Exchange) -> bool:
    """Whether the agent found another cause within two turns, before this one led to a fix."""
    later = [exchange.next, exchange.next and exchange.next.next]
    return not exchange.edited and any(RETRACTS.search(reply.text) for each in later if each for reply in each.replies)


def _diagnosis(reply: Event, exchange: Exchange) -> Diagnosis | None:
    final = reply is exchange.report
    said = statements_of(reply.text)
    answers = final and _reports_a_fault(exchange)
    causes = [(text, each) for each in said if (text := _cause(each, final and exchange.changed_product, answers))]
    if not causes:
        return None
    text, cause = max(causes, key=lambda pair: substance(pair[0]))
    weight = 0.48 + substance(text) + 0.05 * final + 0.04 * exchange.changed_product
    weight -= 0.1 * wording.is_chore(text)
    if answers and cause.start < OPENING:
        weight += 0.04
    if OPENER.match(cause.text) and "cause" in cause.text[:25]:
        weight += 0.1  # in so many words
    elif not final and not exchange.changed_product:
        weight -= 0.1  # a stumble on the way, or one in a test
    cited = span(reply, cause.start, cause.end)
    for fix, source in _fixes(reply, cause, acted=bool(exchange.edited)):
        if length(text) + length(fix) <= 60:
            return Diagnosis(f"{text} {fix}", (cited, source), weight + 0.06, has_fix=True)
    return Diagnosis(text, (cited,), weight, has_fix=False)


def _reports_a_fault(exchange: Exchange) -> bool:
    words = masked(exchange.prompt.text[:300]) if exchange.prompt else ""
    return bool(COMPLAINS.search(words) and (exchange.edited or ASKS_WHY.search(words)))


def _cause(statement: Statement, after_a_fix: bool, answers: bool) -> str | None:
    """The statement as a cause, if the agent offers it as one, or opens with it when asked about a fault."""
    grammar, block = masked(statement.text), statement.block
    text = wording.sentence(OPENER.sub("", statement.text))
    if not wording.stands_alone(text) or length(text) < 8:
        return None
    if answers and statement.start < OPENING and CONSEQUENCE.search(grammar):
        return None if wording.tells_a_deed(text) or re.search(r"\bnow\b", grammar, re.I) else text
    labelled = statement.first and (block.label or block.kind == "paragraph") and LABEL.match(statement.signposts)
    offered = labelled or DIAGNOSES.search(grammar) or (after_a_fix and WENT_WRONG.search(grammar))
    return text if offered and FAULT.search(masked(text)) and not wording.tells_a_deed(text) else None


def _fixes(reply: Event, cause: Statement, acted: bool) -> Iterator[tuple[str, Span]]:
    """What the reply says was done about a cause, likeliest first."""
    told = [(fix, each) for each in statements_of(reply.text) if each.start >= cause.end and (fix := _fix(each))]
    for fix, each in sorted(told, key=lambda pair: pair[1].block.kind == "item" and substance(pair[0]) < 0):
        yield f"{'Fix' if acted else 'Proposed fix'}: {wording.lowered(fix)}", span(reply, each.start, each.end)
    then = THEN_FIXED.search(reply.text, cause.end - 1, cause.end + 400)
    if then and (acted or then[1]) and wording.stands_alone(f"{cause.text} {plain(then[3])}"):
        opener = "Fix: it now" if then[1] else "Fixed by" if then[2] else "Fix:"
        yield f"{opener} {plain(then[3])}", span(reply, *then.span(3))


def _fix(statement: Statement) -> str | None:
    if not (FIX_OPENER.match(statement.text) or FIX_LABEL.match(statement.signposts)):
        return None
    text = FIX_OPENER.sub("", statement.text).removeprefix("by ")
    plain = wording.stands_alone(text) and not wording.is_chore(text) and ": " not in masked(text)
    one_of_several = statement.block.kind == "item" and text.partition(" ")[0].endswith("ing")
    return text if plain and not one_of_several and not text.lower().startswith("the fix") else None
