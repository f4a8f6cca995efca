"""From the shortlist to candidates, each with its chance of being the evidence."""

import math
from collections.abc import Collection
from itertools import compress
from typing import NamedTuple

import numpy as np

from memfs.index.cards import Sort
from memfs.recall.beliefs import Beliefs
from memfs.recall.candidates import FAINTEST_TIE, Candidate, Candidates, Quote
from memfs.recall.features import OWN, Features, Measures, features, of_best
from memfs.recall.model import Model, by_group, chance
from memfs.recall.retrieval import Retrieval
from memfs.recall.vectors import distinct
from memfs.records import Fact

FACT_CANDIDATES = 40
FACT_SEEDS = 24
WEIGHTY = 0.6
CHAT_NOVELTY = 0.05
WORK_NOVELTY = 0.35
NEXT_IN_WORK = 0.8
ASIDE = 0.3  # for a fact from the right message that is about something else in it
ANOTHER_PROJECT = -3.0
TYING, TYING_REPLIES = {"words.exact", "dates.near", "speaker.named"}, "exchange.final_reply_to_match"


class Matching(NamedTuple):
    """The facts that match best by their own words."""

    shares: dict[str, float]  # by id, of the best one's match
    absolute: dict[str, float]


NO_MATCH = Matching({}, {})


class Gathered(NamedTuple):
    """The shortlist and all that is known of them, before any weight is applied."""

    parts: np.ndarray
    features: Features
    ties: np.ndarray  # the strongest thing that ties each to the query, whatever the others are like
    absolute: Features
    facts: Matching = NO_MATCH


class Ranking(NamedTuple):
    of: Gathered
    groups: dict[str, np.ndarray]
    shares: np.ndarray


