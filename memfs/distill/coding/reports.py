"""What came of a turn: one note with the request or the cause and the change made, and what else the agent said."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from memfs.distill.coding import wording
from memfs.distill.coding.causes import Diagnosis, diagnoses, is_retracted
from memfs.distill.coding.exchanges import Exchange, span
from memfs.distill.coding.leads import Lead
from memfs.distill.coding.lessons import filed
from memfs.distill.coding.notes import AGENT, aside, credited, note
from memfs.distill.coding.prose import masked
from memfs.distill.coding.statements import Statement, statements_of
from memfs.distill.coding.wording import content, cue, length, names, substance
from memfs.records import Claim, Event, Span

FACTS_A_REPLY = 4
HEADLINE = 200  # characters into a report
LONGEST_NOTE = 75  # words
CHANGE = cue(r"now|no longer|(?:has|have) been (?:\w+ly )?[a-z]+ed|^the fix \w+s")
DEFINES = re.compile(r"(?:The |An? )?X+(?: [a-z]+)?:? (?:only |always |never )?(?:is|(?!was|has)[a-z]+s) ")
TERM = re.compile(r"An? [\w-]+(?: [\w-]+)? is (?:an?|the|one) ")
LIMIT = cue(
    r"(?:known|accepted|remaining) (?:limitation|issue|gap)s?|^(?:limitation|caveat|open question)s?(?=:|$)|"
    r"not yet (?:supported|implemented|handled)|out of scope|follow-up (?:PR|task|work)|future work|"
    r"left (?:open|for later|for a follow-up)"
)
ASKS_HOW = cue(r"explain|why|how (?:does|do|is|are)|what (?:is|does|are)|what's|understand|difference")
UNDOES = cue(r"revert|undo|roll ?back|(?:remove|delete) (?:this|that|it) again")
REFUSES = cue(r"no(?=,| (?:it|that|this|i|we)\b)")


@dataclass(frozen=True, slots=True)
class _Point:
    statement: Statement
    kind: str
    weight: float


def from_replies(exchange: Exchange, lead: Lead | None) -> Iterator[Claim]:
    found = diagnoses(exchange)
    # The last diagnosis beats those before it.
    cause = _with_symptom(found.pop(), lead) if found and not is_retracted(exchange) else None
    yield from (aside(_cause_note(each)) for each in found)
    notes = list(_reported(exchange, exchange.report, cause, lead)) if exchange.report else []
    if cause and not any(cause.spans[0] in claim.spans for claim in notes):
        notes.append(_cause_note(cause))
    if lead and lead.alone and not any(lead.spans[0] in claim.spans for claim in notes):
        notes.append(note(lead.text, "decision", 0.55 + substance(lead.text.partition("“")[2]), "user", *lead.spans))
    yield from map(aside, notes) if _sent_back(exchange) else notes


def _reported(exchange: Exchange, report: Event, cause: Diagnosis | None, lead: Lead | None) -> Iterator[Claim]:
    points = _outside(_points(exchange, lead), report, cause.spans if cause else ())
    main = None if cause and cause.has_fix else _main_point(exchange, points, lead)
    main = main or _answer_to(lead, points)
    if main:
        outcome = _outcome(exchange, report, main, points, cause, lead)
        points = _outside(points, report, outcome.spans)
        yield outcome
    for rank, point in enumerate(points[:FACTS_A_REPLY], start=bool(main) + bool(cause)):
        if point.weight >= 0.18:
            cited = span(report, point.statement.start, point.statement.end)
            kind = filed(point.statement.text, exchange) if point.kind == "fact" else point.kind
            yield note(credited(point.statement.text, "agent"), kind, point.weight - 0.03 * rank, AGENT, cited)


def _outside(points: list[_Point], report: Event, spans: Sequence[Span]) -> list[_Point]:
    taken = [cited for cited in spans if cited.source == report.id]
    return [p for p in points if not any(s.start < p.statement.end and p.statement.start < s.end for s in taken)]


def _main_point(exchange: Exchange, points: list[_Point], lead: Lead | None) -> _Point | None:
    """The best change; failing that, what the report opens with, if it follows real work or confirms the user."""
    changes = [point for point in points if point.kind == "change"]
    if changes:
        asked = (each for each in changes if lead and _answers(each.statement, lead))
        return next((each for each in asked if each.weight >= changes[0].weight - 0.1), changes[0])
    if not points or points[0].kind != "fact" or points[0].statement.start >= 3 * HEADLINE:
        return None
    confirms = exchange.conceded and lead and "?" not in lead.text and not wording.HEDGE.search(lead.text)
    confirms = confirms and lead and len(content(points[0].statement.text) & content(lead.text)) >= 2
    return (
        replace(points[0], weight=points[0].weight + (0.1 if confirms else 0.06))
        if exchange.changed_product or confirms
        else None
    )


def _answer_to(lead: Lead | None, points: list[_Point]) -> _Point | None:
    """Where the user lays something down, the statement that takes it up, even if no file changed."""
    if not lead or lead.bonus < 0.12:
        return None
    firm = (each for each in points if _is_solid(each) and not each.statement.text.startswith("If "))
    return next((each for each in firm if len(content(each.statement.text) & content(lead.text)) >= 2), None)


def _is_solid(point: _Point) -> bool:
    text = point.statement.text
    return point.weight >= 0.25 and not wording.is_chore(text) and not wording.is_imperative(text)


def _share_a_subject(one: str, other: str) -> bool:
    return bool(content(one) & content(other) or names(one) & names(other))


def _with_symptom(cause: Diagnosis, lead: Lead | None) -> Diagnosis:
    if not lead or not lead.complains or length(lead.text) + length(cause.text) > LONGEST_NOTE:
        return cause
    return replace(cause, text=f"{lead.text} {cause.text}", spans=cause.spans + lead.spans, weight=cause.weight + 0.03)


def _cause_note(cause: Diagnosis) -> Claim:
    return note(credited(cause.text, "agent"), "cause", cause.weight, AGENT, *cause.spans)


def _sent_back(exchange: Exchange) -> bool:
    answer = exchange.next.prompt if exchange.next else None
    words = masked(answer.text[:300]) if answer else ""
    # After a question from the agent, "no" only answers it.
    asked = bool(exchange.report and exchange.report.text.rstrip().endswith("?"))
    return bool(UNDOES.search(words) or (REFUSES.match(words) and not asked))


def _outcome(
    exchange: Exchange,
    report: Event,
    best: _Point,
    points: list[_Point],
    cause: Diagnosis | None,
    lead: Lead | None,
) -> Claim:
    opener, kind, weight, support = "", best.kind, best.weight, []
    cause = cause if cause and cause.weight >= 0.48 else _cause_just_found(exchange, best.statement)
    if (
        cause
        and exchange.edited
        and length(cause.text) + length(best.statement.text) <= LONGEST_NOTE
        and best.weight >= 0.35
        and best.kind == "change"
        and _share_a_subject(cause.text, best.statement.text)
    ):
        opener, kind, weight, support = cause.text, "cause", max(weight, cause.weight) + 0.05, list(cause.spans)
    elif lead and _answers(best.statement, lead):
        # What the user wanted, and why, is worth keeping even if the outcome is plain.
        weight = max(weight, 0.46 if lead.text else 0) + lead.bonus if _is_solid(best) else weight
        opener, support = "" if _says_it_all(best.statement, lead) else lead.text, list(lead.spans)
        kind = lead.kind if lead.text and (exchange.edited or lead.bonus >= 0.12) else kind
    told = [best.statement]
    room = LONGEST_NOTE - length(opener) - length(best.statement.text)
    # After a cause, a second statement is too often about another bug.
    details = [point for point in points if kind != "cause" and not point.statement.unsettled]
    if detail := next((point for point in details if _adds_to(point, best, opener, room)), None):
        told = sorted([*told, detail.statement], key=lambda statement: statement.start)
        weight += 0.02
    text = credited(" ".join([opener, *(statement.text for statement in told)]).lstrip(), "agent")
    if not opener and len(content(masked(text).replace("X", " "))) < 5 and not wording.explains(text):
        weight -= 0.08 * (not wording.names_the_surface(text))  # "Added `a` to `B`" says what the code already does
    weight -= 0.12 * (bool(exchange.edited) and exchange.changed_only_documents)
    return note(text, kind, weight, AGENT, *(span(report, each.start, each.end) for each in told), *support)


def _cause_just_found(exchange: Exchange, change: Statement) -> Diagnosis | None:
    """A bug is often explained in one turn, and fixed in the next after a "yes"."""
    before, prompt = exchange.previous, exchange.prompt
    if not before or before.edited or not prompt or length(prompt.text[:200]) > 15:
        return None
    found = [each for each in diagnoses(before)[-1:] if not each.has_fix and each.weight >= 0.48]
    return found[0] if found and len(content(found[0].text) & content(change.text)) >= 2 else None


def _answers(outcome: Statement, lead: Lead) -> bool:
    """A long report often sums up the whole session, so its best line may be about other work."""
    shared = len(content(outcome.text) & content(lead.text))
    return not lead.text or shared >= 2 or (shared >= 1 and outcome.start < HEADLINE) or outcome.start < 20


def _says_it_all(outcome: Statement, lead: Lead) -> bool:
    """Whether quoting the request would only repeat its outcome."""
    asked = content(lead.text.partition("“")[2]) | names(lead.text)
    unsaid = asked - content(outcome.text) - names(outcome.text)
    return (
        lead.plain_wish and len(unsaid) <= 1 and length(outcome.text) >= 8 and not wording.leaves_unnamed(outcome.text)
    )


def _adds_to(point: _Point, best: _Point, opener: str, room: int) -> bool:
    """Whether a second statement is about the same change, and names or explains something that the first does not."""
    text, said = point.statement.text, f"{opener} {best.statement.text}"
    if (
        point.statement is best.statement
        or point.weight < 0.42
        or length(text) > min(room, 30)
        or wording.is_chore(text)
    ):
        return False
    words = content(text)
    apart = point.statement.end <= best.statement.start or best.statement.end <= point.statement.start
    new = wording.explains(text) or (wording.names_the_surface(text) and bool(names(text) - names(said)))
    new = new or not names(said)
    return apart and new and 1 <= len(words & content(said)) <= len(words) * 0.6


def _points(exchange: Exchange, lead: Lead | None) -> list[_Point]:
    """The statements of the closing report, best first."""
    prompt = exchange.prompt.text[:1500] if exchange.prompt else ""
    asked = content(f"{prompt} {lead.text if lead else ''}")
    points = []
    for place, statement in enumerate(statements_of(exchange.report.text) if exchange.report else ()):
        kind, weight = _judged(statement, exchange)
        weight += 0.015 * min(len(content(statement.text) & asked), 3)
        weight += 0.04 * (kind == "fact" and bool(ASKS_HOW.search(prompt[:200])))
        # Agents put the outcome first.
        if place == 0 and statement.start < HEADLINE and statement.block.kind != "item":
            weight += 0.08 + 0.03 * (kind == "change") + 0.06 * (exchange.conceded and kind == "fact")
        points.append(_Point(statement, kind, weight))
    return sorted(points, key=lambda point: -point.weight)


def _judged(statement: Statement, exchange: Exchange) -> tuple[str, float]:
    text, grammar = statement.text, masked(statement.text)
    weight = -0.12 * bool(wording.SOURCE_FILE.fullmatch(text.partition(" ")[0].strip("`:")))
    weight += substance(text) - 0.12 * bool(wording.STORY.match(grammar) or wording.is_imperative(text))
    if LIMIT.search(grammar) or (statement.first and LIMIT.search(statement.signposts)):
        return "open", 0.44 + weight
    weight -= 0.15 * statement.unsettled
    if statement.block.kind == "item" and not wording.explains(text):
        weight -= 0.03  # a line in a list of edits
    if TERM.match(grammar) and not exchange.edited:
        return "term", weight + 0.5
    if exchange.edited:
        weight += 0.1 + 0.05 * exchange.changed_product
        if CHANGE.search(grammar) or wording.tells_a_deed(text):
            # What the software does now outlasts the list of edits that made it so.
            return "change", weight + 0.25 + 0.05 * bool(CHANGE.search(grammar))
    # An answer often describes the state of the moment; one that opens with a name describes the thing.
    weight += 0.08 * bool(DEFINES.match(grammar)) - 0.12 * bool(wording.OF_THE_MOMENT.search(grammar))
    if not exchange.edited and not wording.names_the_surface(text):
        weight -= 0.07  # a walk through internals or a lesson in the language: the code and its manual say it better
    return "fact", weight + (0.22 if exchange.edited else 0.3)
