"""What the persona shows: pinned facts, then a fair share of each kind of lasting fact, within a small budget."""

import heapq
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from memfs.english.words import words_of
from memfs.records import Fact, Section
from memfs.records.facts import ORDERS, PAGE_WEIGHT
from memfs.text.tokens import estimate_tokens, word_count

BUDGET = 600  # tokens
LINK = 12  # what a line's link and id cost
HEADING = 4
LONGEST_LINE = 50
MOST_PEOPLE = 4
MOST_PROJECTS = 3
ROUTINE = 4  # conversations in which a command must have been run

ABOUT, PREFERENCES, INSTRUCTIONS = "About", "Preferences", "Instructions"
WRITTEN = {"about": ABOUT, "ways": PREFERENCES, "rules": INSTRUCTIONS, "commands": "Daily commands"}
WRITTEN_WORDS = 300
# However often these are told, they describe a moment and not the person.
PASSING = frozenset({"event", "plan", "cause", "problem", "open", "todo", "summary"})
UNNAMED = frozenset({"", "user", "the user", "assistant", "agent"})
CROWDING = 0.06  # the weight that a fact loses for each line already chosen from its section,
SAME_SUBJECT = 0.1  # and for each on the same subject there


def choose(facts: Sequence[Fact], owner: str | None) -> list[Section]:
    """`facts` come best first. Pinned ones are shown even past the budget."""
    shown = [fact for fact in facts if fact.status == "current" and not fact.off_persona]
    if any(fact.persona for fact in shown):
        return _as_written(shown, owner)
    chosen = [fact for fact in shown if fact.pinned]
    waiting = _of_the_main([fact for fact in shown if not (fact.pinned or fact.job) and _belongs(fact)], owner)
    headings = {fact.id: _heading(fact, owner) for fact in chosen + waiting}
    left = BUDGET - sum(map(_cost, chosen)) - HEADING * len({headings[fact.id] for fact in chosen})
    sections = Counter(headings[fact.id] for fact in chosen)
    subjects = Counter((headings[fact.id], fact.topic, fact.section) for fact in chosen if fact.kind not in ORDERS)

    def rank(place: int) -> tuple[float, int]:
        fact, heading = waiting[place], headings[waiting[place].id]
        merit = _merit(fact) - CROWDING * sections[heading] - SAME_SUBJECT * subjects[heading, fact.topic, fact.section]
        return -merit, place

    # A fact's rank only worsens as lines are chosen, so it is worked out again only when it comes to the top.
    ranks = sorted(map(rank, range(len(waiting))))
    while ranks and left > LINK:
        _, place = heapq.heappop(ranks)
        best, heading = waiting[place], headings[waiting[place].id]
        if (cost := _cost(best) + (0 if sections[heading] else HEADING)) > left + HEADING:
            continue
        if ranks and (now := rank(place)) > ranks[0]:
            heapq.heappush(ranks, now)
        elif cost <= left and not any(_restates(best, fact) for fact in chosen):
            chosen.append(best)
            left -= cost
            sections[heading] += 1
            subjects[heading, best.topic, best.section] += best.kind not in ORDERS
    return _sections(chosen, headings)


def _as_written(facts: Sequence[Fact], owner: str | None) -> list[Section]:
    """The writer's choice. Until it has seen a lasting fact that someone stated, that has any room that is left."""
    chosen = [fact for fact in facts if fact.pinned or fact.persona]
    for fact in facts:
        stated = fact.origin in ("agent", "person") and fact.persona is None and not fact.pinned
        if stated and _belongs(fact) and written_words([*chosen, fact]) <= WRITTEN_WORDS:
            chosen.append(fact)
    return _sections(chosen, {fact.id: _heading(fact, owner) for fact in chosen})


def written_words(facts: Sequence[Fact]) -> int:
    """With their bullets, links and headings."""
    headings = {_heading(fact, None) for fact in facts}
    return sum(word_count(fact.text) + 2 for fact in facts) + sum(word_count(each) + 1 for each in headings)


def _belongs(fact: Fact) -> bool:
    vouched = fact.confirmed_at is not None or fact.edited
    if not vouched and (fact.uncertain or fact.weight < PAGE_WEIGHT or _cost(fact) > LONGEST_LINE + LINK):
        return False
    if fact.project and not fact.lasting:
        return fact.kind == "command" and fact.mentions >= ROUTINE
    # An instruction given twice may be the same chore twice.
    return fact.lasting or (fact.kind not in PASSING and fact.mentions >= (3 if fact.kind in ORDERS else 2))


def _of_the_main(facts: list[Fact], owner: str | None) -> list[Fact]:
    """Without the people and projects that come up least: a line each for twenty of them describes nobody."""
    people = Counter(name for fact in facts if (name := _other_person(fact, owner)))
    projects = Counter(fact.project for fact in facts if fact.project)
    main = {None, *dict(people.most_common(MOST_PEOPLE)), *dict(projects.most_common(MOST_PROJECTS))}
    return [fact for fact in facts if _other_person(fact, owner) in main and fact.project in main]


def _other_person(fact: Fact, owner: str | None) -> str | None:
    name = (fact.speaker or "").casefold()
    return None if fact.project or name in UNNAMED or name == (owner or "").casefold() else fact.speaker


def _heading(fact: Fact, owner: str | None) -> str:
    if fact.project:
        return f"Working on {fact.project}"
    own = INSTRUCTIONS if fact.kind in ORDERS else PREFERENCES if fact.kind == "preference" else ABOUT
    return _other_person(fact, owner) or WRITTEN.get(fact.persona or "", own)


def _merit(fact: Fact) -> float:
    vouched = fact.confirmed_at is not None or fact.edited or fact.origin == "person"
    return fact.weight + 0.05 * min(fact.mentions - 1, 3) + 0.3 * vouched - 0.003 * _cost(fact)


def _cost(fact: Fact) -> int:
    return estimate_tokens(fact.text) + LINK


def _restates(fact: Fact, other: Fact) -> bool:
    if fact.speaker != other.speaker or fact.project != other.project:
        return False
    if fact.key and fact.value and (fact.key, fact.value, fact.mode) == (other.key, other.value, other.mode):
        return True
    words, others = _words(fact.text), _words(other.text)
    return words <= others and len(others - words) != 1  # a single further word may be "not"


@lru_cache(maxsize=1024)
def _words(text: str) -> frozenset[str]:
    return frozenset(words_of(text))


def _sections(chosen: list[Fact], headings: dict[str, str]) -> list[Section]:
    """In an order that a new line does not disturb, since the persona is part of a cached prompt."""
    first = tuple(WRITTEN.values())
    used = {headings[fact.id] for fact in chosen}
    ordered = sorted(chosen, key=lambda fact: (fact.said_at, fact.position, fact.id))
    return [
        Section(heading, tuple(fact for fact in ordered if headings[fact.id] == heading))
        for heading in [*(name for name in first if name in used), *sorted(used - set(first))]
    ]
