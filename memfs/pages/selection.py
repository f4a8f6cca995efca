"""Which of a topic's facts its scenes have room for. The others are still recalled."""

import heapq
from collections.abc import Iterator, Sequence

from memfs.pages.duplicates import Shown, key_words
from memfs.records import Fact

TOPIC_WORDS = 9_000  # of distilled facts
PROJECT_WORDS = 4_900  # for all projects together
HEADING_WORDS = 30  # what a project's titles and headings take of that
EARLIER_BULLETS = 30
EARLIER_WRITTEN = 3  # on one of the writer's pages
NEWS = 0.15  # the weight that a fact gains if none of its words is on a page yet
WORD_COST = 0.001  # and loses for each word that it takes


def project_room(wanted: Sequence[int]) -> int:
    """The most words that any project may show, given what each would. Small ones leave the rest to large ones."""
    left = PROJECT_WORDS
    for done, words in enumerate(sorted(wanted)):
        share = max(left // (len(wanted) - done) - HEADING_WORDS, 0)
        if words > share:
            # In steps, so that one more fact in a small project seldom reshapes the others.
            return share - share % (100 if share >= 1000 else 10)
        left -= words + HEADING_WORDS
    return PROJECT_WORDS


def chosen(facts: Sequence[Fact], required: frozenset[str], room: int) -> list[Fact]:
    """Without repeats, older definitions of a term, and what does not fit. `facts` come best first."""
    definitions = {_term(fact): fact for fact in sorted((fact for fact in facts if fact.kind == "term"), key=when)}
    earlier = sorted((fact for fact in facts if fact.status == "superseded"), key=when)
    too_old = {fact.id for fact in earlier[: -EARLIER_WRITTEN if any(f.rank for f in facts) else -EARLIER_BULLETS]}
    kept, optional, shown = [], [], Shown()
    for fact in sorted(facts, key=lambda fact: fact.id not in required):
        if fact.id not in required and fact.id in too_old:
            continue
        # What someone asked to have remembered is not ours to leave out, and the writer keeps its own budget.
        if fact.id in required or fact.rank or fact.is_summary or fact.origin not in ("local", "model"):
            kept.append(fact)
        elif (fact.kind == "term" and definitions[_term(fact)] is not fact) or shown.repeats(fact):
            continue
        else:
            optional.append(fact)
        shown.add(fact)
    return kept + (optional if sum(map(_words, optional)) <= room else list(_fitting(optional, room)))


def when(fact: Fact) -> tuple[str, int, str]:
    return fact.said_at, fact.position, fact.id


def _fitting(facts: Sequence[Fact], room: int) -> Iterator[Fact]:
    """Where not all fit, a short note on a new matter beats a fifth on an old one."""
    said: set[str] = set()

    def rank(place: int) -> tuple[float, int]:
        words = key_words(facts[place].text)
        news = len(words - said) / max(len(words), 1)
        return WORD_COST * _words(facts[place]) - facts[place].weight - NEWS * news, place

    # A fact's rank only worsens as the pages fill, so it is worked out again only when it comes to the top.
    waiting = sorted(map(rank, range(len(facts))))
    while waiting:
        _, place = heapq.heappop(waiting)
        if _words(facts[place]) > room:
            continue
        if waiting and (now := rank(place)) > waiting[0]:
            heapq.heappush(waiting, now)
            continue
        room -= _words(facts[place])
        said |= key_words(facts[place].text)
        yield facts[place]


def _words(fact: Fact) -> int:
    return fact.text.count(" ") + 2  # with its bullet


def _term(fact: Fact) -> frozenset[str]:
    """The last two words of what it defines: "Nightly staging tables" and "Staging tables" are one term."""
    words = fact.text.partition("“")[2] if "“" in fact.text[:60] else fact.text
    term = words.partition(": ")[0].partition(" (")[0].partition(" is ")[0].partition(" means ")[0]
    return key_words(" ".join(term.replace("-", " ").split()[-2:]))
