"""From candidates to leads, each with its chance of being the evidence."""

import math
from dataclasses import dataclass

import numpy as np

from memfs.index.cards import Sort
from memfs.index.search import Search
from memfs.recall.beliefs import Beliefs
from memfs.recall.features import OWN, Candidates, Features, features, of_best
from memfs.recall.finding import Finding
from memfs.recall.leads import Lead, Leads
from memfs.recall.model import Model, by_group, chance
from memfs.records import Fact

FACT_CANDIDATES = 24
FACT_SEEDS = 16
FAINTEST_COSINE = 0.12
ANOTHER_PROJECT = -3.0


@dataclass(frozen=True)
class Gathered:
    """The candidates and all that is known of them, before any weight is applied."""

    parts: np.ndarray
    features: Features
    tied: np.ndarray  # whether anything at all ties it to the query
    absolute: Features  # matches that are not relative to the best one's
    facts: tuple[str, ...] = ()  # the ids of the facts that matched


@dataclass(frozen=True)
class Ranking:
    of: Gathered
    groups: dict[str, np.ndarray]
    shares: np.ndarray


def gather(
    finding: Finding, among: np.ndarray, seeds: dict[int, float], count: int, foreign: np.ndarray | None
) -> Gathered | None:
    """`seeds` are parts that matching facts cite, and how well those facts match."""
    found = [np.array(list(seeds), np.intp), finding.candidates(among if foreign is None else among & ~foreign, count)]
    if foreign is not None:
        found.append(finding.candidates(among & foreign, count // 8))
    parts = np.unique(np.concatenate(found))
    if not len(parts):
        return None
    of = Candidates(finding, parts)
    values = features(of) | {"provenance.fact": np.array([seeds.get(part, 0.0) for part in parts.tolist()])}
    tied = (of.related.max(axis=0) > 0) | (of.cosine[OWN] > FAINTEST_COSINE)
    for name in ("words.exact", "speaker.named", "provenance.fact", "dates.near"):
        tied |= values[name] > 0.3
    absolute = {"held": of.held * np.minimum(of.short[OWN], 1), "related": of.related[OWN]}
    if finding.meaning:
        absolute["cosine"] = of.filled(of.plain @ finding.meaning.query.text)
    return Gathered(parts, values, tied, absolute)


def rank(finding: Finding, gathered: Gathered, model: Model, foreign: np.ndarray | None) -> Ranking:
    groups = by_group(model, finding.catalog.settings(gathered.parts), gathered.features)
    if foreign is not None:
        groups["project"] = ANOTHER_PROJECT * foreign[gathered.parts]
    scores = np.sum(list(groups.values()), axis=0)
    odds = np.exp(scores - scores.max())
    return Ranking(gathered, groups, odds / odds.sum())


def matching_facts(search: Search, finding: Finding, allowed: np.ndarray) -> dict[str, float]:
    """The ids of the facts that match best, each with its match as a share of the best one's."""
    parts = finding.matches(allowed & (finding.catalog["sort"] == Sort.FACT), FACT_CANDIDATES)
    if not len(parts):
        return {}
    found = Candidates(finding, parts, alone=True)
    match = of_best(found.match + 0.2 * found.said_by_named())
    chosen = {int(parts[at]): float(match[at]) for at in np.argsort(-match, kind="stable")[:FACT_SEEDS]}
    return {part.doc.id: chosen[number] for number, part in search.parts(chosen).items()}


def stands_alone(fact: Fact) -> bool:
    """Its words may not be its source's, so it must be ranked by its own."""
    return fact.edited or fact.origin != "local"


def take_leads(ranking: Ranking, leads: Leads, count: int) -> None:
    """Make leads of the best candidates, but for those that nothing ties to the query."""
    of = ranking.of
    order = [at for at in np.argsort(-ranking.shares, kind="stable").tolist() if of.tied[at]][:count]
    facts = {lead.part: lead for lead in leads.facts.values()}
    leads.of_parts(part for part in of.parts[order].tolist() if part not in facts)
    above = {group: (values - values.mean()).round(2).tolist() for group, values in ranking.groups.items()}
    for at in order:
        part = int(of.parts[at])
        lead = facts.get(part) or leads.texts[part]
        lead.share = float(ranking.shares[at])
        lead.why = {group: values[at] for group, values in above.items() if values[at]}


def fact_features(
    finding: Finding, leads: Leads, beliefs: Beliefs, texts: list[Lead] | None = None
) -> dict[Lead, tuple[Lead, dict[str, float]]]:
    """Attach to each text the facts that cite it. Return each fact's best source, and what tells if it answers."""
    by_id: dict[str, list[Lead]] = {}
    for text in texts or leads.texts.values():
        by_id.setdefault(text.doc.id, []).append(text)
    sources: dict[Lead, Lead] = {}
    for lead in leads.of_facts(beliefs.citing(by_id)):
        assert lead.fact
        cited = (text for id in lead.fact.sources if id in by_id for text in by_id[id])
        for text in (text for text in cited if text.spans_of(lead.fact)):
            text.citing.append(lead)
            sources[lead] = max(text, sources.get(lead, text), key=lambda source: source.share)
    if not sources:
        return {}
    parts = np.unique([lead.part for pair in sources.items() for lead in pair if lead.part])
    found = Candidates(finding, parts, alone=True)
    match = dict(zip(parts.tolist(), found.match.tolist(), strict=True))
    return {lead: (source, _of_fact(finding, lead, source, match)) for lead, source in sources.items()}


def _of_fact(finding: Finding, lead: Lead, source: Lead, match: dict[int, float]) -> dict[str, float]:
    assert lead.fact
    theirs = match[source.part]
    own = match.get(lead.part, theirs)
    lead.about = own >= 0.6 * theirs
    return {
        "source": math.log(source.share + 1e-4),
        "quoted": min(sum(stop - start for start, stop in source.spans_of(lead.fact)) / len(source.doc.text), 1),
        "match": own,
        "match_over_source": own - theirs,
        "best_of_source": float(own >= max(match.get(other.part, 0) for other in source.citing)),
        "siblings": math.log(len(source.citing)),
        "length": math.log(len(lead.doc.text) / 100 + 0.1),
        "weight": lead.fact.weight,
        "when": float("when" in finding.query.wants),
    }


def share_with_facts(found: dict[Lead, tuple[Lead, dict[str, float]]], model: Model) -> None:
    for lead, (source, values) in found.items():
        # A statement is its fact, word for word.
        share = source.share if source.doc.kind == "statement" else min(chance(model.facts, values), source.share)
        lead.share = min(lead.share + share, 1)
        lead.why = lead.why or source.why


def relevance_features(finding: Finding, ranking: Ranking) -> dict[str, float]:
    """How well the best few match in absolute terms, which their shares cannot show."""
    query, best = finding.query, np.argsort(-ranking.shares)[:10]
    return {name: float(values[best].max()) for name, values in ranking.of.absolute.items()} | {
        "named": float(bool(query.speakers)),
        "personal": float(not query.wants.isdisjoint(("own", "shared"))),
        "words": math.log(len(query.words)),
    }
