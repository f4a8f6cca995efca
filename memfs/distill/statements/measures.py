"""Statements whose value is a number, a time or a day. The rest of the sentence is the attribute."""

from memfs.distill.statements.clauses import Clause
from memfs.distill.statements.nouns import PRONOUNS, RELATIVES, Words, is_name
from memfs.distill.statements.phrases import Phrase, Slots, bare, measure, phrases, slots, spelt, timeless
from memfs.english.lexicon import is_a
from memfs.english.normal import singular
from memfs.english.words import listed

# The verb says what is measured, whatever the unit.
DIMENSIONS = listed("weigh cost earn make pay charge last expire time take")
# These take one number or time. Other verbs can take several: one may swim on Mondays and on Fridays.
SINGLE = DIMENSIONS | listed(
    "measure start begin end finish open close wake get default hold seat contain employ allow require limit cap set "
    "wear sleep renew leave depart arrive retain keep retry"
)
UNITS = listed(
    "second minute hour day week month year night mg g kg kilo kilogram lb pound ml mcg iu euro dollar percent"
)
EACH = listed("a an per each every daily weekly monthly")
LONGEST = 9  # words after the verb; in a longer clause a number is seldom the point


def measured(clause: Clause) -> Slots | None:
    """Wakes up at 6, pays $900 in rent, listens on port 8080."""
    # How long a thing is kept is a value. How long a person has done something is not.
    rest = timeless(clause.rest) if clause.personal else clause.rest
    if len(rest) > LONGEST or (RELATIVES | PRONOUNS - {"one"}) & set(rest):
        return None
    parts = [part for part in phrases(rest) if part.preposition not in ("since", "instead-of")]
    found = ((part, at) for part in parts if (at := _measure_at(part)) is not None)
    # In "20 mg every day" the amount is the value.
    part, at = min(found, key=lambda place: place[0].preposition == "every", default=(None, 0))
    if not part:
        return None
    label, amount = bare(part.words)[:at], bare(part.words)[at:]
    what = _dimension(part.preposition, amount)
    others = [word for other in parts if other is not part for word in bare(other.words) if singular(word) not in UNITS]
    return _of_verb(clause, what, amount, [*label, *others])


def count_of(amount: Words) -> str | None:
    """The attribute for "nine people", which counts things where "nine days" measures."""
    counts = len(amount) == 2 and measure(amount) == "amount" and is_a("noun", singular(amount[1]))
    return f"number of {amount[1]}" if counts and singular(amount[1]) not in UNITS else None


def _of_verb(clause: Clause, what: str, amount: Words, about: list[str]) -> Slots | None:
    counted = [word for word in amount[1:] if word.isalpha() and word not in EACH | {"of"}] if what == "amount" else []
    about = [word for word in counted if singular(word) not in UNITS] + about
    if clause.verb in ("last", "take") and not clause.personal and what == "amount" and not about:
        attribute = "value"  # as "the trial is 14 days" has it
    elif clause.verb in ("take", "pay") and what == "amount" and about and clause.personal:
        attribute = spelt(about)  # as "my rent is $900" has it
    elif clause.verb in ("earn", "make") and what == "amount" and not about and clause.personal:
        attribute = "salary"
    else:
        unit = [] if clause.verb in SINGLE or about else counted
        attribute = spelt([clause.verb, *about, *unit, *([] if what == "amount" else [what])])
    single = (clause.verb in SINGLE and what != "day") or clause.tense == "order" or what == "frequency"
    return slots(clause, attribute, amount, "one" if single else "unsure")


def _measure_at(part: Phrase) -> int | None:
    words = bare(part.words)
    if part.preposition == "from" or words[0] == "one":
        return None
    return next((at for at in range(len(words)) if measure(words[at:]) and not (at and is_name(words[at - 1]))), None)


def _dimension(preposition: str, amount: Words) -> str:
    what = measure(amount) or "amount"
    if what == "amount" and (preposition == "every" or amount[0] in ("once", "twice") or "times" in amount):
        return "frequency"
    return "time" if what == "amount" and preposition == "at" and len(amount) == 1 else what
