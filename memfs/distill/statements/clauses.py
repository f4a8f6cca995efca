"""Clauses: who, which verb, and the rest. This is a shallow parser for short statements, and it may find none."""

from dataclasses import dataclass, replace
from typing import Literal

from memfs.distill.statements.nouns import (
    AUXILIARIES,
    DETERMINERS,
    KIN,
    PREPOSITIONS,
    PRONOUNS,
    RELATIVES,
    ROLES,
    SEVERAL,
    UNCHANGING,
    Words,
    head,
    is_name,
)
from memfs.distill.statements.tokens import WHEN, Cues
from memfs.english import lexicon
from memfs.english.lexicon import form_of
from memfs.english.words import BE, MODALS, listed

Tense = Literal["present", "past", "order"]
JOINS = listed(", ; and but so")
REASONS = listed("because although though while whereas which who")
SUBORDINATORS = listed("when whenever once then even what how why where whether")
LENGTHS = listed("day week month year decade age time")
NEGATIONS = listed("not never")
# Common enough as verbs to start a clause with no subject of its own.
EVERYDAY = listed(
    "live work use drive move switch join start have be do go take prefer like love hate eat drink play own run get "
    "buy sell leave quit stop call answer reply respond write keep make deploy study teach speak report avoid give "
    "indent format send set change address refer name put show commit"
)
OF_EVENTS = listed("happen occur start begin run go take last cost expire need")  # "Retros happen on Fridays"
LONGEST_SUBJECT = 20


@dataclass(frozen=True, slots=True)
class Clause:
    subject: tuple[str, ...]
    verb: str
    rest: tuple[str, ...]
    cues: Cues
    tense: Tense = "present"
    negated: bool = False
    passive: str = ""  # the participle, as in "was founded"
    ongoing: bool = False  # "is reading"

    @property
    def personal(self) -> bool:
        return is_person(self.subject)

    def but(self, **cues: bool) -> "Clause":
        return replace(self, cues=replace(self.cues, **cues))


def is_person(subject: Words) -> bool:
    """A bare name may be a person's."""
    if head(subject) in KIN | ROLES | SEVERAL - {"project", "goal"} or tuple(subject) == ("I",):
        return True
    named = subject[2:] if "my" in subject[:1] and head(subject[:2]) in KIN | SEVERAL else subject
    return bool(named) and all(word[0].isupper() and not word[1:].isupper() for word in named)


def clauses(words: Words, cues: Cues) -> list[Clause]:
    found: list[Clause] = []
    start, fronted = 0, tuple[str, ...]()
    joins = [at for at, word in enumerate(words) if word in JOINS | REASONS] + [len(words)]
    for at, following in zip(joins, [*joins[1:], len(words)], strict=True):
        segment, join = words[start:at], words[at] if at < len(words) else ";"
        clause = _clause(segment, cues, found[-1] if found else None)
        if not clause:
            if not segment or (join in (";", ",") and not _within_name(words, start, at)):
                fronted, start = _setting(segment), at + 1
            continue
        after = words[at + 1 : following]
        if join in REASONS or at == len(words) or not after or _clause(after, cues, clause):
            found.append(replace(clause, rest=clause.rest + fronted))
            fronted, start = (), at + 1
            if join in REASONS:
                break
    return found


def _within_name(words: Words, start: int, at: int) -> bool:
    """As the comma is in "the mayor of Portland, Maine"."""
    between_names = at + 1 < len(words) and is_name(words[at - 1]) and is_name(words[at + 1])
    return between_names and words[start] not in PREPOSITIONS


def _setting(words: Words) -> tuple[str, ...]:
    """An opening "At work" or "For the backend" limits what follows. Other openers do not."""
    limits = words and words[0] in ("at", "for", "in", "on") and not WHEN.match(" ".join(words))
    return tuple(words) if limits else ()


def _clause(words: Words, cues: Cues, before: Clause | None) -> Clause | None:
    if not words:
        return None
    if (opening := WHEN.match(" ".join(words))) and words[0].lower() != "today":
        return _clause(words[len(opening[0].split()) :], cues, before)
    if "I" in words[1:6] and (words[0] in PREPOSITIONS or words[0].lower() == "today"):
        start = words.index("I")
        clause = _clause(words[start:], cues, before)
        return clause and replace(clause, rest=clause.rest + _setting(words[:start]))
    if words[0] in SUBORDINATORS or (words[0] in PREPOSITIONS and len(words) > 1 and words[0] != "to"):
        return None
    if _lacks_subject(words):
        ordered = form_of(words[0]) == "base" or words[0] in NEGATIONS
        clause = predicate(before.subject if before else ("I",), words, cues)
        is_order = ordered and (not before or before.tense == "order") and words[0] != "have"
        return replace(clause, tense="order") if clause and is_order else clause
    at = _main_verb(words)
    if not at or (at > 1 and "I" in words[: at - 1]):
        return None
    subject = tuple(words[:at])
    if before and subject == ("it",):
        subject = (_object(before) or subject) if before.personal else before.subject
    elif before and before.personal and subject in (("he",), ("she",), ("they",)):
        subject = before.subject
    return predicate(subject, words[at:], cues)


def _object(clause: Clause) -> tuple[str, ...]:
    """What "it" stands for after "I changed my number" or "I got a new number"."""
    rest = clause.rest
    if not clause.personal or not 1 < len(rest) <= 4 or PREPOSITIONS & set(rest):
        return ()
    return rest if rest[0] in ("my", "the") else ("my", *rest[2:]) if rest[:2] == ("a", "new") else ()