def shortlist(retrieval: Retrieval, among: np.ndarray, count: int, foreign: np.ndarray | None) -> np.ndarray:
    if foreign is None:
        return retrieval.shortlist(among, count)
    return distinct(retrieval.shortlist(among & ~foreign, count), retrieval.shortlist(among & foreign, count // 8))


def gather(retrieval: Retrieval, listed: np.ndarray, seeds: dict[int, float], model: Model) -> Gathered | None:
    """`seeds` are parts that matching facts cite, and how well those facts match."""
    if not len(parts := distinct(np.array(list(seeds), np.intp), listed)):
        return None
    of, cited = Measures(retrieval, parts), np.zeros(len(parts))
    cited[parts.searchsorted(list(seeds))] = list(seeds.values())
    weighed = model.weighed_in(retrieval.catalog.settings(parts))
    replies = (of.column("sort") == Sort.ASSISTANT).any()
    # Weights that have yet to be fitted need every feature.
    values = features(of, weighed | TYING | ({TYING_REPLIES} if replies else set()) if weighed else None)
    values["provenance.fact"] = cited
    near = (of.related * of.short).max(axis=0) + values.get(TYING_REPLIES, 0) * of.match.max()
    ties = [of.match, 0.5 * near, values["words.exact"], values["dates.near"]]
    if not retrieval.query.has_topic:
        ties.append(values["speaker.named"])
    return Gathered(parts, values, np.max(ties, axis=0), of.absolute())


def rank(retrieval: Retrieval, gathered: Gathered, model: Model, foreign: np.ndarray | None) -> Ranking:
    groups = by_group(model, retrieval.catalog.settings(gathered.parts), gathered.features)
    if foreign is not None:
        groups["project"] = ANOTHER_PROJECT * foreign[gathered.parts]
    scores = np.sum(list(groups.values()), axis=0)
    odds = np.exp(scores - scores.max())
    return Ranking(gathered, groups, odds / odds.sum())


def beside_sources(ranking: Ranking, written: Collection[int]) -> Ranking:
    """The writer's facts retell texts and leave details out, so they take no share from those texts."""
    if not written:
        return ranking
    retold = np.isin(ranking.of.parts, list(written))
    if not retold.any() or not (rest := ranking.shares[~retold].sum()):
        return ranking
    return ranking._replace(shares=np.where(retold, ranking.shares, ranking.shares / rest))


def matching_facts(retrieval: Retrieval, allowed: np.ndarray, beliefs: Beliefs) -> Matching:
    parts = retrieval.matches(allowed & retrieval.catalog.of_sorts(Sort.FACT), FACT_CANDIDATES)
    if not len(parts):
        return NO_MATCH
    found = Measures(retrieval, parts, alone=True)
    ids, weights = zip(*beliefs.weights(found.column("doc").tolist()), strict=True)
    named = found.said_by(retrieval.query.speakers)
    match = of_best(np.maximum(found.match + found.cosine[OWN], 0) * (1 + 0.4 * named))
    match = of_best(match * (1 + WEIGHTY * np.array(weights)))
    shares = {ids[at]: float(match[at]) for at in np.argsort(-match, kind="stable")[:FACT_SEEDS]}
    return Matching(shares, {name: float(values.max()) for name, values in found.absolute().items()})


def stands_alone(fact: Fact) -> bool:
    """Its words may not be its source's, so it must be ranked by its own."""
    return fact.edited or fact.origin != "local"


def take_candidates(ranking: Ranking, candidates: Candidates, count: int) -> None:
    """Make candidates of the shortlist's best, but for those that nothing ties to the query."""
    of, order = ranking.of, np.argsort(-ranking.shares, kind="stable")
    seeds = of.features["provenance.fact"] > 0
    tied = order[((of.ties > FAINTEST_TIE) | seeds)[order]]
    order = np.concatenate([tied[:count], tied[count:][seeds[tied[count:]]]])
    parts, facts = of.parts[order].tolist(), {candidate.part: candidate for candidate in candidates.facts.values()}
    candidates.of_parts(part for part in parts if part not in facts)
    groups = np.array(list(ranking.groups.values()))
    above = (groups[:, order].T - groups.mean(axis=1)).round(2).tolist()
    for part, share, tie, why in zip(
        parts, ranking.shares[order].tolist(), of.ties[order].tolist(), above, strict=True
    ):
        candidate = facts.get(part) or candidates.texts[part]
        candidate.share, candidate.tie = share, tie
        candidate.why = {group: value for group, value in zip(ranking.groups, why, strict=True) if value}


def fact_features(
    retrieval: Retrieval, candidates: Candidates, beliefs: Beliefs, texts: list[Candidate] | None = None
) -> dict[Candidate, tuple[Candidate, dict[str, float]]]:
    """Attach to each text the facts that cite it. Return each fact's best source, and what tells if it answers."""
    by_id: dict[str, list[Candidate]] = {}
    for text in texts or candidates.texts.values():
        by_id.setdefault(text.doc.id, []).append(text)
    quoting: dict[str, tuple[Fact, list[Candidate]]] = {}
    for fact in beliefs.quoting({id: [text.stretch for text in some] for id, some in by_id.items()}):
        for text in dict.fromkeys([text for span in fact.spans for text in by_id.get(span.source, ())]):
            if spans := text.spans_of(fact):
                text.quotes[fact.id] = Quote(fact, spans)
                quoting.setdefault(fact.id, (fact, []))[1].append(text)
    sources: dict[Candidate, Candidate] = {}
    for candidate in candidates.of_facts(fact for fact, _ in quoting.values()):
        for text in quoting[candidate.doc.id][1]:
            text.citing.append(candidate)
            if candidate not in sources or text.share >= sources[candidate].share:
                sources[candidate] = text
    if not sources:
        return {}
    parts = np.array(sorted({candidate.part for pair in sources.items() for candidate in pair if candidate.part}))
    found = Measures(retrieval, parts, alone=True)
    match = dict(zip(parts.tolist(), found.match.tolist(), strict=True))
    best = max(match.get(candidate.part, 0) for candidate in sources)
    return {candidate: (source, _of_fact(candidate, source, match, best)) for candidate, source in sources.items()}


def _of_fact(candidate: Candidate, source: Candidate, match: dict[int, float], best: float) -> dict[str, float]:
    assert candidate.fact
    theirs = match[source.part]
    own = match.get(candidate.part, theirs)
    sibling = max([match.get(other.part, theirs) for other in source.citing])
    quoted = sum([stop - start for start, stop in source.quotes[candidate.fact.id].spans])
    candidate.about, candidate.tie = own >= 0.6 * max(theirs, sibling), own
    return {
        "source": math.log(source.share + 1e-4),
        "quoted": min(quoted / len(source.doc.text), 1),
        "match_over_source": own - theirs,
        "match_over_siblings": own - sibling,
        "among_facts": own / max(best, 0.05),
        "siblings": math.log(len(source.citing)),
        "length": math.log(len(candidate.doc.text) / 100 + 0.1),
        "weight": candidate.fact.weight,
    }


def from_work(retrieval: Retrieval, source: Candidate) -> bool:
    """A fact from an agent's work is often clearer than the message that it quotes, so it is weighed differently."""
    return bool(retrieval.catalog.worked[retrieval.catalog.thread[source.part]])


def share_with_facts(
    retrieval: Retrieval, found: dict[Candidate, tuple[Candidate, dict[str, float]]], model: Model
) -> None:
    for candidate, (source, values) in found.items():
        at_work = from_work(retrieval, source)
        if source.doc.kind == "statement":  # it is its fact, word for word
            share = source.share
        elif at_work:
            share = chance(model.work_facts, values)
        else:
            share = min(chance(model.facts, values), source.share) * (1 if candidate.about else ASIDE)
        candidate.share = min(candidate.share + share, 1)
        candidate.novelty = WORK_NOVELTY if at_work else CHAT_NOVELTY
        candidate.why = candidate.why or source.why


def spread(retrieval: Retrieval, candidates: list[Candidate]) -> None:
    """An agent says a thing many times over, so each further candidate from one session is less likely to add to it."""
    seen: dict[tuple[str, bool], int] = {}
    catalog = retrieval.catalog
    at_work = catalog.worked[catalog.thread.take([candidate.part for candidate in candidates])]
    for candidate in compress(candidates, at_work.tolist()):
        earlier = seen.get(key := (candidate.doc.session, bool(candidate.fact)), 0)
        candidate.novelty *= NEXT_IN_WORK**earlier
        seen[key] = earlier + 1


def relevance_features(retrieval: Retrieval, ranking: Ranking) -> dict[str, float]:
    """How well the best few match in absolute terms, which their shares cannot show."""
    query, best = retrieval.query, np.argsort(-ranking.shares)[:10]
    facts = ranking.of.facts.absolute
    return {
        name: max(float(values[best].max()), facts.get(name, 0)) for name, values in ranking.of.absolute.items()
    } | {
        "named": float(bool(query.speakers)),
        "personal": float(not query.wants.isdisjoint(("own", "shared"))),
        "size": math.log(min(retrieval.keywords.total, 5000) + 1),
    }
