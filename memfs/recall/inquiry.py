"""One recall, stage by stage. It runs inside one read transaction, so every stage sees the same index."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from memfs.index.search import Search
from memfs.recall import ranking, router, scope, standing
from memfs.recall.beliefs import Beliefs
from memfs.recall.entities import BEAM, Hopper
from memfs.recall.finding import Finding
from memfs.recall.keywords import Keywords
from memfs.recall.leads import Lead, Leads
from memfs.recall.meaning import best
from memfs.recall.model import Model, chance
from memfs.recall.packing import Packer
from memfs.recall.query import parse
from memfs.recall.render import NOTHING
from memfs.recall.request import Request
from memfs.recall.results import Decision, Recall
from memfs.text.times import moment_of
from memfs.text.tokens import counted

if TYPE_CHECKING:
    from memfs.store import Store

RELEVANT = 0.15
CANDIDATES = 80
MOST_LEADS = 1000
TOKENS_PER_LEAD = 22
ANCHOR_HELD = 0.6


class Inquiry:
    def __init__(self, store: "Store", request: Request, finding: Finding, model: Model) -> None:
        self.request, self.model, self.steps = request, model, list[Decision]()
        self.search = Search(store.index.db)
        self.layers = scope.layers(request)
        self.allowed = scope.allowed(self.search, finding.catalog, request)
        self.finding = self._anchored(finding, store.now())
        self.leads = Leads(self.search, request, self.allowed)
        self.beliefs = Beliefs(store, request)
        self.width = min(max(request.budget // TOKENS_PER_LEAD, 40), MOST_LEADS)
        project = request.prefer_project
        self.foreign = scope.elsewhere(finding.catalog, project) if project else None

    def run(self) -> Recall:
        return self.conclude(self.gather())

    def conclude(self, gathered: ranking.Gathered | None) -> Recall:
        ranked = self.rank(gathered) if gathered else None
        relevance = self._relevance(ranked) if ranked else 0.0
        if not ranked or relevance < RELEVANT:
            return self._nothing("nothing matches well enough")
        ranking.take_leads(ranked, self.leads, self.width)
        ranking.share_with_facts(
            self.finding, ranking.fact_features(self.finding, self.leads, self.beliefs), self.model
        )
        self.follow_links()
        packer = Packer(self.finding.query.words, self.request.count_tokens, relevance)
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
        finding, catalog = self.finding, self.finding.catalog
        matches = ranking.matching_facts(self.search, finding, self.allowed, self.beliefs)
        facts = self.beliefs.get(matches.shares)
        sources = self.leads.source_parts(facts)
        seeds: dict[int, float] = {}
        for lead in self.leads.of_facts(facts):
            assert lead.fact
            source = sources.get(lead.doc.id)
            alone = "fact" in self.layers and (ranking.stands_alone(lead.fact) or not source)
            for part in filter(None, (source, alone and lead.part)):
                seeds[part] = max(seeds.get(part, 0), matches.shares[lead.doc.id])
        searched = {*self.layers, *(("event",) if "fact" in self.layers else ())} - {"fact"}
        among = self.allowed & scope.in_layers(catalog, searched)
        seeds = {part: match for part, match in seeds.items() if among[part] or "fact" in self.layers}
        gathered = ranking.gather(finding, among, seeds, max(CANDIDATES, self.width // 2), self.foreign)
        how = "words and meaning" if finding.meaning else "words alone"
        self.steps += [Decision("dates", words) for words in dict.fromkeys(p.words for p in finding.query.periods)]
        self.steps.append(
            Decision("search", f"{counted(len(gathered.parts) if gathered else 0, 'candidate')}, by {how}")
        )
        return gathered and replace(gathered, facts=matches)

    def rank(self, gathered: ranking.Gathered) -> ranking.Ranking:
        self.leads.of_facts(self.beliefs.get(gathered.facts.shares))
        return ranking.rank(self.finding, gathered, self.model, self.foreign)

    def follow_links(self) -> None:
        query, raw = self.finding.query, self.request.depth == "raw"
        standing.mark(self.leads, self.beliefs, query, quote_retracted=raw)
        if self.model.follows_entities:
            among = self.allowed & scope.in_layers(self.finding.catalog, self.layers)
            seeds = [lead for lead in self.shown() if not any(fact.doc.layer in self.layers for fact in lead.citing)]
            known = set(self.leads.texts)
            paths = Hopper(self.search, self.finding, self.leads, self.beliefs, among).follow(seeds[: 2 * BEAM])
            self.steps += [Decision("entity link", " → ".join(path.names), path.share) for path in paths[:BEAM]]
            for part in [part for part, lead in self.leads.texts.items() if part not in known and not lead.share]:
                del self.leads.texts[part]
            if reached := [lead for part, lead in self.leads.texts.items() if part not in known]:
                ranking.fact_features(self.finding, self.leads, self.beliefs, reached)
                standing.mark(self.leads, self.beliefs, query, quote_retracted=raw, only=reached)
        if self.foreign is not None:
            for lead in self.leads:
                lead.via = "another project" if self.foreign[lead.part] else lead.via

    def shown(self) -> list[Lead]:
        return [lead for lead in self.leads if lead.share > 0 and lead.doc.layer in self.layers and lead.is_tied]

    def _choose(self, leads: list[Lead], packer: Packer) -> list[Lead]:
        request = self.request
        leads = router.within_limits(leads, every_outdated=request.depth == "raw" or "past" in self.finding.query.wants)
        ranking.spread(self.finding, leads)
        if request.depth != "auto" or not leads:
            return leads
        return router.route(leads, packer.cost, request.budget, self.model, self.steps)

    def _relevance(self, ranked: ranking.Ranking) -> float:
        values = ranking.relevance_features(self.finding, ranked)
        relevance = chance(self.model.relevance, values)
        brief = len(self.finding.query.words) <= 5
        # A known speaker, a verbatim identifier or a named day is relevant whatever else the query says.
        if (
            values["named"]
            or ranked.of.features["words.exact"].max() == 1
            or (ranked.of.features["dates.near"].max() == 1 and brief)
        ):
            relevance = max(relevance, 0.5)
        self.steps.append(Decision("relevance", "is anything about this known?", relevance))
        return relevance

    def _anchored(self, finding: Finding, now: str) -> Finding:
        """For "before the launch", find when the launch was first spoken of."""
        if not finding.query.anchor:
            return finding
        side, phrase = finding.query.anchor
        catalog = finding.catalog
        anchor = parse(phrase, catalog.speakers, moment_of(now))
        scores = Keywords(catalog, anchor, None).everywhere()
        among = self.allowed & (scores >= ANCHOR_HELD) & ~np.isnan(catalog["time"])
        if not len(parts := best(scores, among, 1)):
            return finding
        self.steps.append(
            Decision("dates", f"{side} {self.search.parts(parts.tolist())[int(parts[0])].doc.id}, {phrase}")
        )
        return replace(finding, anchor=float(catalog["time"][parts[0]]))

    def _nothing(self, why: str) -> Recall:
        fits = self.request.count_tokens(NOTHING) <= self.request.budget
        return Recall(NOTHING if fits else "", [], [*self.steps, Decision("stop", why)])
