"""Any other verb. Grammar says whether it takes one value: a definite noun, a measure, or something done once."""

from dataclasses import replace

from memfs.distill.statements.clauses import Clause
from memfs.distill.statements.measures import measured
from memfs.distill.statements.nouns import PREPOSITIONS, PRONOUNS, is_exact, is_name
from memfs.distill.statements.phrases import (
    Phrase,
    Slots,
    bare,
    name_at,
    phrases,
    scope,
    slots,
    spelt,
    undated,
    whole_name,
)
from memfs.distill.statements.tools import work_with
from memfs.english.kinds import names_a
from memfs.english.words import MODALS, listed
from memfs.records.facts import Mode

ONCE = listed(
    "bear die found create invent write compose develop design build make establish form discover direct produce "
    "publish release originate bury manufacture paint author"
)
IN_CHARGE = listed("own lead manage run maintain head chair coach captain govern operate")
OPEN_ENDED = listed("speak visit know like love enjoy study teach support serve sell offer include cover use see")
REPORTED = listed("think believe say tell guess feel hope wish want wonder plan mean suppose hear need try agree")
# Nouns that classify the name after "of". Others, as in "the smell of rain", do not.
CLASSES = listed(
    "city town village country state province region county continent district capital position role rank post office "
    "title sport league genre field discipline language religion faith currency category name color colour"
)
PLACES = {"bear": "birthplace", "die": "place of death"}


def related(clause: Clause) -> Slots | None:
    if clause.verb in MODALS or (clause.verb in REPORTED and not clause.passive):
        return None
    if found := _apposition(clause) or _passive(clause):
        return found
    if clause.tense == "past":
        return None
    parts = phrases(undated(clause.rest))
    if found := measured(clause):
        return found
    if parts:
        return _in_charge(clause, parts) or work_with(clause, parts) or _habit(clause, parts)
    return (
        Slots(clause.subject, clause.verb, None, "end")
        if clause.negated
        else slots(clause, clause.verb, [clause.verb], "many", "many")
    )


def _apposition(clause: Clause) -> Slots | None:
    """In "plays the role of Hamlet" the noun names the attribute, and "the" says that there is one."""
    rest = clause.rest
    at = 1 if rest and rest[0] in PREPOSITIONS else 0
    if rest[at : at + 1] != ("the",) or "of" not in rest[at + 2 : at + 4] or clause.subject == ("I",):
        return None
    of = rest.index("of", at + 2)
    noun, target = rest[at + 1 : of], rest[of + 1 :]
    if not target or noun[-1] not in CLASSES or any(map(is_name, noun)):
        return None
    single = clause.verb in ONCE or (clause.tense == "present" and clause.verb not in OPEN_ENDED)
    attribute = PLACES.get(clause.verb) or spelt([clause.passive or clause.verb, *rest[:at], *noun])
    return slots(clause, attribute, target, "one" if single else "unsure")


def _passive(clause: Clause) -> Slots | None:
    parts = phrases(clause.rest)
    if not (clause.passive or (clause.verb, clause.tense) == ("die", "past")) or not parts or not parts[0].preposition:
        return None
    preposition = parts[0].preposition
    name = name_at(clause.rest[1:])
    if not name or clause.subject == ("I",):
        return None
    later = phrases(undated(clause.rest[clause.rest.index(name[0]) + len(name) :]))
    target = (*name, *later[0].words) if later and not later[0].preposition else name
    single = clause.verb in ONCE or (clause.verb in IN_CHARGE and clause.tense == "present")
    changed: Mode = "one" if single or clause.tense == "present" else "unsure"
    return slots(
        clause, f"{clause.passive} {preposition}", target, "one" if single else "unsure", changed, scope(later)
    )


def _in_charge(clause: Clause, parts: list[Phrase]) -> Slots | None:
    """Who leads the team is a fact about the team."""
    preposition, thing = parts[0]
    if clause.verb not in IN_CHARGE or preposition or thing[0] not in ("the", "my") or not whole_name(clause.subject):
        return None
    participle = {"lead": "led", "run": "run"}.get(clause.verb) or clause.verb.removesuffix("e") + "ed"
    return slots(replace(clause, subject=thing), f"{participle} by", clause.subject, "unsure", limit=scope(parts))


def _habit(clause: Clause, parts: list[Phrase]) -> Slots | None:
    """There may be many, and "no longer" ends one. "Now" replaces only within a kind, or a named place."""
    (preposition, first), last = parts[0], parts[-1]
    if first[0] in PRONOUNS:
        return None
    if clause.verb == "run" and preposition == "on" and whole_name(first) and not clause.personal:
        portable = names_a("phone", first)  # an app runs on many
        return slots(clause, "runs on", first, "many" if portable else "unsure", "many" if portable else "one")
    if (
        not preposition
        and len(parts) > 1
        and last.preposition in ("as", "in", "with", "to")
        and all(map(is_exact, last.words))
    ):
        # "Writes dates as YYYY-MM-DD": how a thing is done.
        attribute = spelt([clause.verb, *bare(first), last.preposition])
        manner = not clause.personal or clause.tense == "order" or clause.cues.plural or last.preposition == "as"
        return slots(clause, attribute, last.words, "many", "one" if manner else "unsure", scope(parts[1:-1]))
    verb = f"{clause.passive or clause.verb} {preposition}".strip()
    lasting = clause.verb in OPEN_ENDED or clause.tense == "order"
    return slots(clause, verb, first, "many", "many" if lasting else "unsure", scope(parts[1:]))
