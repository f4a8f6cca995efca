"""Statements with "is". A definite description has one value: "the capital of Malta", "Ana's manager"."""

from dataclasses import replace

from memfs.distill.statements.clauses import Clause
from memfs.distill.statements.lexicon import (
    ARTICLES,
    KIN,
    POSSESSIVES,
    PREPOSITIONS,
    PRONOUNS,
    RELATIVES,
    ROLES,
    SEVERAL,
    Words,
    among,
    form_of,
    head,
    is_a,
    is_name,
    is_ordinary,
    kind_of,
    names_a,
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
from memfs.records.facts import Mode

# These point at whatever was being talked about, so two sentences rarely mean the same one.
SHELLS = among(
    "thing problem issue point reason idea plan part truth fact question answer result trick catch way secret "
    "difference news rest one other bug error fix cause solution example step option life world time moment memory "
    "experience feeling photo picture pic view highlight challenge lesson advice tip"
)
SINGLING = among("favorite favourite preferred main primary default usual go-to best")
PROPERTIES = among(
    "name nickname surname address email number job title role position occupation major diet status car phone laptop "
    "editor shell browser database language framework branch theme color colour model provider host region team city "
    "hometown pronoun zone timezone plan format level mode password username handle style capital religion currency"
)
PERSONAL_KINDS = among("diet religion") | {"eating plan", "relationship status", "school year", "time zone", "hours"}
PLACEHOLDERS = {"home": "home", "house": "home", "apartment": "home", "flat": "home", "job": "employer"}


def copular(clause: Clause) -> Slots | None:
    rest = clause.rest
    if not rest or rest[0] in ("to", "that", "how", "what", "when", "why", "like") or rest[0] in PRONOUNS:
        return None
    if clause.tense == "past":
        return None
    if _is_description(rest) and is_name(clause.subject[0]) and not _is_description(clause.subject):
        return _inverted(clause)
    if clause.personal and (found := _about_person(clause)):
        return found
    if rest[0] == "due" and (measure(rest[1:]) or measure(rest[2:])):
        return slots(clause, "day", _schedule(rest[1:]), "one")
    if rest[0] in PREPOSITIONS:
        return _placed(clause)
    return _described(clause) or _related(clause)


def owner_and_attribute(words: Words) -> tuple[tuple[str, ...], str]:
    """ "Ana's manager" and "the capital of Malta" have an owner. "The callback timeout" is a thing with a value."""
    words = tuple(word for word in words if word not in FRESH)
    if "'s" in words[1:-1] and (words[0] != "the" or not PREPOSITIONS & set(words[: words.index("'s")])):
        at = len(words) - 1 - words[-2::-1].index("'s") - 1
        return words[:at], spelt(words[at + 1 :])
    if words[:1] == ("my",):
        return ("I",), spelt(words[1:])
    links = [at for at, word in enumerate(words) if at > 1 and word in PREPOSITIONS | RELATIVES]
    names = [at for at, word in enumerate(words) if links and at > links[0] and (is_name(word) or word[0].isdigit())]
    if names:
        left = [word for word in (*words[: names[0]], *words[names[-1] + 1 :]) if word not in ARTICLES]
        return words[names[0] : names[-1] + 1], spelt(left[:-1] if left[-1] in PREPOSITIONS else left)
    if links and words[links[0]] in ("of", "for") and words[links[0] + 1 :]:
        return (*bare(words[links[0] + 1 :]), *bare(words[: links[0]])), "value"
    return words, "value"


def _noun(words: Words) -> str:
    end = next((at for at, word in enumerate(words) if at and word in PREPOSITIONS | RELATIVES), len(words))
    owned = "'s" in words[1:-1] and words[0] != "the"
    return head(words if owned else words[:end])


def _is_description(words: Words) -> bool:
    return words[0] in POSSESSIVES or words[0] == "the" or "'s" in words[1:-1]


def _inverted(clause: Clause) -> Slots | None:
    """ "Tom is my manager" has one value, but "Tom is my friend" leaves room for others."""
    role = undated(clause.rest)
    role = role[: role.index(",")] if "," in role else role
    noun = _noun(role)
    single = noun in ROLES or bool(SINGLING & set(role)) or (role[0] == "the" and "of" in role)
    if not role or noun in SHELLS or not (single or noun in KIN | SEVERAL | PROPERTIES):
        return None
    owner, attribute = owner_and_attribute(role)
    sure = single and noun not in SEVERAL
    mode = mode_of(clause, "one" if sure else "many", "one" if sure or noun in PROPERTIES else "many")
    return Slots(owner, attribute, value(clause.subject), mode)


def _about_person(clause: Clause) -> Slots | None:
    parts = phrases(undated(clause.rest))
    if not parts:
        return None
    preposition, first = parts[0]
    kind = kind_of(first)
    if not preposition and measure(first) == "amount" and (len(first) == 1 or first[-1] == "old"):
        return slots(clause, "age", first[:1], "one")
    if first == ("allergic",):
        return slots(clause, "allergy", after(parts, "to"), "many", "many")
    if preposition == "from":
        return slots(clause, "origin", name_at(first), "unsure")
    if preposition in ("on", "in") and head(first) in ("team", "department", "grade", "plan"):
        return slots(clause, head(first), first, "unsure")
    if preposition in ("at", "with") and clause.cues.changed and names_a("company", first):
        return slots(clause, "employer", first, "one")
    if kind and kind.name in PERSONAL_KINDS and len(bare(first)) <= 2 and not names_a("job", first[-1:]):
        return slots(clause, kind.name, [word for word in first if kind_of([word])] or first, "one")
    if not preposition and (first[0] in ARTICLES or clause.cues.changed) and names_a("job", _role(first)[-1:]):
        return job(clause, first, name_at(after(parts, "at", "with", "for")), "unsure")
    if first in (("unemployed",), ("retired",), ("self-employed",), ("freelance",)):
        return slots(clause, "employer", first, "one")
    return None


def _role(words: Words) -> Words:
    return words[: words.index("of")] if "of" in words else words


def job(clause: Clause, title: Words, employer: Words, plain: Mode) -> Slots | None:
    """A sentence has one key. Where it names both, the employer is the likelier to be asked about and to change."""
    if employer and head(title) == "student":
        return slots(clause, "school", employer, plain)
    return slots(clause, "employer", employer, plain) if employer else slots(clause, "job", title, plain)


def _placed(clause: Clause) -> Slots | None:
    """ "The standup is at 9:30", "The keys are in the drawer"."""
    parts = phrases(clause.rest)
    if not parts or clause.personal or _noun(clause.subject) in SHELLS:
        return None
    preposition, first = parts[0]
    clause = replace(clause, subject=tuple(word for word in clause.subject if word not in FRESH))
    measured = "frequency" if preposition == "every" and measure(first) == "amount" else measure(first)
    if measured:
        attribute = "time" if preposition == "at" and measured == "amount" and len(first) == 1 else measured
        if attribute == "amount":
            return _described(replace(clause, rest=first))
        return slots(clause, attribute, _schedule(clause.rest), "one")
    if clause.subject[0] == "my" and len(clause.subject) == 2 and head(clause.subject) in PLACEHOLDERS:
        return slots(replace(clause, subject=("I",)), PLACEHOLDERS[head(clause.subject)], name_at(first), "one")
    if (kind := kind_of(first)) and any(map(is_name, first)):
        return slots(clause, kind.name, first, "unsure")
    if preposition in ("in", "at", "on", "under") and (len(first) > 1 or is_name(first[0])):
        return slots(clause, "location", first, "one" if name_at(first) or measure(first[1:]) else "unsure")
    return None


def _schedule(rest: Words) -> list[str]:
    """ "On Monday at 9" is one value."""
    return [word for phrase in phrases(rest) if measure(phrase.words) for word in phrase.words]


def _described(clause: Clause) -> Slots | None:
    subject, rest, noun = clause.subject, clause.rest, _noun(clause.subject)
    parts = phrases(rest)
    measured = measure(rest)
    singled = bool(SINGLING & set(subject))
    if not parts or (noun in SHELLS - {"time"} and not (singled and measured)) or subject[0] in ("a", "an"):
        return None
    first = parts[0].words
    if measured in ("time", "day", "frequency"):
        return slots(clause, measured, _schedule(rest), "one")
    if measured and first[-1] in ("old", "tall", "long", "wide", "high"):
        return slots(clause, "age" if first[-1] == "old" else first[-1], first, "one")
    if not _is_description(subject) and not (measured or (noun in PROPERTIES | ROLES and len(subject) <= 3)):
        return None
    owner, attribute = owner_and_attribute(subject)
    named = name_at(rest) if rest[0] not in ("a", "an") or noun in PROPERTIES | ROLES else ()
    named = (
        () if len(named) == 1 and _is_nationality(named[0]) and noun in KIN | ROLES | SEVERAL else named
    )  # "My wife is Spanish"
    relational = attribute != "value" and owner != ("I",) and subject[0] == "the"
    if not (measured or named or singled or _fills(first, noun, relational)):
        kind = kind_of(first) if len(first) <= 2 else None
        return slots(clause, kind.name, first, "unsure") if kind and kind.name == "color" else None
    several = noun in SEVERAL | KIN - ROLES and not measured and (not singled or noun == "friend")
    plural = subject[-1].islower() and head(subject) != subject[-1] and noun == head(subject) and not measured
    mode = mode_of(
        replace(clause, subject=owner), "unsure" if several or plural else "one", "unsure" if several else "one"
    )
    whole = (
        rest
        if named and is_name(rest[-1]) and "not" not in rest and not set(rest) & {"for", "on", "at", "instead-of"}
        else first
    )
    limit = (
        "" if whole == rest else scope([part for part in phrases(undated(rest)) if part.preposition != "per"], first)
    )
    held = value(undated(whole) or whole)
    return Slots(owner, attribute, held, mode, value(after(parts, "instead-of")), limit) if held else None


def _is_nationality(word: str) -> bool:
    return names_a("language", [word]) or is_a("adj", word)


def _fills(words: Words, noun: str, relational: bool) -> bool:
    """Whether lower-case words are a value ("my role is team lead") and not a remark ("my role is hard")."""
    last = words[-1]
    if not is_ordinary(last) and not last.replace("-", "").isalpha():
        return True
    if not (relational or noun in PROPERTIES):
        return False
    if kind := kind_of(words):
        return kind.name not in ("length", "color") or noun in ("color", "colour", "theme")
    remark = is_a("adj", last) or is_a("adv", last) or form_of(last) in ("past", "gerund")
    if noun in ("branch", "name", "username", "status", "level", "mode", "theme"):
        return len(words) == 1 and (noun != "branch" or not remark or is_a("noun", last))
    return (not remark or (relational and is_a("noun", last))) and words[0] not in ("a", "an")


def _related(clause: Clause) -> Slots | None:
    """ "Is a citizen of Chile", "is afraid of dogs", "is a smoker": there may be more, but each can end."""
    rest = undated(clause.rest)
    at = next((at for at, word in enumerate(rest) if word in PREPOSITIONS), 0)
    if not at:
        return slots(clause, "is", rest, "many", "many") if len(rest) <= 3 else None
    attribute, target = spelt([*bare(rest[:at]), rest[at]]), rest[at + 1 :]
    if at > 3 or not target or target[0] in PRONOUNS:
        return None
    unsure = clause.subject != ("I",) and bool(name_at(target)) and head(rest[:at]) not in SEVERAL
    return slots(clause, attribute, target, "unsure" if unsure else "many", "unsure")