def _lacks_subject(words: Words) -> bool:
    found = lexicon.verb(words[0])
    if len(words) < 2 or not (found or words[0] in NEGATIONS):
        return False
    if not found or words[0] in AUXILIARIES:
        return bool(found) or form_of(words[1]) in ("base", "third")
    if found[1] == "gerund" or words[1] in AUXILIARIES | {"of", "'s"} or BE & set(words[1:5]):
        return False
    if found[1] == "third" and len(words) > 2 and form_of(words[1]) == "base" and words[2] in PREPOSITIONS:
        return found[0] in ("go", "like", "love")  # "deploys happen on Fridays" has its subject
    if found[1] == "past" and found[0] in ("ditch", "drop", "cancel", "replace", "upgrade", "migrate", "rename"):
        return True
    return found[0] in EVERYDAY or (found[1] != "third" and words[1] in DETERMINERS)


def _main_verb(words: Words) -> int | None:
    if words[0] == "I" or words[0] in PRONOUNS - {"this", "that", "her"}:
        return 1
    candidates = range(1, min(len(words), LONGEST_SUBJECT))
    helpers = [at for at in candidates if words[at] in AUXILIARIES | MODALS]
    if helpers and words[0] == "the" and RELATIVES & set(words[2 : helpers[0]]) and words[helpers[-1]] in BE:
        return helpers[-1]  # "The school where Ana was taught is…"
    for at in candidates:
        if at in helpers or (words[at] in NEGATIONS and at + 1 < len(words)):
            return at
        if _could_be_finite(words, at) and (_is_plainly_subject(words[:at]) or not _better_verb_follows(words, at)):
            return at
    return None


def _could_be_finite(words: Words, at: int) -> bool:
    form, before = form_of(words[at]), words[at - 1]
    if before in DETERMINERS | PREPOSITIONS | {"'s"} or words[at] in PREPOSITIONS:
        return False
    plural = before.endswith("s") and (before.islower() or before[:-1].isupper()) and not before.endswith("ss")
    if words[at] in UNCHANGING and words[at + 1 :] and (words[at + 1] in DETERMINERS or words[at + 1][0].isdigit()):
        return True
    plural = plural or (at == 1 and before.endswith("s") and words[at] in OF_EVENTS)
    return form in ("third", "past") or (form == "base" and plural)


def _is_plainly_subject(words: Words) -> bool:
    return len(words) <= 3 and is_person(words) and not (len(words) == 1 and lexicon.is_known(words[0].lower()))


def _better_verb_follows(words: Words, at: int) -> bool:
    """In "the unit tests run nightly" and "the unit tests are slow", "tests" is a noun."""
    after = words[at + 1 :]
    for word in after:
        if word in RELATIVES | {"I", "it", "to"}:
            break
        if word in AUXILIARIES:
            return True
    following = lexicon.verb(after[0]) if len(after) > 1 else None
    if not following or form_of(words[at]) != "third" or after[0] in PREPOSITIONS:
        return False
    this = lexicon.verb(words[at])
    return following[1] != "gerund" and (following[0] in EVERYDAY or not this or this[0] not in EVERYDAY)


def predicate(subject: tuple[str, ...], words: Words, cues: Cues) -> Clause | None:
    """Read auxiliaries and negation up to the verb that carries the meaning."""
    negated, helpers, at = False, list[str](), 0
    while at < len(words) - 1 and (words[at] in NEGATIONS or _helps(words, at)):
        if words[at] in NEGATIONS:
            negated = True
        else:
            helpers.append(words[at])
        at += 1
    found = lexicon.verb(words[at]) if at < len(words) else None
    if at + 2 < len(words) and words[at] == "can" and subject == ("I",) and words[at + 2][0].isdigit():
        return predicate(subject, words[at + 1 :], cues)  # "can lift 70 kg" holds until it changes
    if at < len(words) and words[at] in MODALS:
        return Clause(subject, words[at], tuple(words[at + 1 :]), cues)
    if not found or (found[1] == "gerund" and not helpers):
        return None
    (verb, form), rest = found, tuple(words[at + 1 :])
    if rest[:1] == ("not",) or (verb == "have" and rest[:1] == ("no",)):
        negated, rest = True, rest[1:]
    passive = (form == "past" or verb in UNCHANGING) and bool(helpers) and (helpers[-1] in BE or helpers[-1] == "got")
    past = bool({"was", "were", "did", "had", "got"} & set(helpers)) or (
        not helpers and (form == "past" or verb in UNCHANGING)
    )
    if helpers[:1] in (["has"], ["have"]):
        # "Has lived here for years" still holds; "has been to Rome" is over.
        stative = form == "gerund" or words[at] == "got" or (verb == "be" and not is_person(subject))
        lasting = stative or "since" in rest or ("for" in rest and bool(LENGTHS & {head([word]) for word in rest}))
        past, cues = not lasting, replace(cues, passing=False)
        verb = "have" if words[at] == "got" else verb
    if form == "gerund" and verb in ("move", "go", "join", "leave", "start", "become", "get"):
        verb = "will"  # "is moving to Rome" has not happened yet
    tense: Tense = "past" if past else "present"
    return Clause(subject, verb, rest, cues, tense, negated, words[at] if passive else "", form == "gerund")


def _helps(words: Words, at: int) -> bool:
    word = words[at]
    following = next((other for other in words[at + 1 :] if other not in NEGATIONS), "")
    form = form_of(following)
    if word in BE or word == "got":
        return form in ("past", "gerund") or following in UNCHANGING | {"run"}
    if word in ("do", "does", "did"):
        return form == "base" or following in ("quit", "found")
    return word in ("has", "have", "had") and (form == "past" or following in UNCHANGING | {"become", "come", "run"})
