"""One recall, stage by stage. It runs inside one read transaction, so every stage sees the same index."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from memfs.english.words import words_of
from memfs.index.search import Search
from memfs.recall import endings, ranking, router, scope, staleness
from memfs.recall.beliefs import Beliefs
from memfs.recall.candidates import Candidate, Candidates
from memfs.recall.entities import BEAM, Hopper
from memfs.recall.keywords import Keywords
from memfs.recall.model import Model, chance
from memfs.recall.packing import Packer
from memfs.recall.query import parse
from memfs.recall.render import NOTHING
from memfs.recall.request import Request
from memfs.recall.results import Decision, Recall
from memfs.recall.retrieval import Retrieval
from memfs.recall.vectors import best
from memfs.text.times import moment_of
from memfs.text.tokens import counted

if TYPE_CHECKING:
    from memfs.store import Store

RELEVANT = 0.15
SHORTLIST = 80
MOST_CANDIDATES = 1000
TOKENS_PER_CANDIDATE = 22
ANCHOR_HELD = 0.6


class Pipeline:
    def __init__(self, store: "Store", request: Request, retrieval: Retrieval, model: Model) -> None:
        self.request, self.model, self.steps = request, model, list[Decision]()
        self.search = Search(store.index.db)
        self.layers = scope.layers(request)
        self.allowed = scope.allowed(self.search, retrieval.catalog, request)
        self.retrieval = self._anchored(retrieval, store.now())
        self.candidates = Candidates(self.search, request, self.allowed)
        self.beliefs = Beliefs(store, request)
        self.width = min(max(request.budget // TOKENS_PER_CANDIDATE, 40), MOST_CANDIDATES)
        project = request.prefer_project
        self.foreign = scope.elsewhere(retrieval.catalog, project) if project else None

    def run(self) -> Recall:
        return self.conclude(self.gather())

    def conclude(self, gathered: ranking.Gathered | None) -> Recall:
        ranked = self.rank(gathered) if gathered else None
        relevance = self._relevance(ranked) if ranked else 0.0
        if not ranked or relevance < RELEVANT:
            return self._nothing("nothing matches well enough")
        ranking.take_candidates(ranked, self.candidates, self.width)
        self._drop_the_question()
        if "event" in self.layers and (ending := endings.follow(self.search, self.retrieval.catalog, self.candidates)):
            self.steps.append(Decision("ending", f"the best message's thread ended with {ending}"))
        ranking.share_with_facts(
            self.retrieval, ranking.fact_features(self.retrieval, self.candidates, self.beliefs), self.model
        )
        self.follow_links()
        packer = Packer(self.retrieval.query.words, self.request.count_tokens, relevance)
        chosen = self._choose(self.shown(), packer)
        if not chosen:
            return self._nothing("nothing in the chosen layers matches")
        hits, text, left_out = packer.pack(chosen, self.request.budget)
        if left_out or self.steps[-1].name != "stop":
            full = f"the budget is spent; {left_out} more did not fit"
            self.steps = [step for step in self.steps if step.name != "stop"]
            self.steps.append(Decision("stop", full if left_out else "every match is shown"))
        return Recall(text, hits, self.steps)

    def gather(self) -> ranking.Gathered | None:
        """Facts are ranked through their sources, so raw text is scored even where only facts are to be shown."""
        retrieval, catalog = self.retrieval, self.retrieval.catalog
        matches = ranking.matching_facts(retrieval, self.allowed, self.beliefs)
        facts = self.beliefs.get(matches.shares)
        sources = self.candidates.source_parts(facts)
        seeds: dict[int, float] = {}
        for candidate in self.candidates.of_facts(facts):
            assert candidate.fact
            source = sources.get(candidate.doc.id)
            alone = "fact" in self.layers and (ranking.stands_alone(candidate.fact) or not source)
            for part in filter(None, (source, alone and candidate.part)):
                seeds[part] = max(seeds.get(part, 0), matches.shares[candidate.doc.id])
        searched = {*self.layers, *(("event",) if "fact" in self.layers else ())} - {"fact"}
        among = self.allowed & scope.in_layers(catalog, searched)
        seeds = {part: match for part, match in seeds.items() if among[part] or "fact" in self.layers}
        listed = ranking.shortlist(retrieval, among, max(SHORTLIST, self.width // 2), self.foreign)
        gathered = ranking.gather(retrieval, listed, seeds, self.model)
        how = "words and meaning" if retrieval.meaning else "words alone"
        self.steps += [Decision("dates", words) for words in dict.fromkeys(p.words for p in retrieval.query.periods)]
        self.steps.append(
            Decision("search", f"{counted(len(gathered.parts) if gathered else 0, 'candidate')}, by {how}")
        )
        return gathered and gathered._replace(facts=matches)

    def rank(self, gathered: ranking.Gathered) -> ranking.Ranking:
        facts = self.candidates.of_facts(self.beliefs.get(gathered.facts.shares))
        written = [each.part for each in facts if each.fact and each.fact.job]
        return ranking.beside_sources(ranking.rank(self.retrieval, gathered, self.model, self.foreign), written)

    def follow_links(self) -> None:
        query, raw = self.retrieval.query, self.request.depth == "raw"
        staleness.mark(self.candidates, self.beliefs, query, quote_retracted=raw)
        if self.model.follows_entities:
            among = self.allowed & scope.in_layers(self.retrieval.catalog, self.layers)
            seeds = [
                candidate
                for candidate in self.shown()
                if not any(fact.doc.layer in self.layers for fact in candidate.citing)
            ]
            known = set(self.candidates.texts)
            paths = Hopper(self.search, self.retrieval, self.candidates, self.beliefs, among).follow(seeds[: 2 * BEAM])
            self.steps += [Decision("entity link", " → ".join(path.names), path.share) for path in paths[:BEAM]]
            for part in [
                part for part, candidate in self.candidates.texts.items() if part not in known and not candidate.share
            ]:
                del self.candidates.texts[part]
            if reached := [candidate for part, candidate in self.candidates.texts.items() if part not in known]:
                ranking.fact_features(self.retrieval, self.candidates, self.beliefs, reached)
                staleness.mark(self.candidates, self.beliefs, query, quote_retracted=raw, only=reached)
        if self.foreign is not None:
            for candidate in self.candidates:
                candidate.via = "another project" if self.foreign[candidate.part] else candidate.via

    def shown(self) -> list[Candidate]:
        return [
            candidate
            for candidate in self.candidates
            if candidate.share > 0 and candidate.doc.layer in self.layers and candidate.is_tied
        ]

    def _drop_the_question(self) -> None:
        """A prompt is often stored before it is looked up. The words of a question do not answer it."""
        asked = words_of(self.request.query)
        for part, text in list(self.candidates.texts.items()):
            doc = text.doc
            if doc.role == "user" and doc.text.rstrip().endswith(("?", "？")) and words_of(doc.text) == asked:
                del self.candidates.texts[part]

    def _choose(self, candidates: list[Candidate], packer: Packer) -> list[Candidate]:
        request = self.request
        candidates = router.within_limits(
            candidates, every_outdated=request.depth == "raw" or "past" in self.retrieval.query.wants
        )
        ranking.spread(self.retrieval, candidates)
        if request.depth != "auto" or not candidates:
            return candidates
        return router.route(candidates, packer.cost, request.budget, self.model, self.steps)

    def _relevance(self, ranked: ranking.Ranking) -> float:
        values = ranking.relevance_features(self.retrieval, ranked)
        relevance = chance(self.model.relevance, values)
        brief = len(self.retrieval.query.words) <= 5
        # A known speaker, a verbatim identifier or a named day is relevant whatever else the query says.
        if (
            values["named"]
            or ranked.of.features["words.exact"].max() == 1
            or (ranked.of.features["dates.near"].max() == 1 and brief)
        ):
            relevance = max(relevance, 0.5)
        self.steps.append(Decision("relevance", "is anything about this known?", relevance))
        return relevance

    def _anchored(self, retrieval: Retrieval, now: str) -> Retrieval:
        """For "before the launch", find when the launch was first spoken of."""
        if not retrieval.query.anchor:
            return retrieval
        side, phrase = retrieval.query.anchor
        catalog = retrieval.catalog
        anchor = parse(phrase, catalog.speakers, moment_of(now))
        scores = Keywords(catalog, replace(anchor, speakers=()), None).rough
        among = self.allowed & (scores >= ANCHOR_HELD) & ~np.isnan(catalog["time"])
        if not len(parts := best(scores, among, 1)):
            return retrieval
        self.steps.append(
            Decision("dates", f"{side} {self.search.parts(parts.tolist())[int(parts[0])].doc.id}, {phrase}")
        )
        return replace(retrieval, anchor=float(catalog["time"][parts[0]]))

    def _nothing(self, why: str) -> Recall:
        fits = self.request.count_tokens(NOTHING) <= self.request.budget
        return Recall(NOTHING if fits else "", [], [*self.steps, Decision("stop", why)])
