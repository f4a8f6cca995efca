"""Any other verb. Grammar says whether it takes one value: a definite noun, a measure, or something done once."""

from memfs.distill.statements.clauses import Clause
from memfs.distill.statements.lexicon import MODALS, PREPOSITIONS, PRONOUNS, Words, among, is_name, kind_of
from memfs.distill.statements.phrases import (
    Phrase,
    Slots,
    after,
    bare,
    measure,
    name_at,
    phrases,
    scope,
    slots,
    spelt,
    undated,
)
from memfs.records.facts import Mode

ONCE = among(
    "bear die found create invent write compose develop design build make establish form discover direct produce "
    "publish release originate bury manufacture paint author"
)
HELD_BY_ONE = among("own lead manage run maintain head chair coach captain govern operate")
SITED = among("locate situate headquarter base hold store keep park")
# These take one number or time. Other verbs can take several: one may swim on Mondays and on Fridays.
MEASURED = among(
    "weigh cost earn pay charge make measure start begin end finish open close expire last wake get listen time "
    "default hold seat contain employ allow require schedule limit cap set wear sleep renew"
)
OPEN_ENDED = among("speak visit know like love enjoy study teach support serve sell offer include cover use see")
REPORTED = among("think believe say tell guess feel hope wish want wonder plan mean know suppose hear need try agree")
NAMED = {"bear": "birthplace", "die": "place of death"}


def related(clause: Clause) -> Slots | None:
    if clause.verb in MODALS or (clause.verb in REPORTED and not clause.passive):
        return None
    if found := _apposition(clause) or (_passive(clause) if clause.passive or clause.verb == "die" else None):
        return found
    if clause.tense == "past":
        return None
    parts = phrases(clause.rest)
    if not parts:
        return Slots(clause.subject, clause.verb, None, "end") if clause.negated else _bare_verb(clause)
    return _measured(clause, parts) or _habit(clause, phrases(undated(clause.rest)))


def _bare_verb(clause: Clause) -> Slots | None:
    return slots(clause, clause.verb, [clause.verb], "many", "many")


def _apposition(clause: Clause) -> Slots | None:
    """ "In the city of Rome", "plays the role of Hamlet": the noun names the attribute, and "the" says there is one."""
    rest = clause.rest
    at = 1 if rest and rest[0] in PREPOSITIONS else 0
    if rest[at : at + 1] != ("the",) or "of" not in rest[at + 2 : at + 4] or clause.subject == ("I",):
        return None
    of = rest.index("of", at + 2)
    noun, target = rest[at + 1 : of], rest[of + 1 :]
    # "The smell of the sea" and "the rest of it" are not appositions.
    if not target or any(map(is_name, noun)) or target[0] in PRONOUNS | {"the", "a", "an", "my", "their"}:
        return None
    single = clause.verb in ONCE or (clause.tense == "present" and clause.verb not in OPEN_ENDED)
    attribute = NAMED.get(clause.verb) or spelt([clause.passive or clause.verb, *rest[:at], *noun])
    return slots(clause, attribute, target, "one" if single and _names_a_class(noun) else "unsure")


CLASSES = among(
    "city town village country state province region county continent district capital position role rank post office "
    "title sport league genre field discipline language religion faith currency category name color colour"
)


def _names_a_class(noun: Words) -> bool:
    return noun[-1] in CLASSES


