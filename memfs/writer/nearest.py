"""The current facts that some conversations are likeliest to repeat or end, within a fixed budget."""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import log, sqrt

from memfs.english.normal import stems
from memfs.index.tables import Index
from memfs.records import Fact
from memfs.text.tokens import estimate_tokens
from memfs.writer.condensing import Turn
from memfs.writer.stages import in_order

POOL = 3000  # of the latest facts of each project, and of the person
AT_WORK, IN_CHAT = 1500, 2500  # tokens


def nearest(index: Index, turns: Sequence[Turn]) -> list[Fact]:
    """By shared rare words. A change in a life is often told in none, so in a chat lasting facts come first."""
    events = [event for turn in turns for event in turn.events]
    read = {event.id for event in events}
    scopes = sorted({"", *(event.project or "" for event in events)})
    pool = [fact for scope in scopes for fact in index.facts.in_scope(scope, POOL)]
    pool += [fact for fact in index.facts.held_back() if (fact.project or "") in scopes]
    pool = [fact for fact in pool if not is_redone(fact, read)]
    said = [each for turn in turns for each in turn.said]
    words = _words(each.text for each in said)
    persons = _words(each.text for each in said if each.voice == "person")
    holding = Counter(word for fact in pool for word in stems(fact.text))
    in_chat = any(not event.project for event in events)

    def nearness(fact: Fact) -> float:
        own = stems(fact.text)
        shared = sum(log(1 + len(pool) / holding[word]) * (1 + (word in persons)) for word in sorted(own & words))
        return shared / sqrt(len(own) + 1) + (in_chat and not fact.project and fact.lasting) * log(1 + len(pool))

    chosen, room = [], IN_CHAT if in_chat else AT_WORK
    for fact in sorted(in_order(pool), key=nearness, reverse=True):
        if (room := room - estimate_tokens(fact.text) - 5) < 0:
            break
        chosen.append(fact)
    return in_order(chosen)


def is_redone(fact: Fact, read: set[str]) -> bool:
    """Whether an earlier reading of these very messages made it, and a new one may word it afresh."""
    return bool(fact.job) and not (fact.is_claimed or fact.cites or fact.repeats) and fact.spans[0].source in read


def _words(texts: Iterable[str]) -> frozenset[str]:
    return frozenset[str]().union(*map(stems, texts))
