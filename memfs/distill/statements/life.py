"""Verbs for where people live and work, and whom with. Many wordings lead to one attribute."""

from collections.abc import Callable
from dataclasses import replace

from memfs.distill.statements.clauses import Clause
from memfs.distill.statements.copula import job
from memfs.distill.statements.lexicon import Words, among, head, kind_of, names_a
from memfs.distill.statements.phrases import Phrase, Slots, after, bare, measure, name_at, scope, slots, value
from memfs.facts.places import is_place

Frame = Callable[[Clause, list[Phrase]], Slots | None]
STREETS = among("street st st. road rd avenue ave lane drive boulevard way square")
SCHOOLS = among("university college school institute academy mit")
FIRMS = among("inc inc. ltd ltd. llc gmbh corp corp. corporation company labs technologies systems bank hospital")
UNITS = among("team department division squad")
JOBS = among("job role position post gig offer")
TRAVEL = among("walk cycle bike drive commute ride take run get")


def _has(words: Words, nouns: frozenset[str]) -> bool:
    return any(word.lower() in nouns for word in words)


def _home(clause: Clause, parts: list[Phrase]) -> Slots | None:
    targets = [part.words for part in parts if part.preposition in ("in", "to", "into", "at", "on", "near", "")]
    names = [name for words in targets if (name := name_at(words))]
    streets = [words for words in targets if head(words) in STREETS]
    town = next((name for name in names if head(name) not in STREETS), ())
    limit = scope([part for part in parts if part.preposition == "during" or measure(part.words) == "day"])
    if town:
        return slots(clause, "home", town, "one", limit=limit)
    if streets:
        return slots(clause, "address", streets[0], "one")
    return slots(clause, "dwelling", targets[0], "unsure") if targets and names_a("dwelling", targets[0][-1:]) else None


def live(clause: Clause, parts: list[Phrase]) -> Slots | None:
    if clause.tense == "past" and clause.verb != "settle":
        return None
    if found := _home(clause, parts):
        return found
    company = after(parts, "with") or (("alone",) if "alone" in clause.rest else ())
    return slots(clause, "lives with", company, "many", "unsure")


def occupy(clause: Clause, parts: list[Phrase]) -> Slots | None:
    """People live where they rent, but may buy a house that they do not live in."""
    thing, town = after(parts, ""), name_at(after(parts, "in", "near"))
    if not town or not (names_a("dwelling", thing[-1:]) or head(thing) in ("place", "home", "room")):
        return None
    renting = clause.verb in ("rent", "share")
    if renting and clause.tense == "past":
        return None
    return slots(clause, "home", town, "unsure", "one" if renting else "unsure")


def move(clause: Clause, parts: list[Phrase]) -> Slots | None:
    target, origin = after(parts, "to", "into"), name_at(after(parts, "from"))
    if clause.tense != "past" or clause.negated or (after(parts, "") and "house" not in after(parts, "")):
        return None
    clause = clause.but(changed=True)
    if head(target) in UNITS:
        return slots(clause, "team", target, "one")
    if origin and not target:
        # "Moved here from Rome" does not say where here is.
        return Slots(clause.subject, "home", value(origin), "end")
    name = " ".join(name_at(target))
    if not is_place(name) and kind_of(name_at(target)):
        return None
    found = _home(clause, parts)
    # "We moved to Larch" may be about a tool, and "moved to Sales" about a desk.
    unclear = name and not is_place(name) and (clause.cues.plural or name.lower() in ("sales", "marketing", "finance"))
    return found and replace(found, previous=value(origin), mode="unsure" if unclear else found.mode)


def work(clause: Clause, parts: list[Phrase]) -> Slots | None:
    if clause.tense != "present":
        return None
    employer, title = after(parts, "at", "for", "by"), after(parts, "as")
    limit = scope([part for part in parts if measure(part.words) == "day" or head(part.words) in ("evening", "night")])
    if "part-time" in clause.rest and employer:
        clause = clause.but(added=True)
    if name := name_at(employer):
        return slots(clause, "employer", name, "one", limit=limit)
    if title:
        return slots(clause, "job", title, "one", limit=limit)
    place = after(parts, "from", "in", "at") or after(parts, "")
    if _has(place, among("home office remotely remote hybrid")) and not name_at(place):
        return slots(clause, "work arrangement", place, "unsure", limit=limit)
    if employer[:1] in (("a",), ("an",), ("the",)):
        return slots(clause, "employer", employer, "unsure", limit=limit)
    if head(team := after(parts, "on", "in")) in UNITS:
        return slots(clause, "team", team, "unsure")
    if (within := after(parts, "in")) and within[0] != "the" and not kind_of(within):
        return slots(clause, "work location" if name_at(within) else "field", within, "unsure")
    return None


