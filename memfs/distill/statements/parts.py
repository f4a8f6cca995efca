"""One clause or fragment of a statement, read loosely: what it is about, which value it gives and which it ends."""

from dataclasses import dataclass, replace
from itertools import pairwise

from memfs.distill.statements import values
from memfs.distill.statements.aboutness import BEGINS, PERSONS, about_of, first_phrase, is_one_of_many, others_in
from memfs.distill.statements.clauses import Clause, clauses
from memfs.distill.statements.matters import CHANGES, LIGHT_VERBS, lemma, loose, matter, sense
from memfs.distill.statements.nouns import KIN, PREPOSITIONS, PRONOUNS, ROLES, SEVERAL, Words, head, is_name
from memfs.distill.statements.phrases import name_at, undated
from memfs.distill.statements.relations import IN_CHARGE
from memfs.distill.statements.roles import FRESH, given, outside
from memfs.distill.statements.tokens import Cues
from memfs.english.lexicon import form_of
from memfs.english.words import MODALS, PARTICLES, listed
from memfs.facts.outlines import IS, Value

ENDS = listed("sell cancel drop ditch abandon quit leave stop finish close retire dump scrap uninstall fire return")
INTENDS = MODALS - {"can"} | listed("think hope wish want wonder consider try guess say tell ask hear look like love")
SERVES = listed("advise supervise tutor review babysit clean train represent")
GOING = (("up",), ("down",), ("with",))
AGENTS = ROLES | listed(
    "city council company team school work airline office management hr provider clinic psychiatrist"
)
LOOSE_VERBS = {
    "meet": ("meet",),
    "cost": ("price",),
    "shop": ("shop",),
    "price": ("price",),
    "charge": ("price", "rate"),
    "cap": ("limit",),
    "limit": ("limit",),
}


@dataclass(frozen=True, slots=True)
class Part:
    about: tuple[str, ...] = ()
    core: tuple[str, ...] = ()
    loose: tuple[str, ...] = ()
    others: tuple[str, ...] = ()
    values: tuple[Value, ...] = ()
    ended: tuple[Value, ...] = ()
    own: bool = False  # it says "I" or "my"
    changes: bool = False  # its verb is one of change
    begins: bool = False
    adds: bool = False
    leans: bool = False  # its subject is "it", or it has none
    states: bool = False  # it has a subject and a verb
    apart: bool = False  # a wish or a past event, which says nothing of how things are


def part_of(line: Words, cues: Cues) -> Part:
    clause = _clause(line[1:] if line[0] in ("so", "and", "but") and line[1:] else line, cues)
    own = bool({"I", "my", "me"} & set(line))
    if clause.verb in INTENDS and not clause.passive:
        return Part(apart=True, states=True)
    if clause.negated or _ends(clause):
        return replace(_ending(clause), own=own)
    done = clause.tense == "past" or bool(clause.passive)
    changes = (clause.verb in CHANGES | {"set"} and (done or "to" in clause.rest) and not _is_set(clause)) or _reaches(
        clause
    )
    begins = (done and clause.verb in BEGINS) or (clause.verb in LIGHT_VERBS | {""} and bool(FRESH & set(clause.rest)))
    begins = begins or (done and (clause.verb, *clause.rest[:1]) in (("go", "with"), ("take", "up")))
    taken_over = clause.verb == "take" and "over" in clause.rest
    if clause.verb == "get" and head(undated(clause.rest)) in ("raise", "rise"):
        return Part(about=("salary",), core=("salary",), changes=True, own=own)
    acquired = (
        clause.verb in ("get", "buy") and bool(values.names(clause.rest)) and not values.measures(undated(clause.rest))
    )
    if clause.tense == "past" and not (changes or begins or taken_over or acquired):
        return Part(apart=True, states=True)
    part = _holder(clause) or _stated(_without_agent(clause) if changes else clause, changes)
    states = bool(clause.subject and clause.verb)
    return replace(part, own=own, changes=changes or taken_over, begins=begins, states=states)


