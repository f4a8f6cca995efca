"""Fitting the chosen candidates into the budget, as hits."""

from collections.abc import Iterable, Sequence

from memfs.english.normal import stem
from memfs.recall.candidates import Candidate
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
        self._stems = [stem(word.replace(" ", "")).removesuffix("i") for word in words]
        self._count, self._relevance = count_tokens, relevance
        self._texts: dict[Candidate, str] = {}
        self._costs: dict[Candidate, int] = {}
        self._alone: dict[Candidate, Hit] = {}

    def cost(self, candidate: Candidate) -> int:
        if candidate not in self._costs:
            self._costs[candidate] = self._count(self._text(candidate) + candidate.note) + LABEL_TOKENS
        return self._costs[candidate]

    def pack(self, candidates: Sequence[Candidate], budget: int) -> tuple[list[Hit], str, int]:
        """The hits, best first; their text; and how many candidates found no room."""
        if not candidates:
            return [], "", 0
        first = max(candidates, key=lambda candidate: candidate.share)
        order = sorted(
            candidates, key=lambda candidate: (candidate is not first, -candidate.worth / self.cost(candidate))
        )
        self._shorten(first, budget)
        chosen: list[Candidate] = []
        groups, left = set(), float(budget)
        for candidate in order:
            hit = self._alone[candidate] = self._hit([candidate])
            opens = not candidate.fact and group_of(hit) not in groups
            # Counted alone, each line is rounded up by about half a token. The whole text is counted below.
            cost = self._count(f"{heading(hit)}\n{line(hit)}\n" if opens else f"{line(hit)}\n") - 0.4
            if cost <= left or candidate is first:
                chosen.append(candidate)
                groups.add(group_of(hit))
                left -= cost
        while self._count(text := render(hits := self._hits(chosen))) > budget and chosen:
            chosen.pop()
        return hits, text, len(candidates) - len(chosen)

    def _shorten(self, candidate: Candidate, budget: int) -> None:
        """Where even the best candidate is over the budget, its matching part is better than nothing."""
        size = len(self._text(candidate))
        while self._count(render([self._hit([candidate])])) > budget and size > SHORTEST_EXCERPT:
            size = size * 3 // 4
            self._texts[candidate] = self._excerpt(candidate.doc.text, size)

    def _text(self, candidate: Candidate) -> str:
        if candidate not in self._texts:
            text = candidate.doc.text
            self._texts[candidate] = (
                text if candidate.fact or len(text) <= LONGEST_QUOTE else self._excerpt(text, EXCERPT)
            )
        return self._texts[candidate]

    def _excerpt(self, text: str, size: int) -> str:
        """The stretch that holds most of the query's words, the rarer here the better."""
        spans, lower = cut(text, size // 2), text.lower()
        pairs = [(spans[at][0], spans[min(at + 1, len(spans) - 1)][1]) for at in range(max(len(spans) - 1, 1))]
        worth = {each: 1 / lower.count(each) for each in self._stems if each and each in lower}
        start, stop = max(pairs, key=lambda pair: sum(1 + worth[s] for s in worth if s in lower[pair[0] : pair[1]]))
        return ("…" if start else "") + text[start:stop].strip() + ("…" if stop < len(text) else "")

    def _hits(self, candidates: Iterable[Candidate]) -> list[Hit]:
        by_id: dict[str, list[Candidate]] = {}
        for candidate in sorted(
            candidates, key=lambda candidate: (-candidate.share, not candidate.fact, -candidate.part)
        ):
            by_id.setdefault(candidate.doc.id, []).append(candidate)
        return [self._hit(group) if group[1:] else self._alone[group[0]] for group in by_id.values()]

    def _hit(self, candidates: Sequence[Candidate]) -> Hit:
        """One hit of a doc's chosen parts, the best of them first."""
        best, doc = candidates[0], candidates[0].doc
        text, last = "", None
        for candidate in sorted(candidates, key=lambda candidate: candidate.start):
            follows = candidate.part - 1 == last if last else not candidate.start
            piece = self._text(candidate)
            text += piece if follows or piece.startswith("…") else f" …{piece}"
            last = candidate.part
        return Hit(
            id=doc.id, layer=doc.layer, text=text.strip(), sources=best.fact.sources if best.fact else (doc.id,),
            score=round(min(best.share, 1) * self._relevance, 4), time=doc.time, speaker=doc.speaker,
            session=doc.session, position=doc.position, project=doc.project, title=doc.title,
            status=next((candidate.status for candidate in candidates if candidate.status != "current"), "current"),
            note="; ".join(dict.fromkeys(each.note for each in candidates if each.note)), why=best.why, via=best.via,
        )  # fmt: skip
