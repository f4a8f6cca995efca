"""What a person is: an age, an occupation, a diet."""

from memfs.distill.statements.clauses import Clause
from memfs.distill.statements.nouns import Words, head
from memfs.distill.statements.phrases import (
    Phrase,
    Slots,
    after,
    bare,
    measure,
    name_at,
    phrases,
    slots,
    undated,
    whole_name,
)
from memfs.english.kinds import kind_of, names_a
from memfs.english.lexicon import verb
from memfs.english.words import ARTICLES, listed
from memfs.records.facts import Mode

UNITS = listed("team department division squad")
STATES = listed("diet religion hours shift") | {"eating plan", "relationship status", "school year", "time zone"}
# Often held beside a job.
CALLINGS = listed("writer musician artist photographer coach driver trainer baker actor tutor instructor head lead")
VISITED = listed("bank pastime car carrier dwelling")  # one may be at these as a customer
UNPAID = listed("volunteer amateur hobby aspiring part-time home")


def state(clause: Clause) -> Slots | None:
    parts = phrases(undated(clause.rest))
    if not parts:
        return None
    preposition, first = parts[0]
    kind = kind_of(first)
    if kind and kind.name in STATES and len(bare(first)) <= 2 and not names_a("job", first[-1:]):
        return slots(clause, kind.name, [word for word in first if kind_of([word])] or first, "one")
    return _where(clause, parts) if preposition else _what(clause, parts)


def _what(clause: Clause, parts: list[Phrase]) -> Slots | None:
    first = parts[0].words
    if first[0].isalnum() and measure(first) == "amount" and (len(first) == 1 or first[-1] == "old"):
        return slots(clause, "age", first[:1], "one")
    if measure(first) == "amount" and head(first) in ("kg", "kilo", "lb", "lbs", "pound", "stone"):
        return slots(clause, "weight", first, "one")
    if first == ("allergic",):
        return slots(clause, "allergy", after(parts, "to"), "many", "many")
    title = first[: first.index("of")] if "of" in first else first
    if (first[0] in ARTICLES or clause.cues.changed) and names_a("job", title[-1:]) and not UNPAID & set(title):
        employer = name_at(after(parts, "at", "with", "for"))
        beside = head(title) in CALLINGS and len(bare(first)) == 1 and not employer and not clause.cues.working
        return job(clause.but(changed=False) if beside else clause, first, employer, "unsure")
    doer = first[1] if len(first) == 2 and first[0] in ARTICLES and first[1].endswith("er") else ""
    if doer and (doing := verb(doer[:-2] + "ing")):
        # A smoker smokes, so "quit smoking" ends it.
        ended = Slots(clause.subject, doing[0], None, "end")
        return ended if clause.negated else slots(clause, doing[0], doing[:1], "many", "many")
    return None


def _where(clause: Clause, parts: list[Phrase]) -> Slots | None:
    preposition, first = parts[0]
    name = whole_name(first)
    if preposition in ("on", "in") and head(first) in UNITS | {"grade", "plan"}:
        return slots(clause, "team" if head(first) in UNITS else head(first), first, "unsure")
    if not clause.cues.changed or not name or after(parts, "for", "on", "with" if preposition != "with" else ""):
        return None
    # "I am in Rome now" may be about an afternoon, unless the sentence speaks of moving.
    maker = preposition == "at" and (kind := kind_of(name)) and kind.name not in VISITED
    if preposition in ("at", "with") and (
        clause.cues.working or after(parts, "as") or names_a("company", name) or maker
    ):
        return slots(clause, "employer", name, "one")
    return None


def job(clause: Clause, title: Words, employer: Words, plain: Mode) -> Slots | None:
    """A sentence has one key. Where it names both, the employer is the likelier to be asked about and to change."""
    if employer and head(title) == "student":
        return slots(clause, "school", employer, plain)
    return slots(clause, "employer", employer, plain) if employer else slots(clause, "job", title, plain)