def _clause(line: Words, cues: Cues) -> Clause:
    """A fragment has no subject and no verb. "Started running" comes down to "runs"."""
    if line[0] == "not":
        return Clause((), "", tuple(line[1:]), cues, negated=True)
    if form_of(line[0]) == "past" and line[1:2] != ["is"] and not _is_modifier(line):
        line = ["I", *line]
    elif form_of(line[0]) == "gerund" and line[1:] and (is_name(line[1]) or line[1] in ("a", "an", "with")):
        line = ["I", "am", *line]
    found = clauses(line, cues) if line[0] not in PARTICLES | {"new"} or "is" in line else []
    if not found:
        return Clause((), "", tuple(line), cues)
    clause = found[0]
    if clause.verb == "will" and clause.ongoing:
        return _under_way(clause, line)
    ruled = (
        clause.verb in ("should", "will", "must")
        and cues.changed
        and clause.subject[0] not in PRONOUNS
        and not clause.personal
    )
    if (clause.verb == "can" or ruled) and clause.rest:
        return replace(clause, verb=lemma(clause.rest[0]), rest=clause.rest[1:])
    rest = clause.rest[1:] if clause.rest[:1] in (("to",), ("up",)) else clause.rest
    if clause.verb == "use" and clause.tense == "past" and clause.rest[:1] == ("to",):
        return replace(clause, verb=lemma(rest[0]), rest=rest[1:], negated=True)
    if clause.verb == "finish" and clause.tense == "past" and rest and lemma(rest[0]) in CHANGES:
        return replace(clause, verb=lemma(rest[0]), rest=rest[1:])
    if clause.verb in ("start", "begin", "stop", "quit") and len(rest) > 1 and form_of(rest[0]) == "gerund":
        stopped = clause.verb in ("stop", "quit")
        return replace(clause, verb=lemma(rest[0]), rest=rest[1:], tense="present", negated=stopped)
    return clause


def _under_way(clause: Clause, line: Words) -> Clause:
    """A new time or sum is settled once it is announced, unlike a move to Rome."""
    if ("moving" in line and values.measures(clause.rest)) or ("going" in line and clause.rest[:1] in GOING):
        return replace(clause, verb="move" if "moving" in line else "go", tense="past")
    return replace(clause, verb="get") if "getting" in line and values.measures(clause.rest[:2]) else clause


def _is_set(clause: Clause) -> bool:
    return (
        clause.passive in ("set", "painted", "dyed") and clause.tense == "present"
    )  # "is set to 20" only says what it is


def _is_modifier(line: Words) -> bool:
    return bool({"is", "are"} & set(line[:4]))  # "paid leave is 25 days"


def _ends(clause: Clause) -> bool:
    if clause.verb == "be":
        return clause.rest[:2] in (("done", "with"), ("off",), ("gone",), ("out",))
    phrasal = (clause.verb, *clause.rest[:1]) in (
        ("give", "up"),
        ("get", "rid"),
        ("break", "up"),
        ("split", "up"),
        ("move", "off"),
    )
    phrasal = phrasal or (clause.verb, *clause.rest) in (("move", "out"), ("move", "away"), ("move", "on"))
    return phrasal or (clause.verb in ENDS and clause.tense == "past" and "to" not in clause.rest)


def _reaches(clause: Clause) -> bool:
    """Went up to, is down to, is back at."""
    if clause.verb in ("hit", "reach") and clause.tense == "past":
        return bool(values.measures(clause.rest))
    if clause.verb == "go" and clause.tense == "past" and clause.rest in (("up",), ("down",)):
        return clause.subject != ("I",)
    pairs = set(pairwise(clause.rest))
    if clause.verb == "go" and clause.tense == "past" and "from" in clause.rest and "to" in clause.rest:
        return bool(values.measures(clause.rest))
    moved = pairs & {("up", "to"), ("down", "to"), ("back", "to")} and bool(values.measures(clause.rest))
    return bool(moved) and (clause.verb in ("be", "") or (clause.verb in LIGHT_VERBS and clause.tense == "past"))


def _ending(clause: Clause) -> Part:
    stated = _stated(
        replace(
            clause,
            verb=clause.verb if clause.negated else "be",
            rest=clause.rest if clause.negated else undated(clause.rest),
        ),
        changes=False,
    )
    named = stated.values or tuple(found.value for found in values.names(clause.subject))
    gone = tuple(value._replace(role="") for value in named)
    if not stated.values:
        return Part(ended=gone, changes=True)
    return replace(stated, values=(), ended=gone, changes=True)


