"""Choosing what to show. Every choice compares a candidate's chance of holding the answer with the tokens it costs."""

import math
import re
from collections.abc import Callable, Iterable, Sequence

from memfs.english.words import STOP_WORDS
from memfs.recall.candidates import Candidate
from memfs.recall.model import Model, chance
from memfs.recall.results import Decision
from memfs.text.tokens import counted

# A candidate is shown if a whole budget of its like would hold this much of the answer.
PRICE = 0.064
ATTENTION = 30  # tokens: every hit costs the reader something, however short it is
SUFFICIENT = 0.96
SIMILAR_TASK = 0.4
FAINT = 0.18
FAR_BELOW = 0.15
BESIDE_THE_ANSWER = 0.05
COVERED = 0.99
SHORT_CALL = 200
MOST_OUTDATED = 3
MOST_FOREIGN = 2
OPENING = 6  # words
WORD = re.compile(r"\w+")

Cost = Callable[[Candidate], int]


def is_compact(candidate: Candidate) -> bool:
    return candidate.doc.layer in ("fact", "page", "skill")


def route(
    candidates: Sequence[Candidate], cost: Cost, budget: int, model: Model, steps: list[Decision]
) -> list[Candidate]:
    """Facts and pages; if they do not suffice, the words that they came from; then whatever else was found."""
    # A procedure is no answer, so it loses to any text that repeats the task's words. Someone vouched for it, though.
    offered = [
        candidate for candidate in candidates if candidate.doc.layer == "skill" and candidate.tie >= SIMILAR_TASK
    ][:1]
    chosen = _evidence(contenders(candidates), cost, PRICE / budget, model, steps)
    return chosen if any(candidate.doc.layer == "skill" for candidate in chosen) else [*chosen, *offered]


def _evidence(
    candidates: Sequence[Candidate], cost: Cost, price: float, model: Model, steps: list[Decision]
) -> list[Candidate]:
    compact = worthwhile([candidate for candidate in candidates if is_compact(candidate)], cost, price)
    enough = chance(model.sufficiency, sufficiency_features(candidates, compact)) if compact else 0.0
    steps.append(Decision("compact", f"{counted(len(compact), 'fact or page', 'facts and pages')} suffice?", enough))
    if enough >= SUFFICIENT:
        steps.append(Decision("stop", "facts and pages suffice"))
        least = BESIDE_THE_ANSWER * max(candidate.share for candidate in compact)
        return [candidate for candidate in compact if candidate.share >= least or candidate.via]

    shown = set(compact)
    texts = [candidate for candidate in candidates if not is_compact(candidate)]
    sources = [text for text in texts if shown.intersection(text.citing)]
    quoted = worthwhile([text for text in sources if not _restated(text, shown)], cost, price)
    covered = min(sum(text.share for text in sources) / max(sum(text.share for text in texts), 1e-9), 1)
    steps.append(
        Decision("provenance", f"{counted(len(quoted), 'source')} quoted; the likely evidence in reach", covered)
    )
    if covered >= COVERED:
        steps.append(Decision("stop", "the facts' sources hold the likely evidence"))
    else:
        rest = worthwhile([text for text in texts if not shown.intersection(text.citing)], cost, price)
        steps.append(Decision("wider search", f"{counted(len(rest), 'more text')} worth their tokens"))
        steps.append(Decision("stop", "nothing else is likely enough to be worth its tokens"))
        quoted += rest
    return _without_repeats(compact, quoted) or list(candidates[:1])


def contenders(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Without those that both match faintly and rank far below the best."""
    best = max((candidate.share for candidate in candidates), default=0)
    return [
        candidate
        for candidate in candidates
        if candidate.tie >= FAINT or candidate.share >= FAR_BELOW * best or candidate.via
    ]


def worthwhile(candidates: Iterable[Candidate], cost: Cost, price: float) -> list[Candidate]:
    likely = (candidate for candidate in candidates if candidate.worth >= price * ATTENTION)  # even if it were free
    return [candidate for candidate in likely if candidate.worth >= price * (cost(candidate) + ATTENTION)]


def sufficiency_features(candidates: Sequence[Candidate], compact: Sequence[Candidate]) -> dict[str, float]:
    shown = set(compact)
    texts = [candidate for candidate in candidates if not is_compact(candidate)]
    # What each text may hold that the shown facts do not.
    unsaid = [0 if _restated(text, shown) else text.share - _through_facts(text, shown) for text in texts]
    return {
        "unsaid": math.log(sum(unsaid) + 0.01),
        "most_unsaid": max(unsaid, default=0),
        "best_fact": max(candidate.share for candidate in compact),
    }


def within_limits(candidates: Iterable[Candidate], every_outdated: bool) -> list[Candidate]:
    """Without repeated words, a long past, or a crowd from other projects."""
    kept: list[Candidate] = []
    alike: dict[tuple[object, ...], list[str]] = {}  # the texts that are kept, by all that is quick to compare
    room = {"outdated": math.inf if every_outdated else MOST_OUTDATED, "another project": MOST_FOREIGN}
    for candidate in candidates:
        doc = candidate.doc
        opening = " ".join(doc.text.split(None, OPENING)[:OPENING]).lower()
        others = alike.setdefault((is_compact(candidate), candidate.status, doc.speaker, opening), [])
        if others and doc.text.lower().split() in (other.lower().split() for other in others):
            continue
        limits = room.keys() & (candidate.status, candidate.via)
        if not limits or all(room[name] > 0 for name in limits):
            kept.append(candidate)
            others.append(doc.text)
            for name in limits:
                room[name] -= 1
    return kept


def _through_facts(text: Candidate, shown: set[Candidate]) -> float:
    return min(sum(candidate.share for candidate in text.citing if candidate in shown), text.share)


def _restated(text: Candidate, shown: set[Candidate]) -> bool:
    """Whether the shown facts say all that the text does, or what a person put in its place."""
    facts = [candidate for candidate in text.citing if candidate in shown]
    if not facts or text.doc.kind == "statement" or (text.doc.kind == "tool_call" and len(text.doc.text) < SHORT_CALL):
        return bool(facts)
    # Words that no longer hold are not worth a second telling, unless the query is about the rest of the text.
    past = text.status in ("corrected", "outdated") and all(
        candidate.has_authority for candidate in text.citing if candidate.about
    )
    return (past and any(candidate.about for candidate in facts)) or _adds_no_word(text, facts)


def _adds_no_word(text: Candidate, facts: Sequence[Candidate]) -> bool:
    said, restated = text.doc.text.lower(), " ".join(fact.doc.text for fact in facts).lower()
    # Nearly always one of its first words is missing, and neither text has to be split.
    if any(word[0] not in restated and word[0] not in STOP_WORDS for word in WORD.finditer(said)):
        return False
    words = set(WORD.findall(said)) - STOP_WORDS
    return bool(words) and words.issubset(WORD.findall(restated))


def _without_repeats(compact: Sequence[Candidate], quoted: Sequence[Candidate]) -> list[Candidate]:
    """A quote takes the place of the facts drawn from it. A fact that stays goes just ahead of its quote."""
    drawn = {candidate: text for text in sorted(quoted, key=lambda text: text.share) for candidate in text.citing}
    kept = [candidate for candidate in compact if candidate not in drawn or candidate.has_authority]
    for candidate in kept:
        if candidate in drawn and candidate.status == drawn[candidate].status:
            candidate.share = max(candidate.share, drawn[candidate].share * 1.001)
    return [*kept, *quoted]
