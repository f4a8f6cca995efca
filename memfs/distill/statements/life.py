"""Verbs for where people live and work, and whom with. Many wordings lead to one attribute."""

from dataclasses import replace

from memfs.distill.statements.clauses import Clause
from memfs.distill.statements.nouns import Words, head
from memfs.distill.statements.phrases import (
    Frame,
    Phrase,
    Slots,
    after,
    bare,
    measure,
    name_at,
    scope,
    slots,
    value,
    whole_name,
)
from memfs.distill.statements.states import UNITS, job
from memfs.english.kinds import kind_of, names_a
from memfs.english.lexicon import is_known
from memfs.english.places import is_place
from memfs.english.words import listed

STREETS = listed("street st st. road rd avenue ave lane drive boulevard way square")
INDOORS = listed(
    "room floor building desk suite office seat sales marketing finance engineering product support project"
)
SCHOOLS = listed("university college school institute academy mit")
CLUBS = listed("club gym fitness society choir band church league association union team fc library scouts party")
JOBS = listed("job role position post gig offer")
MOTIVES = listed("work school college university studies good family love")
SIDELINES = listed("part-time volunteer side weekend summer freelance")


def _has(words: Words, nouns: frozenset[str]) -> bool:
    return any(word.lower() in nouns for word in words)


def _on_some_days(parts: list[Phrase]) -> str:
    """What holds only at weekends, or only when it rains, does not compete with what holds in general."""
    return scope(
        [
            part
            for part in parts
            if part.preposition in ("during", "when")
            or measure(part.words) == "day"
            or head(part.words) in ("evening", "night", "summer", "winter")
        ]
    )


def _home(clause: Clause, parts: list[Phrase]) -> Slots | None:
    targets = [part for part in parts if part.preposition in ("in", "to", "into", "at", "on", "near", "")]
    named = [(part.preposition, name) for part in targets if (name := name_at(part.words))]
    for preposition, name in named:
        if head(name) not in STREETS and not _has(name[:1], INDOORS) and not measure(name):
            vague = preposition in ("near", "at", "on") and not is_place(" ".join(name))
            return slots(
                clause, "home", name, "unsure" if vague else "one", "unsure" if vague else "one", _on_some_days(parts)
            )
    dwelling = targets[0].words if targets else ()
    return slots(clause, "dwelling", dwelling, "unsure") if names_a("dwelling", dwelling[-1:]) else None


def live(clause: Clause, parts: list[Phrase]) -> Slots | None:
    if clause.tense == "past" and clause.verb != "settle":
        return None
    company = after(parts, "with") or (("alone",) if "alone" in clause.rest else ())
    return _home(clause, parts) or slots(
        clause, "lives with", company, "many", "one" if clause.cues.moving else "unsure"
    )


def occupy(clause: Clause, parts: list[Phrase]) -> Slots | None:
    """People live where they rent, but may buy a house that they do not live in."""
    thing, town = after(parts, ""), name_at(after(parts, "in", "near"))
    if not town or not (names_a("dwelling", thing[-1:]) or head(thing) in ("place", "home", "room")):
        return None
    renting = clause.verb in ("rent", "share")
    if (renting and clause.tense == "past") or _has(thing, listed("holiday vacation summer second rental investment")):
        return None
    return slots(clause, "home", town, "one" if clause.cues.moving else "unsure", "one" if renting else "unsure")


def move(clause: Clause, parts: list[Phrase]) -> Slots | None:
    target, origin, moved = after(parts, "to", "into"), name_at(after(parts, "from")), after(parts, "")
    if (
        clause.tense != "past"
        or clause.negated
        or clause.passive
        or (moved and not _has(moved, listed("house here back there")))
    ):
        return None
    clause = clause.but(changed=True)
    if head(target) in UNITS:
        return slots(clause, "team", target, "one")
    name = " ".join(name_at(target))
    if (name and not is_place(name) and kind_of(name_at(target))) or not (found := _home(clause, parts)):
        return None
    # "We moved to Larch" and "we moved to NuBuild" may be about tools.
    branded = bool(name) and (is_known(name.lower()) or not name.istitle() or bool(after(parts, "for")))
    unclear = branded and not is_place(name) and clause.cues.plural and clause.verb == "move"
    purpose = after(parts, "for")  # "to Overcast for podcasts", but "to Alderby for work"
    unclear = unclear or bool(purpose and not _has(purpose, JOBS | MOTIVES))
    return replace(found, previous=value(origin), mode="unsure" if unclear else found.mode)


def work(clause: Clause, parts: list[Phrase]) -> Slots | None:
    if clause.tense != "present":
        return None
    employer, title, limit = after(parts, "at", "for", "by"), after(parts, "as"), _on_some_days(parts)
    if _has(clause.rest, SIDELINES) and (employer or title):
        clause = clause.but(added=True)
    if name := name_at(employer):
        return slots(clause, "employer", name, "one", limit=limit)
    if title:
        return slots(clause, "job", title, "one", limit=limit)
    place = after(parts, "from", "in", "at") or after(parts, "")
    if _has(place, listed("home office remotely remote hybrid")) and not name_at(place):
        return slots(clause, "work arrangement", place, "unsure", limit=limit)
    if (within := after(parts, "in")) and not kind_of(within):
        return slots(clause, "work location" if name_at(within) else "field", within, "unsure")
    return None


