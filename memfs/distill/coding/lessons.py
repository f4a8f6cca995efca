"""What the agent found out on the way: constraints, their reasons, and the project's rules that it cites."""

from collections.abc import Iterator

from memfs.distill.coding import wording
from memfs.distill.coding.exchanges import Exchange, span
from memfs.distill.coding.notes import AGENT, credited, note
from memfs.distill.coding.prose import masked
from memfs.distill.coding.statements import Statement, statements_of
from memfs.distill.coding.wording import cue, substance
from memfs.records import Claim

CITES_A_RULE = cue(
    r"(?:per|according to|following|follows|as required by) (?:the |our )?"
    r"(?:(?:CLAUDE|AGENTS|GEMINI|CONTRIBUTING)\.md|(?:project|repo|codebase|team)(?:'s)? (?:convention|style|rule)s?)"
)
# Reasoning about one example, or about how the job is going.
OF_THE_CASE = cue(r"\d+|this|these|those|fail(?:s|ed|ing)|expected|being|actually|fix|update|needs? to|later|correct")


def from_findings(exchange: Exchange) -> Iterator[Claim]:
    """From any reply of the turn, since the closing report seldom repeats what was learnt before it."""
    for reply in exchange.replies:
        for statement in statements_of(reply.text):
            if judged := _judged(statement, exchange):
                cited = span(reply, statement.start, statement.end)
                yield note(credited(statement.text, "agent"), *judged, AGENT, cited)


def filed(text: str, exchange: Exchange) -> str:
    """A shortcoming that the agent then set about was a problem, and is no longer how the project works."""
    mended = exchange.edited or (exchange.next and exchange.next.edited)
    return "cause" if mended and wording.LACKS.search(masked(text)) else "fact"


def _judged(statement: Statement, exchange: Exchange) -> tuple[str, float] | None:
    text, grammar = statement.text, masked(statement.text)
    if CITES_A_RULE.search(text) and wording.RULE.search(grammar):
        return "instruction", 0.6 + max(substance(text), 0)
    if not (wording.REASON.search(grammar) and wording.names(text)) or statement.unsettled:
        return None
    if wording.OF_THE_MOMENT.search(grammar) or OF_THE_CASE.search(grammar) or wording.tells_a_deed(text):
        return None
    if wording.STORY.match(grammar) or wording.is_imperative(text):
        return None
    return filed(text, exchange), 0.36 + substance(text) + 0.04 * bool(
        wording.CONSTRAINT.search(grammar) or wording.LACKS.search(grammar)
    )