def _without_agent(clause: Clause) -> Clause:
    """In "my landlord raised the rent" it does not matter who did it."""
    rest = tuple(word for at, word in enumerate(clause.rest) if at or word not in PARTICLES)
    if rest[:1] in (("me",), ("us",)):
        return replace(clause, subject=("I",), rest=rest[1:])
    mine = rest[:1] == ("my",) or (rest[:1] == ("the",) and not PERSONS & {head([word]) for word in clause.subject})
    mine = mine or (
        head(clause.subject) in AGENTS - KIN and bool(matter(first_phrase(rest))) and rest[0] not in PREPOSITIONS
    )
    return replace(clause, subject=("I",)) if mine and not clause.passive else clause


def _holder(clause: Clause) -> Part | None:
    """Where the subject is the value: "Ana is our lead", "Ana runs the choir", "Ana took over billing"."""
    subject, rest = clause.subject, undated(clause.rest)
    if not subject or not rest or name_at(subject) != subject or clause.passive or values.measures(rest):
        return None
    ended = [found for found in values.names(rest) if found.preposition in ("from", "instead-of", "not")]
    if clause.verb == "replace" and "as" in rest:
        ended = values.names(rest[: rest.index("as")])
    elif clause.verb in ("be", "become"):
        single = head(rest) not in SEVERAL | KIN - ROLES or {"main", "best", "primary", "biggest"} & set(rest)
        if not (single and (rest[0] in ("the", "my", "responsible") or rest[:2] in (("on", "call"), ("in", "charge")))):
            return None
    elif (
        not (
            clause.verb in IN_CHARGE | {"handle"}
            or (clause.verb in SERVES and {"my", "me", "us"} & set(rest))
            or (clause.verb == "take" and "over" in rest)
        )
        or rest[0] in ("a", "an")
        or rest[0] in PREPOSITIONS - {"over", "for"}
        or is_name(rest[-1]) > (rest[0] == "over")
    ):
        return None
    said = [word for word in outside(rest, ended) if word not in ("responsible", "charge")]
    about = matter(said)
    verb = [sense(clause.verb)] if clause.verb in IN_CHARGE - {"run"} | SERVES else []
    holder = values.names(subject)[0].value
    value = holder._replace(role="")
    return Part((*about, *verb), tuple(about), tuple(loose(said)), (), (value,), tuple(found.value for found in ended))


def _stated(clause: Clause, changes: bool) -> Part:
    rest = _timeless(clause.rest, changes, clause.tense == "past")
    held, ended = given(rest, clause, changes)
    subject = () if clause.subject[:1] and clause.subject[0] in PRONOUNS else clause.subject
    gone = [each.value for each in ended]
    if (clause.verb in ("rename", "rebrand") or (clause.verb == "replace" and clause.passive)) and name_at(subject):
        gone, subject = [values.names(subject)[0].value], ()
    said = outside(rest, [*held, *ended])
    about, core = about_of(clause, subject, said, held)
    implied = LOOSE_VERBS.get(clause.verb, ())
    identity = any(each.value.role == IS for each in held)
    return Part(
        about=about,
        core=(*core, *loose(first_phrase(said if subject == ("I",) else subject)[-1:]), *implied),
        loose=(*loose([*subject, *said]), *implied),
        others=others_in(subject[:-1] if identity or clause.verb == "change" else subject),
        values=tuple(each.value for each in held),
        ended=tuple(gone),
        adds=is_one_of_many(clause, said, held, bool(about)),
        leans=not subject and not gone,
    )


def _timeless(rest: Words, changes: bool, past: bool) -> tuple[str, ...]:
    """Without the date of the change. In "is in May" the date is the value."""
    for at, word in enumerate(rest):
        if at and (word in ("starting", "effective", "since", "because") or tuple(rest[at : at + 2]) == ("as", "of")):
            rest = rest[:at]
            break
    plain = undated(rest)
    if not past and values.measures(rest) != values.measures(plain):
        return tuple(rest)
    dated = values.measures(rest) and not values.measures(plain) and not (changes and values.names(plain))
    return tuple(rest) if dated and not (changes and "to" in plain[:-1]) else plain