def join(clause: Clause, parts: list[Phrase]) -> Slots | None:
    """A bare name that one joins is taken for a firm, unless it sounds like a club or a school."""
    thing, title = after(parts, ""), after(parts, "as")
    if clause.tense != "past" or clause.negated or "over" in clause.rest:
        return None
    is_job = head(thing) in JOBS or (clause.verb == "hire" and bool(clause.passive)) or names_a("job", title[-1:])
    if clause.verb == "join" and head(thing) in UNITS:
        return slots(clause, "team", thing, "unsure")
    if not (is_job or clause.verb == "join" or (clause.verb == "start" and not thing)):
        return None
    if head(thing) == "offer" and clause.verb not in ("accept", "take"):
        return None
    if _has((*thing, *title), SIDELINES):
        clause = clause.but(added=True)
    if is_job:
        return job(
            clause, title, name_at(thing if clause.verb == "join" else after(parts, "at", "with", "by", "from")), "one"
        )
    name = whole_name(thing or after(parts, "at"))
    if _has(name, SCHOOLS):
        return slots(clause, "school", name, "unsure")
    kind = kind_of(name)
    if (
        thing[:1] == ("the",)
        or after(parts, "for", "on", "at" if thing else "")
        or _has(name, CLUBS)
        or (kind and kind.name in ("pastime", "messenger", "video service"))
    ):
        return None
    return slots(clause, "employer", name, "one")


def leave(clause: Clause, parts: list[Phrase]) -> Slots | None:
    thing = after(parts, "")
    if clause.tense != "past" or clause.negated or (clause.verb in ("fire", "lay") and not clause.passive):
        return None
    if (clause.verb == "lose" and head(thing) != "job") or measure(after(parts, "at", "around")):
        return None
    name = name_at(after(parts, "at", "from", "by")) if not thing or head(thing) in JOBS else whole_name(thing)
    if is_place(" ".join(name)) or names_a("pastime", name):
        return None
    if name or bare(thing) == ("job",) or (not parts and clause.verb in ("retire", "resign", "lay", "fire")):
        return Slots(clause.subject, "employer", value(name), "end")
    return None


def promote(clause: Clause, parts: list[Phrase]) -> Slots | None:
    return slots(clause, "job", after(parts, "to"), "one") if clause.passive and not clause.negated else None


def report(clause: Clause, parts: list[Phrase]) -> Slots | None:
    direct = clause.tense == "present" and not after(parts, "")
    return slots(clause, "manager", name_at(after(parts, "to")), "one") if direct else None


def study(clause: Clause, parts: list[Phrase]) -> Slots | None:
    if clause.verb == "major":
        return slots(clause, "major", after(parts, "in"), "one") if clause.tense == "present" else None
    school = name_at(after(parts, "at", "to") or after(parts, ""))
    if clause.verb == "transfer" and (_has(school, SCHOOLS) or (school == clause.rest[1:][:1] and len(parts) == 1)):
        return slots(clause, "school", school, "one")
    attends = _has(school, SCHOOLS) or (clause.verb == "study" and after(parts, "at"))
    return slots(clause, "school", school, "unsure") if attends and clause.tense == "present" else None


def marry(clause: Clause, parts: list[Phrase]) -> Slots | None:
    partner = name_at(after(parts, "to", "with", "from", ""))
    if clause.verb == "date":
        return slots(clause, "partner", partner, "one") if clause.tense == "present" else None
    if clause.verb in ("break", "split"):
        return Slots(clause.subject, "partner", value(partner), "end") if partner and "up" in clause.rest else None
    if partner and clause.verb == "marry":
        whole = clause.rest[1:] if clause.rest[0] == "to" and len(parts) == 1 else partner
        return slots(clause, "spouse", whole, "one")
    state = {"marry": "married", "divorce": "divorced", "engage": "engaged", "separate": "separated"}[clause.verb]
    return None if after(parts, "in", "with", "") else slots(clause, "relationship status", [state], "one")


def commute(clause: Clause, parts: list[Phrase]) -> Slots | None:
    goal = bare(after(parts, "to"))
    if clause.tense != "present" or (clause.verb != "commute" and goal not in (("work",), ("office",), ("school",))):
        return None
    means = after(parts, "by") or after(parts, "") or (clause.verb,)
    if after(parts, "") and not names_a("transport", means):
        return None
    return slots(clause, "commute", means, "unsure", limit=_on_some_days(parts))


FRAMES: dict[Frame, str] = {
    commute: "walk cycle bike drive commute ride take run get",
    live: "live reside base settle",
    move: "move relocate emigrate immigrate",
    occupy: "rent share buy own",
    work: "work employ",
    join: "join start begin get take accept land hire have find",
    leave: "leave quit resign retire lose fire lay",
    promote: "promote",
    report: "report",
    study: "graduate study attend major transfer go enroll enrol",
    marry: "marry divorce engage separate date break split",
}
