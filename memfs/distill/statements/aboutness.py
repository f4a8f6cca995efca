"""What a clause is about and whose matter it is, once its value is taken out."""

from itertools import pairwise

from memfs.distill.statements import values
from memfs.distill.statements.clauses import Clause
from memfs.distill.statements.copula import SINGLING
from memfs.distill.statements.matters import CHANGES, LIGHT_OF_THINGS, LIGHT_VERBS, lemma, loose, matter, sense
from memfs.distill.statements.nouns import KIN, PREPOSITIONS, ROLES, SEVERAL, Words, head, is_name, kind_of, names_a
from memfs.distill.statements.phrases import name_at
from memfs.distill.statements.values import Found
from memfs.english.words import PARTICLES, listed
from memfs.facts.outlines import NAME, PLAIN, SCHEDULE

BEGINS = listed(
    "start begin join sign hire enroll enrol adopt choose pick decide register commit install "
    "standardize standardise elect appoint name"
)
ADDS = listed(
    "like love enjoy hate know speak own have buy visit support offer include sell ship deliver accept integrate "
    "available compatible fluent certified allergic friend fan subscribe follow watch play learn teach study volunteer "
    "travel collect grow eat cook bake listen invest donate mentor coach cover target bear"
)
PERSONS = KIN - {"family"} | SEVERAL - listed("hobby goal dream passion project interest skill allergy priority member")
ONE_AT_A_TIME = LIGHT_VERBS | CHANGES | BEGINS | listed("drive ride wear attend date call run") | {""}
OFFERS = listed("support offer accept sell cover target")


def about_of(clause: Clause, subject: Words, said: Words, held: list[Found]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """All that it is about, and the core: the head of the subject, the verb, and what is counted or acted on."""
    types = {each.value.type for each in held}
    person = tuple(subject) == ("I",) or bool(subject and head(subject) in PERSONS | ROLES)
    thing, verb, rest = matter(subject), _verb(clause, person, types), matter(said)
    nouns = matter([each.noun for each in held if each.noun])
    if not (rest or verb) and (person or not subject):
        verb = ["weight"] * ("mass" in types) + ["salary"] * (clause.verb == "make" and types.isdisjoint(SCHEDULE))
    if (subject or clause.subject == ("it",)) and not person and "count" in types and (thing or clause.verb == "be"):
        nouns, rest = [], [word for word in rest if word not in nouns]  # "the quota is 100 requests"
    core = matter(first_phrase(subject))[-1:] or thing[-1:] or nouns or matter(first_phrase(said))[-1:] or rest[-1:]
    # One does many things with a thing, each at its own time, but it has one price and one home.
    needless = nouns or (verb == ["keep"] and "duration" not in types)
    needless = needless or (tuple(subject) == ("I",) and core and types.isdisjoint(SCHEDULE | {"duration", PLAIN}))
    needed = [] if needless else verb
    return (*thing, *verb, *rest), (*core, *nouns, *needed)


def others_in(subject: Words) -> tuple[str, ...]:
    """The people, other than the speaker, whose matter it is."""
    subject = first_phrase(subject)
    kin = [
        word
        for at, word in enumerate(subject)
        if head([word]) in PERSONS | ROLES - {"bank"} and tuple(subject[at + 1 : at + 2]) in ((), ("'s",))
    ]
    owners = [word for word, after in pairwise(subject) if after == "'s" and is_name(word)]
    named = matter(subject) if subject and name_at(subject) == tuple(subject) else []
    doers = [head(subject)] if names_a("job", subject[-1:]) and head(subject) not in PERSONS | ROLES else []
    return (*named, *doers, *(sense(word) for word in (*kin, *owners)))


def is_one_of_many(clause: Clause, said: Words, held: list[Found], purposeful: bool) -> bool:
    """Whether it may be one of many: a meeting, a language that one speaks, a friend."""
    indefinite = said[:1] in (["a"], ["an"], ["another"]) and "new" not in said and clause.verb != "be"
    indefinite = indefinite and not (held and held[0].value.type in ("share", "money"))  # "a 10% discount"
    noun = head(clause.subject)
    if (indefinite and (matter(said[:3]) or loose(said[:3]))) or ("new" in clause.subject and noun in PERSONS - ROLES):
        return True
    if not held or (held[0].value.measures and clause.verb not in OFFERS):
        return False
    if noun in SEVERAL - {"project", "goal"} and not SINGLING & set(clause.subject):
        return True
    kind = kind_of(clause.rest[held[0].start : held[0].end])
    if (kind and not kind.exclusive and not purposeful) or (clause.verb == "get" and clause.tense == "past"):
        return True
    if clause.verb in ("read", "write") and not held[0].preposition and not kind:
        return not clause.ongoing
    if not held[0].preposition and held[0].value.type == NAME and clause.verb not in ONE_AT_A_TIME:
        return True  # whatever else is done to one thing may be done to another: sponsor, import, admire
    if held[0].value.role == "with" and clause.verb not in ("be", "bank", "insure", "go", "do") and clause.personal:
        return True
    if kind and kind.name == "phone" and held[0].preposition == "on" and not clause.personal:
        return True  # an app runs on many
    return bool(ADDS & {clause.verb, *map(lemma, said[:1])}) and not _at_a_place(clause, held)


def first_phrase(words: Words) -> Words:
    start = next((at for at, word in enumerate(words) if word not in PREPOSITIONS | PARTICLES), len(words))
    return words[start : next((at for at in range(start, len(words)) if words[at] in PREPOSITIONS), len(words))]


def _verb(clause: Clause, person: bool, types: set[str]) -> list[str]:
    """Its sense, unless it only links the subject to the value."""
    if clause.verb in ("rename", "rebrand", "promote"):
        return [sense(clause.verb)]
    if (clause.verb, *clause.rest[:1]) == ("go", "by") and person and NAME in types:
        return ["name"]
    if clause.verb in ("extend", "renew") and clause.tense == "past" and "day" in types:
        return ["end"] if head(first_phrase(clause.rest) or clause.subject) not in ("deadline", "date") else []
    light = clause.verb in LIGHT_VERBS | CHANGES | BEGINS - {"start", "begin", "name"} | {"", "meet"}
    of_things = clause.verb in LIGHT_OF_THINGS and (
        not person or clause.tense == "past" or bool(types & {values.ADDRESS, "count"})
    )
    return [] if light or of_things else [sense(clause.verb)]


def _at_a_place(clause: Clause, held: list[Found]) -> bool:
    """One may teach many things, but mostly at one school."""
    return clause.verb in ("teach", "study", "play", "buy", "coach") and held[0].preposition in ("at", "from", "for")
