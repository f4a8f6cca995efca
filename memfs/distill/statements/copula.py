"""Statements with "is". A definite description has one value: "the capital of Malta", "Ana's manager"."""

from dataclasses import replace

from memfs.distill.statements.clauses import Clause
from memfs.distill.statements.nouns import (
    KIN,
    PREPOSITIONS,
    PRONOUNS,
    RELATIVES,
    ROLES,
    SEVERAL,
    Words,
    head,
    is_exact,
    is_name,
)
from memfs.distill.statements.phrases import (
    FRESH,
    Slots,
    after,
    bare,
    measure,
    mode_of,
    name_at,
    phrases,
    scope,
    slots,
    spelt,
    undated,
    value,
)
from memfs.distill.statements.states import state
from memfs.english.kinds import kind_of, names_a
from memfs.english.lexicon import form_of, is_a, is_known
from memfs.english.words import ARTICLES, POSSESSIVES, listed

# These point at whatever was being talked about, so two sentences rarely mean the same one.
SHELLS = listed(
    "thing problem issue point reason idea plan part truth fact question answer result trick catch way secret "
    "difference news rest one other bug error fix cause solution example step option life world time moment memory "
    "experience feeling photo picture pic view highlight challenge lesson advice tip"
)
SINGLING = listed("favorite favourite preferred main primary default usual go-to best")
PROPERTIES = listed(
    "name nickname surname address email number job title role position occupation major diet status car phone laptop "
    "editor shell browser database language framework branch theme color colour model provider host region team city "
    "hometown gym school "
    "pronoun zone timezone plan format level mode password username handle style capital religion currency"
)
PLACEHOLDERS = {"home": "home", "house": "home", "apartment": "home", "flat": "home", "job": "employer"}


def copular(clause: Clause) -> Slots | None:
    subject, rest = clause.subject, clause.rest
    if not rest or clause.tense == "past":
        return None
    if rest[:2] in (("down", "to"), ("up", "to")) and measure(rest[2:]):
        return copular(replace(clause, rest=rest[2:]).but(changed=True))
    if rest[0] in PRONOUNS | {"to", "how", "when", "why", "like"}:
        return None
    if _is_description(rest) and is_name(subject[0]) and not _is_description(subject):
        return _inverted(clause)
    if clause.personal and (found := state(clause)):
        return found
    return _placed(clause) if rest[0] in PREPOSITIONS else _described(clause) or _related(clause)


def owner_and_attribute(words: Words) -> tuple[tuple[str, ...], str]:
    """A description may have an owner, as "Ana's manager" has. "The callback timeout" is a thing with a value."""
    words = tuple(word for word in words if word not in FRESH)
    if "'s" in words[1:-1] and (words[0] != "the" or not PREPOSITIONS & set(words[: words.index("'s")])):
        at = len(words) - 1 - words[-2::-1].index("'s") - 1
        return words[:at], spelt(words[at + 1 :])
    if words[:1] == ("my",):
        return ("I",), spelt(words[1:])
    links = [at for at, word in enumerate(words) if at > 1 and word in PREPOSITIONS | RELATIVES]
    names = [at for at, word in enumerate(words) if links and at > links[0] and (is_name(word) or word[0].isdigit())]
    if names:
        # With one preposition the owner runs to the end: "the price of the Pro plan".
        if not any(at > links[0] and not names[0] < at < names[-1] for at in links) and words[links[0]] == "of":
            return words[links[0] + 1 :], spelt(bare(words[: links[0]]))
        left = [word for word in (*words[: names[0]], *words[names[-1] + 1 :]) if word not in ARTICLES]
        return words[names[0] : names[-1] + 1], spelt(left[:-1] if left[-1] in PREPOSITIONS else left)
    return words, "value"


def _noun(words: Words) -> str:
    end = next((at for at, word in enumerate(words) if at and word in PREPOSITIONS | RELATIVES), len(words))
    owned = "'s" in words[1:-1] and words[0] != "the"
    return head(words if owned else words[:end])


def _is_description(words: Words) -> bool:
    return words[0] in POSSESSIVES or words[0] == "the" or "'s" in words[1:-1]


def _inverted(clause: Clause) -> Slots | None:
    """There is one value in "Tom is my manager", but "Tom is my friend" leaves room for others."""
    role = undated(clause.rest)
    role = role[: role.index(",")] if "," in role else role
    noun = _noun(role)
    single = (
        noun in ROLES
        or (clause.cues.changed and names_a("job", role[-1:]))
        or bool(SINGLING & set(role))
        or (role[:1] == ("the",) and "of" in role)
    )
    if (
        not role
        or noun in SHELLS
        or noun in SINGLING
        or not (single or noun in KIN | SEVERAL | PROPERTIES or names_a("job", role[-1:]))
    ):
        return None
    owner, attribute = owner_and_attribute(role)
    sure = single and (noun not in SEVERAL or (noun != "friend" and bool(SINGLING & set(role))))
    mode = mode_of(clause, "one" if sure else "many", "one" if sure or noun in PROPERTIES else "many")
    return Slots(owner, attribute, value(clause.subject), mode)


