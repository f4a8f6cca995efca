"""Fitting the chosen leads into the budget, as hits."""

from collections.abc import Iterable, Sequence

from memfs.recall.leads import Lead
from memfs.recall.render import group_of, heading, line, render
from memfs.recall.results import Hit
from memfs.text.passages import cut
from memfs.text.tokens import TokenCounter

LONGEST_QUOTE = 600
EXCERPT = 400
SHORTEST_EXCERPT = 40
LABEL_TOKENS = 6  # a fact's date and id, or a quote's speaker and its part of a heading


class Packer:
    def __init__(self, words: Sequence[str], count_tokens: TokenCounter, relevance: float) -> None:
        self._stems = [word.replace(" ", "")[: max(4, len(word) - 2)] for word in words]
        self._count, self._relevance = count_tokens, relevance
        self._texts: dict[Lead, str] = {}
        self._costs: dict[Lead, int] = {}

    def cost(self, lead: Lead) -> int:
        if lead not in self._costs:
            self._costs[lead] = self._count(self._text(lead) + lead.note) + LABEL_TOKENS
        return self._costs[lead]

    def pack(self, leads: Sequence[Lead], budget: int) -> tuple[list[Hit], str, int]:
        """The hits, best first; their text; and how many leads found no room."""
        if not leads:
            return [], "", 0
        first = max(leads, key=lambda lead: lead.share)
        order = sorted(leads, key=lambda lead: (lead is not first, -lead.worth / self.cost(lead)))
        self._shorten(first, budget)
        chosen: list[Lead] = []
        groups, left = set(), float(budget)
        for lead in order:
            hit = self._hit([lead])
            opens = not lead.fact and group_of(hit) not in groups
            # Counted alone, each line is rounded up by about half a token. The whole text is counted below.
            cost = self._count(f"{heading(hit)}\n{line(hit)}\n" if opens else f"{line(hit)}\n") - 0.4
            if cost <= left or lead is first:
                chosen.append(lead)
                groups.add(group_of(hit))
                left -= cost
        while self._count(text := render(hits := self._hits(chosen))) > budget and chosen:
            chosen.pop()
        return hits, text, len(leads) - len(chosen)

    def _shorten(self, lead: Lead, budget: int) -> None:
        """Where even the best lead is over the budget, its matching part is better than nothing."""
        size = len(self._text(lead))
        while self._count(render([self._hit([lead])])) > budget and size > SHORTEST_EXCERPT:
            size = size * 3 // 4
            self._texts[lead] = self._excerpt(lead.doc.text, size)

    def _text(self, lead: Lead) -> str:
        if lead not in self._texts:
            text = lead.doc.text
            self._texts[lead] = text if lead.fact or len(text) <= LONGEST_QUOTE else self._excerpt(text, EXCERPT)
        return self._texts[lead]

    def _excerpt(self, text: str, size: int) -> str:
        """The stretch that holds most of the query's words, the rarer here the better."""
        spans, lower = cut(text, size // 2), text.lower()
        pairs = [(spans[at][0], spans[min(at + 1, len(spans) - 1)][1]) for at in range(max(len(spans) - 1, 1))]
        worth = {stem: 1 / lower.count(stem) for stem in self._stems if stem in lower}
        start, stop = max(pairs, key=lambda pair: sum(1 + worth[s] for s in worth if s in lower[pair[0] : pair[1]]))
        return ("…" if start else "") + text[start:stop].strip() + ("…" if stop < len(text) else "")

    def _hits(self, leads: Iterable[Lead]) -> list[Hit]:
        by_id: dict[str, list[Lead]] = {}
        for lead in sorted(leads, key=lambda lead: (-lead.share, not lead.fact, -lead.part)):
            by_id.setdefault(lead.doc.id, []).append(lead)
        return [self._hit(group) for group in by_id.values()]

    def _hit(self, leads: Sequence[Lead]) -> Hit:
        """One hit of a doc's chosen parts, the best of them first."""
        best, doc = leads[0], leads[0].doc
        text, last = "", None
        for lead in sorted(leads, key=lambda lead: lead.start):
            follows = lead.part - 1 == last if last else not lead.start
            piece = self._text(lead)
            text += piece if follows or piece.startswith("…") else f" …{piece}"
            last = lead.part
        return Hit(
            id=doc.id, layer=doc.layer, text=text.strip(), sources=best.fact.sources if best.fact else (doc.id,),
            score=round(min(best.share, 1) * self._relevance, 4), time=doc.time, speaker=doc.speaker,
            session=doc.session, position=doc.position, project=doc.project, title=doc.title,
            status=next((lead.status for lead in leads if lead.status != "current"), "current"),
            note="; ".join(dict.fromkeys(lead.note for lead in leads if lead.note)), why=best.why, via=best.via,
        )  # fmt: skip