def _passive(clause: Clause) -> Slots | None:
    parts = phrases(clause.rest)
    if not parts or not parts[0].preposition:
        return None
    preposition, first = parts[0]
    target = name_at(clause.rest[1:]) or first
    if preposition == "by" and (is_name(clause.rest[-1]) and not set(clause.rest[1:]) & {"in", "on"}):
        target = clause.rest[1:]
    dated = measure(first) is not None and preposition != "by"
    if clause.verb in SITED and clause.tense == "present" and not dated:
        return slots(clause, "location", target, "one" if name_at(first) else "unsure")
    if clause.verb in NAMED:
        return slots(
            clause,
            f"date of {'birth' if clause.verb == 'bear' else 'death'}" if dated else NAMED[clause.verb],
            target,
            "one",
        )
    attribute = f"{clause.passive} {'when' if dated else preposition}"
    single = clause.verb in ONCE or (clause.verb in HELD_BY_ONE and clause.tense == "present")
    if single and (preposition == "by" or dated or name_at(first)):
        return slots(
            clause,
            attribute,
            target,
            "one",
            limit=scope(phrases(undated(clause.rest[1 + len(target) :]))) if name_at(first) == target else "",
        )
    if clause.subject != ("I",) and name_at(first) and not dated:
        return slots(clause, attribute, target, "unsure", "one" if clause.tense == "present" else "unsure")
    return None


def _measured(clause: Clause, parts: list[Phrase]) -> Slots | None:
    """ "Wakes up at 6", "pays $900 in rent", "listens on port 8080": all but the measure is the attribute."""
    for part in parts:
        words = bare(part.words)
        at = next(
            (at for at in range(len(words)) if measure(words[at:]) and (at == 0 or not is_name(words[at - 1]))), None
        )
        if at is None or part.preposition in ("since", "instead-of", "from") or (at == 0 and words[0] == "one"):
            continue
        what = measure(words[at:]) or ""
        what = "time" if what == "amount" and part.preposition == "at" and len(words) == 1 else what
        if clause.verb in ("schedule", "set", "hold", "plan", "book", "slate", "expect") and clause.passive:
            return slots(clause, "value" if what == "amount" else what, words[at:], "one")
        unit = (
            [word for word in words[at + 1 :] if word.isalpha() and word not in ("a", "an")] if what == "amount" else []
        )
        others = [
            word
            for other in parts
            if other is not part and other.preposition != "instead-of"
            for word in bare(other.words)
        ]
        single = clause.verb in MEASURED or words[:at] in (("port",), ("version",)) or clause.tense == "order"
        if words[:at] in (("port",), ("version",)):
            return slots(clause, words[0], words[at:], "one", limit=scope(parts, part.words))
        # A verb of measure has one dimension, whatever the unit.
        named = [
            clause.verb,
            *words[:at],
            *(
                []
                if clause.verb in DIMENSIONS
                else unit
                if clause.verb not in MEASURED or len(unit) > 1 or not _is_unit(unit)
                else []
            ),
        ]
        attribute = spelt([*named, *others, *([] if what == "amount" else [what])])
        return slots(clause, attribute, words[at:], "one" if single and what != "day" else "unsure")
    return None


DIMENSIONS = among("weigh cost earn pay charge last expire time")


def _is_unit(words: Words) -> bool:
    return all(word.rstrip("s") in ("second", "minute", "hour", "day", "week", "month", "year") for word in words)


def _habit(clause: Clause, parts: list[Phrase]) -> Slots | None:
    """ "Plays tennis": there may be many, and "no longer" ends one. With "now" alone it is unclear."""
    if not parts or parts[0].words[0] in PRONOUNS:
        return None
    preposition, first = parts[0]
    verb = f"{clause.passive or clause.verb} {preposition}".strip()
    kind = kind_of(first)
    last = parts[-1]
    if (
        len(parts) > 1
        and not preposition
        and name_at(last.words)
        and not name_at(first)
        and last.preposition in ("at", "from", "to", "in", "on")
    ):
        # "Buys groceries at Aldi": the name is the value.
        attribute = f"{verb} {spelt(bare(first))} {last.preposition}"
        return slots(clause, attribute, last.words, "unsure", limit=scope(parts[1:-1]))
    instead = "instead" if after(parts, "instead-of") else ""
    changed: Mode = "one" if kind and kind.exclusive and kind.name not in ("color", "length") else "unsure"
    attribute = f"{verb} {kind.name}" if kind and changed == "one" else verb
    return slots(
        clause,
        attribute,
        first,
        "many",
        "many" if instead or clause.verb in ("speak", "know") else changed,
        scope(parts[1:]),
    )