def join(clause: Clause, parts: list[Phrase]) -> Slots | None:
    """One joins clubs as well as firms, so something else must show that it is a job."""
    thing, title = after(parts, ""), after(parts, "as")
    if clause.tense != "past" or clause.negated or "over" in clause.rest:
        return None
    hired = clause.verb == "hire" and bool(clause.passive)
    is_job = head(thing) in JOBS or hired or names_a("job", title[-1:])
    if clause.verb == "join" and head(thing) in UNITS:
        return slots(clause, "team", thing, "unsure")
    if not (is_job or clause.verb == "join" or (clause.verb == "start" and not thing)):
        return None
    name = name_at(thing if clause.verb == "join" else after(parts, "at", "with", "by", "from"))
    if _has(name, SCHOOLS) and not is_job:
        return slots(clause, "school", name, "unsure")
    if "part-time" in thing or _has((*thing, *title), among("volunteer side weekend summer freelance")):
        clause = clause.but(added=True)
    if head(thing) == "offer" and clause.verb not in ("accept", "take"):
        return None
    if is_job or (name and (clause.verb == "start" or names_a("company", name) or _has(name, FIRMS))):
        return job(clause, title, name, "one")
    return (
        slots(clause, "employer", name, "unsure", "unsure") if name == bare(thing) and thing[:1] != ("the",) else None
    )


def leave(clause: Clause, parts: list[Phrase]) -> Slots | None:
    thing = after(parts, "")
    if clause.tense != "past" or clause.negated or (clause.verb in ("fire", "lay") and not clause.passive):
        return None
    name = name_at(after(parts, "at", "from", "by")) if not thing or head(thing) in JOBS else name_at(thing)
    if clause.verb == "lose" and head(thing) != "job":
        return None
    if is_place(" ".join(name)):
        return None
    if name and (successor := name_at(after(parts, "for"))) and not is_place(" ".join(successor)):
        return Slots(clause.subject, "employer", value(successor), "one", value(name))
    if name or head(thing) == "job" or (not parts and clause.verb in ("retire", "resign", "lay", "fire")):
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
    if clause.verb == "transfer" and _has(school, SCHOOLS):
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
        return slots(clause, "spouse", partner, "one")
    if partner and clause.verb == "divorce":
        return Slots(clause.subject, "spouse", value(partner), "end")
    state = {"marry": "married", "divorce": "divorced", "engage": "engaged", "separate": "separated"}[clause.verb]
    return None if after(parts, "in", "with", "") else slots(clause, "relationship status", [state], "one")


def age(clause: Clause, parts: list[Phrase]) -> Slots | None:
    years = after(parts, "")
    return slots(clause, "age", years[:1], "one") if clause.tense == "past" and measure(years) == "amount" else None


def commute(clause: Clause, parts: list[Phrase]) -> Slots | None:
    goal = bare(after(parts, "to"))
    if clause.tense != "present" or (clause.verb != "commute" and goal not in (("work",), ("office",), ("school",))):
        return None
    means = after(parts, "by") or after(parts, "") or (clause.verb,)
    if after(parts, "") and not names_a("transport", means):
        return None
    days = scope([part for part in parts if measure(part.words) == "day" or part.preposition == "in"])
    return slots(clause, "commute", means, "unsure", limit=days)


def _frames() -> dict[str, list[Frame]]:
    verbs: dict[Frame, str] = {
        commute: " ".join(TRAVEL),
        live: "live reside base settle",
        move: "move relocate emigrate immigrate",
        occupy: "rent share buy own",
        work: "work employ",
        join: "join start begin get take accept land hire have find",
        leave: "leave quit resign retire lose fire lay",
        promote: "promote",
        report: "report",
        study: "study attend major transfer go enroll enrol",
        marry: "marry divorce engage separate date break split",
        age: "turn",
    }
    frames: dict[str, list[Frame]] = {}
    for frame, names in verbs.items():
        for name in names.split():
            frames.setdefault(name, []).append(frame)
    return frames


FRAMES = _frames()