def _placed(clause: Clause) -> Slots | None:
    """When or where a thing is."""
    parts = phrases(clause.rest)
    if not parts or _noun(clause.subject) in SHELLS:
        return None
    # A bare name with a time is no person's: "Standup is at 9:30".
    if clause.personal and not (len(clause.subject) == 1 and measure(parts[0].words) in ("time", "day")):
        return None
    preposition, first = parts[0]
    clause = replace(clause, subject=tuple(word for word in clause.subject if word not in FRESH))
    measured = "frequency" if preposition == "every" and measure(first) == "amount" else measure(first)
    if measured:
        attribute = "time" if preposition == "at" and measured == "amount" and len(first) == 1 else measured
        if attribute == "amount":
            return _described(replace(clause, rest=clause.rest[1:]))
        return slots(clause, attribute, _schedule(clause.rest), "one")
    if clause.subject[0] == "my" and len(clause.subject) == 2 and head(clause.subject) in PLACEHOLDERS:
        return slots(replace(clause, subject=("I",)), PLACEHOLDERS[head(clause.subject)], name_at(first), "one")
    if preposition == "with" and name_at(first) and clause.subject[0] == "my":
        return slots(clause, "value", first, "one")  # "my insurance is with Litware"
    if preposition in ("in", "at", "on", "under") and (len(first) > 1 or is_exact(first[-1])):
        return slots(clause, "location", first, "one" if is_exact(first[-1]) else "unsure")
    return None


def _schedule(rest: Words) -> list[str]:
    """A day and a time make one value."""
    return [word for phrase in phrases(rest) if measure(phrase.words) for word in phrase.words]


def _described(clause: Clause) -> Slots | None:
    subject, rest, noun = clause.subject, clause.rest, _noun(clause.subject)
    measured = measure(rest)
    if subject == ("I",) or (noun in SHELLS - {"time"} and not (measured and SINGLING & set(subject))):
        return None
    first = after(phrases(rest), "")
    if measured in ("time", "day", "frequency"):
        return slots(clause, measured, _schedule(rest), "one")
    if not first or not (_is_description(subject) or measured or (noun in PROPERTIES | ROLES and len(subject) <= 3)):
        return None
    owner, attribute = owner_and_attribute(subject)
    named = _names_it(rest, noun)
    relational = attribute != "value" and subject[0] == "the"
    if measured or named or SINGLING & set(subject) or _fills(first, noun, relational):
        return _valued(replace(clause, subject=owner), attribute, subject, named)
    return slots(clause, "color", first, "unsure") if len(first) <= 2 and names_a("color", first) else None


def _valued(clause: Clause, attribute: str, description: Words, named: bool) -> Slots | None:
    rest, noun = clause.rest, _noun(description)
    # A name may hold commas and prepositions: "Bank of the West, Inc.".
    to_the_end = named and is_name(rest[-1]) and not {"not", "for", "on", "at", "instead-of", ";"} & set(rest)
    parts = phrases(undated(rest) or rest)
    held = rest if to_the_end else after(parts, "")
    limit = "" if to_the_end else scope([part for part in parts if part.preposition != "per"])
    if measure(rest):
        return slots(clause, attribute, held, "one", limit=limit)
    if noun in SEVERAL | KIN - ROLES and (noun == "friend" or not SINGLING & set(description)):
        return slots(clause, attribute, held, "unsure", "unsure", limit)
    plural = noun == head(description) != description[-1].lower() and noun != "pronoun"
    return slots(clause, attribute, held, "unsure" if plural else "one", limit=limit)


def _names_it(rest: Words, noun: str) -> bool:
    """Whether a name says which one it is. "My wife is Spanish" and "my dog is a Labrador" do not."""
    name = name_at(rest)
    if rest[0] in ("a", "an") and noun not in PROPERTIES:
        return False
    return bool(name) and not (len(name) == 1 and _is_nationality(name[0]) and noun in KIN | ROLES | SEVERAL)


def _is_nationality(word: str) -> bool:
    return names_a("language", [word]) or is_a("adj", word)


def _fills(words: Words, noun: str, relational: bool) -> bool:
    """Whether lower-case words are a value ("my role is team lead") and not a remark ("my role is hard")."""
    last = words[-1]
    if not is_known(last) and not last.replace("-", "").isalpha():
        return True
    if not (relational or noun in PROPERTIES):
        return False
    if kind := kind_of(words):
        return kind.name not in ("length", "color") or noun in ("color", "colour", "theme")
    remark = is_a("adj", last) or is_a("adv", last) or form_of(last) in ("past", "gerund")
    return (not remark or (relational and is_a("noun", last))) and words[0] not in ("a", "an")


def _related(clause: Clause) -> Slots | None:
    """Is a citizen of Chile, is afraid of dogs: there may be more, but each can end."""
    rest = undated(clause.rest)
    at = next((at for at, word in enumerate(rest) if word in PREPOSITIONS), 0)
    if not at:
        return slots(clause, "is", rest, "many", "many") if len(rest) <= 3 and clause.personal else None
    attribute, target = spelt([*bare(rest[:at]), rest[at]]), rest[at + 1 :]
    if at > 3 or not target or target[0] in PRONOUNS:
        return None
    unsure = clause.subject != ("I",) and bool(name_at(target)) and head(rest[:at]) not in SEVERAL
    return slots(clause, attribute, target, "unsure" if unsure else "many", "unsure")
