"""Which of a clause's values it gives, and which it gives up."""

from memfs.distill.statements import values
from memfs.distill.statements.clauses import Clause
from memfs.distill.statements.copula import PROPERTIES, SINGLING
from memfs.distill.statements.matters import loose
from memfs.distill.statements.nouns import PREPOSITIONS, PRONOUNS, ROLES, Words, head
from memfs.distill.statements.values import Found
from memfs.english.lexicon import is_a
from memfs.english.normal import normal_words
from memfs.english.words import PARTICLES, listed
from memfs.facts.outlines import IS, NAME, PLACE, PLAIN, Value, comparable

FRESH = listed("new different")
TOWARDS = listed("to into onto")
TARGETS = TOWARDS | listed("until through under for with by at as in on")
HELD = {"location": "at", "provider": "with"}  # "the venue is X" says that it is at X
LONGEST_PLAIN = 4  # words


def given(rest: Words, clause: Clause, changes: bool) -> tuple[list[Found], list[Found]]:
    """The values that hold, and those that held before. Measures come before names, and names before plain words."""
    if (
        changes
        and not TARGETS & set(rest)
        and clause.verb not in ("become", "hit", "reach", "cut", "dye", "paint", "repaint", "turn")
    ):
        return [], []  # "I changed my Twitter handle"
    target = next((at + 1 for at in range(len(rest) - 1, -1, -1) if rest[at] in TOWARDS), 0) if changes else 0
    found = _measures(rest, target) or _named(rest, clause, target)
    ended = [each for each in found if _is_former(each, rest, clause, target)]
    held = [each for each in found if each not in ended]
    if held and not held[0].value.measures:
        held = [_cast(_chosen(held, target), clause)]
    return held, ended


def outside(rest: Words, found: list[Found]) -> list[str]:
    """The words that are no part of a value."""
    taken = {at for each in found for at in range(each.start, each.end)}
    kept = [word for at, word in enumerate(rest) if at not in taken]
    return kept[:-2] if found and values.TRAILING_RATE.fullmatch(" ".join(kept[-2:])) else kept


def _measures(rest: Words, target: int) -> list[Found]:
    """Before the "to" of a change, a measure is the old value or part of a name: "moved our 1:1 to Friday"."""
    found = values.measures(rest)
    later = [each for each in found if each.start >= target]
    return [each for each in found if each in later or any(comparable(each.value, new.value) for new in later)]


def _named(rest: Words, clause: Clause, target: int) -> list[Found]:
    names = [_with_modifiers(each, rest) for each in values.names(rest)]
    if SINGLING & set(clause.subject):
        names = [each for each in names if not rest[each.end - 1].islower()]  # "my usual order is a flat white"
    if names and any(each.start >= target for each in names):
        return names
    if FRESH & set(rest[target:]) and clause.verb != "be":
        return []  # "I have a new teacher" leaves the value to the next clause
    first = next((at for at, word in enumerate(rest) if word not in PREPOSITIONS | PARTICLES), len(rest))
    former = [at + 1 for at, word in enumerate(rest) if (word == "from" and target) or word == "instead-of"]
    plain = (_plain(rest, start) for start in dict.fromkeys([target or first, *former]) if clause.verb)
    return [*names, *filter(None, plain)]


def _with_modifiers(name: Found, rest: Words) -> Found:
    """In "a used 2019 Kia" every word describes the value, and none what it is a value of."""
    article = max((at for at in range(name.start) if rest[at] in ("a", "an")), default=None)
    described = article is not None and all(
        word[0].isdigit() or _is_adjective(word) for word in rest[article + 1 : name.start]
    )
    return name._replace(start=article) if described and article is not None else name


def _is_adjective(word: str) -> bool:
    return is_a("adj", word) or word.endswith("ed") or "-" in word


def _plain(rest: Words, start: int) -> Found | None:
    end = next((at for at in range(start + 1, len(rest)) if rest[at] in PREPOSITIONS - {"of"}), len(rest))
    if not 0 < len(rest[start:end]) <= LONGEST_PLAIN or rest[start] in PRONOUNS:
        return None
    value = Value(PLAIN, " ".join(normal_words(" ".join(rest[start:end]))))
    return Found(value, start, end, values.preposition_before(rest, start))


def _is_former(found: Found, rest: Words, clause: Clause, target: int) -> bool:
    if found.preposition in ("instead-of", "not"):
        return True
    if found.start < target:
        return found.preposition == "from" or found.value.measures
    traded = clause.verb in ("replace", "swap", "trade") and not clause.passive
    return traded and found.preposition not in ("with", "for") and bool({"with", "for"} & set(rest[found.end :]))


def _chosen(names: list[Found], target: int) -> Found:
    """Of several names one is the value, and the others say what it is about: "uses Go for Atlas"."""
    names = [each for each in names if each.start >= target] or names
    unlimited = [each for each in names if each.preposition != "for"] or names
    return next((each for each in unlimited if each.value.type != NAME), unlimited[0])


def _cast(found: Found, clause: Clause) -> Found:
    """ "My gym is Larch" says which it is, and "my gym moved to Larch" where."""
    value, rest = found.value, clause.rest
    if value.type not in (NAME, PLACE, PLAIN):
        return found
    role = value.role
    if (clause.verb, found.preposition) == ("go", "by"):
        role = IS
    elif clause.verb in ("move", "relocate") and rest[0] in TOWARDS | {"from"} and clause.subject != ("I",):
        role = "at"
    elif value.type != PLAIN:
        role = IS if clause.verb == "be" and not found.preposition else role
        role = next((HELD[noun] for noun in loose(clause.subject) if noun in HELD), role) if role == IS else role
    elif (
        clause.verb == "be" and found.preposition in ("", "to") and _is_definite(rest[found.start : found.end], clause)
    ):
        role = IS
    elif found.preposition in ("at", "in") and rest[found.start] in ("the", "my") and not clause.personal:
        role = "at"
    return found._replace(value=value._replace(role=role))


def _is_definite(said: Words, clause: Clause) -> bool:
    """ "My contact is my aunt" and "my goal is a marathon" give values, while "my hair is long" is a remark."""
    noun = head(clause.subject)
    if SINGLING & set(clause.subject) and (said[0] in ("a", "an") or not is_a("adj", said[-1])):
        return True
    if said[0] == "my" or noun == "goal":
        return is_a("noun", head(said)) and (noun in ROLES | {"goal"} or not clause.personal)
    return noun in PROPERTIES and said[0] not in ("a", "an") and not is_a("adj", said[-1]) and is_a("noun", head(said))
