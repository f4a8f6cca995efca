"""Choosing what to show. Every choice compares a lead's chance of holding the answer with the tokens it costs."""

import math
import re
from collections.abc import Callable, Iterable, Sequence

from memfs.recall.leads import Lead
from memfs.recall.model import Model, chance
from memfs.recall.results import Decision
from memfs.recall.words import STOP_WORDS
from memfs.text.tokens import counted

# A lead is shown if a whole budget of its like would hold this much of the answer.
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

Cost = Callable[[Lead], int]


def is_compact(lead: Lead) -> bool:
    return lead.doc.layer in ("fact", "page", "skill")


def route(leads: Sequence[Lead], cost: Cost, budget: int, model: Model, steps: list[Decision]) -> list[Lead]:
    """Facts and pages; if they do not suffice, the words that they came from; then whatever else was found."""
    # A procedure is no answer, so it loses to any text that repeats the task's words. Someone vouched for it, though.
    offered = [lead for lead in leads if lead.doc.layer == "skill" and lead.tie >= SIMILAR_TASK][:1]
    chosen = _evidence(contenders(leads), cost, PRICE / budget, model, steps)
    return chosen if any(lead.doc.layer == "skill" for lead in chosen) else [*chosen, *offered]


def _evidence(leads: Sequence[Lead], cost: Cost, price: float, model: Model, steps: list[Decision]) -> list[Lead]:
    compact = worthwhile([lead for lead in leads if is_compact(lead)], cost, price)
    enough = chance(model.sufficiency, sufficiency_features(leads, compact)) if compact else 0.0
    steps.append(Decision("compact", f"{counted(len(compact), 'fact or page', 'facts and pages')} suffice?", enough))
    if enough >= SUFFICIENT:
        steps.append(Decision("stop", "facts and pages suffice"))
        least = BESIDE_THE_ANSWER * max(lead.share for lead in compact)
        return [lead for lead in compact if lead.share >= least or lead.via]

    shown = set(compact)
    texts = [lead for lead in leads if not is_compact(lead)]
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
    return _without_repeats(compact, quoted) or list(leads[:1])


def contenders(leads: Sequence[Lead]) -> list[Lead]:
    """Without those that both match faintly and rank far below the best."""
    best = max((lead.share for lead in leads), default=0)
    return [lead for lead in leads if lead.tie >= FAINT or lead.share >= FAR_BELOW * best or lead.via]


def worthwhile(leads: Iterable[Lead], cost: Cost, price: float) -> list[Lead]:
    return [lead for lead in leads if lead.worth >= price * (cost(lead) + ATTENTION)]


def sufficiency_features(leads: Sequence[Lead], compact: Sequence[Lead]) -> dict[str, float]:
    shown = set(compact)
    texts = [lead for lead in leads if not is_compact(lead)]
    # What each text may hold that the shown facts do not.
    unsaid = [0 if _restated(text, shown) else text.share - _through_facts(text, shown) for text in texts]
    return {
        "unsaid": math.log(sum(unsaid) + 0.01),
        "most_unsaid": max(unsaid, default=0),
        "best_fact": max(lead.share for lead in compact),
    }


def within_limits(leads: Iterable[Lead], every_outdated: bool) -> list[Lead]:
    """Without repeated words, a long past, or a crowd from other projects."""
    kept, said = [], set()
    room = {"outdated": math.inf if every_outdated else MOST_OUTDATED, "another project": MOST_FOREIGN}
    for lead in leads:
        wording = (is_compact(lead), lead.status, lead.doc.speaker, " ".join(lead.doc.text.lower().split()))
        limits = [name for name in room if name in (lead.status, lead.via)]
        if wording not in said and all(room[name] > 0 for name in limits):
            kept.append(lead)
            said.add(wording)
            for name in limits:
                room[name] -= 1
    return kept


def _through_facts(text: Lead, shown: set[Lead]) -> float:
    return min(sum(lead.share for lead in text.citing if lead in shown), text.share)


def _restated(text: Lead, shown: set[Lead]) -> bool:
    """Whether the shown facts say all that the text does, or what a person put in its place."""
    facts = [lead for lead in text.citing if lead in shown]
    if not facts or text.doc.kind == "statement" or (text.doc.kind == "tool_call" and len(text.doc.text) < SHORT_CALL):
        return bool(facts)
    said = _content(text.doc.text)
    restated = _content(" ".join(lead.doc.text for lead in facts))
    # Words that no longer hold are not worth a second telling, unless the query is about the rest of the text.
    past = text.status in ("corrected", "outdated") and all(lead.has_authority for lead in text.citing if lead.about)
    return (past and any(lead.about for lead in facts)) or (bool(said) and said <= restated)


def _content(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower())) - STOP_WORDS


def _without_repeats(compact: Sequence[Lead], quoted: Sequence[Lead]) -> list[Lead]:
    """A quote takes the place of the facts drawn from it. A fact that stays goes just ahead of its quote."""
    drawn = {lead: text for text in sorted(quoted, key=lambda text: text.share) for lead in text.citing}
    kept = [lead for lead in compact if lead not in drawn or lead.has_authority]
    for lead in kept:
        if lead in drawn and lead.status == drawn[lead].status:
            lead.share = max(lead.share, drawn[lead].share * 1.001)
    return [*kept, *quoted]
