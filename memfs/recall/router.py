"""Choosing what to show. Every choice compares a lead's chance of holding the answer with the tokens it costs."""

import math
from collections.abc import Callable, Iterable, Sequence

from memfs.recall.leads import Lead
from memfs.recall.model import Model, chance
from memfs.recall.results import Decision
from memfs.recall.words import plain_words
from memfs.text.tokens import counted

# A lead is shown if a whole budget of its like would hold this much of the answer.
PRICE = 0.06
SUFFICIENT = 0.9
COVERED = 0.97
MOST_OUTDATED = 3
MOST_FOREIGN = 2

Cost = Callable[[Lead], int]


def is_compact(lead: Lead) -> bool:
    return lead.doc.layer in ("fact", "page", "skill")


def route(leads: Sequence[Lead], cost: Cost, budget: int, model: Model, steps: list[Decision]) -> list[Lead]:
    """Facts and pages; if they do not suffice, the words that they came from; then whatever else was found."""
    price = PRICE / budget
    compact = worthwhile([lead for lead in leads if is_compact(lead)], cost, price)
    enough = chance(model.sufficiency, sufficiency_features(leads, compact)) if compact else 0.0
    steps.append(Decision("compact", f"{counted(len(compact), 'fact or page', 'facts and pages')} suffice?", enough))
    if enough >= SUFFICIENT:
        steps.append(Decision("stop", "facts and pages suffice"))
        return compact

    shown = set(compact)
    texts = [lead for lead in leads if not is_compact(lead)]
    sources = [text for text in texts if shown.intersection(text.citing)]
    quoted = [text for text in sources if _adds_to_facts(text, shown, cost, price)]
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


def worthwhile(leads: Iterable[Lead], cost: Cost, price: float) -> list[Lead]:
    return [lead for lead in leads if lead.share >= price * cost(lead)]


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
    if not facts or text.doc.kind == "statement":
        return bool(facts)
    said = set(plain_words(text.doc.text))
    restated = set(plain_words(" ".join(lead.doc.text for lead in facts)))
    corrected = text.status == "corrected" and len(text.citing) == 1
    return corrected or (bool(said) and said <= restated)


def _adds_to_facts(text: Lead, shown: set[Lead], cost: Cost, price: float) -> bool:
    if _restated(text, shown):
        return False
    saved = sum(cost(lead) for lead in text.citing if lead in shown and not _has_authority(lead))
    return text.share - _through_facts(text, shown) >= price * (cost(text) - saved)


def _has_authority(lead: Lead) -> bool:
    """Whether the fact tells more than its source: that a person vouches for it, or that it is the current value."""
    fact = lead.fact
    return bool(fact and (fact.edited or fact.pinned or fact.origin != "local" or (fact.key and lead.about)))


def _without_repeats(compact: Sequence[Lead], quoted: Sequence[Lead]) -> list[Lead]:
    """A quote takes the place of the facts drawn from it. A fact that stays goes just ahead of its quote."""
    drawn = {lead: text for text in sorted(quoted, key=lambda text: text.share) for lead in text.citing}
    kept = [lead for lead in compact if lead not in drawn or _has_authority(lead)]
    for lead in kept:
        if lead in drawn and lead.status == drawn[lead].status:
            lead.share = max(lead.share, drawn[lead].share * 1.001)
    return [*kept, *quoted]
