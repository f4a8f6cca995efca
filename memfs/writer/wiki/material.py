"""What one page of a wiki may be written from: its files' passages and code, and whatever else speaks of its topic."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import log, sqrt
from typing import Literal

from memfs.english.normal import stem
from memfs.english.prompts import search_words, terms
from memfs.index.search import Search
from memfs.index.tables import Index
from memfs.projects.excerpts import Excerpt, code_in, passage, passages_in
from memfs.projects.folder import Folder
from memfs.records.ledger import MASK
from memfs.records.pages import ATTACHED
from memfs.store.wikis import Topic, still_holding
from memfs.text.commits import holds_a_reason, without_trailers
from memfs.text.times import day
from memfs.text.tokens import estimate_tokens

Kind = Literal["passage", "code", "fact", "commit"]
# Of a job's room. What one kind leaves, the others may use.
SHARES: dict[Kind, float] = {"passage": 0.55, "code": 0.3, "fact": 0.07, "commit": 0.08}
FOUND = {ATTACHED: 12, "fact": 15, "commit": 8}  # by search, at most
MOST_CODE_FILES, MOST_DOCUMENTS = 60, 200
LONGEST_COMMIT = 1200  # characters


@dataclass(frozen=True)
class Source:
    id: str  # by which it is cited
    kind: Kind
    label: str
    text: str
    excerpt: Excerpt | None = None
    found: bool = False  # by search, in none of the page's files

    @cached_property
    def terms(self) -> set[str]:
        return set(terms(self.text if self.kind in ("fact", "commit") else f"{self.label} {self.text}"))

    @property
    def tokens(self) -> int:
        return estimate_tokens(self.label + self.text) + self.text.count("\n") + 4


def stored(index: Index, id: str) -> Source | None:
    """A fact, a commit or an excerpt, as the vault has it."""
    if id[0] == "f":
        fact = index.facts.holder(id)
        return Source(id, "fact", f"A remembered fact, {day(fact.said_at)}", fact.text, found=True) if fact else None
    if not (event := index.events.get(id)):
        return None
    if event.kind == "commit":
        text = without_trailers(event.text)[:LONGEST_COMMIT]
        return Source(id, "commit", f"A commit, {day(event.time)}", text, found=True)
    cited = index.records.last(id, "cited")
    heading = f" › {cited.body['title']}" if cited and "title" in cited.body else ""
    return Source(id, "passage" if cited and "of" in cited.body else "code", f"{event.tool}{heading}", event.text)


class Material:
    def __init__(self, index: Index, folder: Folder, topic: Topic, more_files: Collection[str] = ()) -> None:
        self._index, self._folder, self._files = index, folder, (*topic.files, *more_files)
        self.words = search_words(f"{topic.title} {topic.words}")
        self.about = f"{topic.title} {topic.words} {topic.about}"

    @cached_property
    def written(self) -> list[Source]:
        """All but the code, which is slower to read."""
        project = self._folder.project
        files = self._chosen(self._index.sources.documents(project))[:MOST_DOCUMENTS]
        own = self._unpurged(each for file in files for each in passages_in(self._index, project, file))
        ids = {source.id for source in own}
        return [*own, *(source for source in self._found() if source.id not in ids)]

    @cached_property
    def code(self) -> list[Source]:
        folder = self._folder
        files = self._chosen(folder.graph.paths())
        if len(files) > MOST_CODE_FILES:
            ranked = (symbol.path for symbol in folder.graph.ranked(files, 20 * MOST_CODE_FILES))
            files = list(dict.fromkeys([*(file for file in files if file in self._files), *ranked]))
        excerpts = (code_in(folder.project, folder.root, folder.graph, file) for file in files[:MOST_CODE_FILES])
        return self._unpurged(each for found in excerpts for each in found)

    def _chosen(self, files: Iterable[str]) -> list[str]:
        """In the plan's order."""
        known = sorted(files)
        held = (
            file
            for name in self._files
            for file in known
            if file == name or (name[-1] == "/" and file.startswith(name))
        )
        return list(dict.fromkeys(held))

    def _found(self) -> Iterator[Source]:
        index, search, wanted = self._index, Search(self._index.db), set(map(stem, self.words))
        ids = {
            kind: search.best_matching(self.words, self._folder.project, kind, 3 * most) for kind, most in FOUND.items()
        }
        passages = filter(None, (passage(index, index.sources.place(id)) for id in ids[ATTACHED]))
        facts = [id for id, fact in index.facts.many(ids["fact"]).items() if not (fact.is_rule_made or fact.touched_by)]
        commits = (each for id in ids["commit"] if (each := stored(index, id)) and holds_a_reason(each.text))
        groups: dict[str, Sequence[Source | None]] = {
            ATTACHED: self._unpurged(passages, found=True),
            "fact": [stored(index, id) for id in still_holding(index, [id for id in ids["fact"] if id in facts])],
            "commit": list(commits),
        }
        for kind, group in groups.items():
            near = (each for each in group if each and len(each.terms & wanted) >= min(2, len(wanted)))
            yield from [each for each in near if MASK not in each.text][: FOUND[kind]]

    def _unpurged(self, excerpts: Iterable[Excerpt], found: bool = False) -> list[Source]:
        """The folder still has what was purged from a copy, and it must not be written again."""
        unique = {each.id: each for each in excerpts}
        purged = {id for id, event in self._index.events.many(unique).items() if event.text != unique[id].text}
        return [
            Source(
                id, "code" if e.key[0] == "x" else "passage", f"{e.place}{e.title and ' › '}{e.title}", e.text, e, found
            )
            for id, e in unique.items()
            if id not in purged
        ]


def fitting(sources: Sequence[Source], about: str, tokens: int, required: Collection[str] = ()) -> list[Source]:
    """Those that say most of the topic, as far as they fit, in their own order."""
    wanted = set(terms(about))
    holding = Counter(term for source in sources for term in source.terms & wanted)

    def worth(source: Source) -> float:
        shared = sum(log(1 + len(sources) / holding[term]) for term in sorted(source.terms & wanted))
        return (1 + shared) / sqrt(sqrt(source.tokens + 20)) * (0.7 if source.found and source.kind == "passage" else 1)

    ranked = sorted(sources, key=lambda source: (source.id not in required, -worth(source)))
    chosen, used = set[str](), Counter[str]()
    for shares in (SHARES, dict.fromkeys(SHARES, 1.0)):
        for source in (each for each in ranked if each.id not in chosen):
            fits = used[source.kind] + source.tokens <= shares[source.kind] * tokens
            if (fits and used.total() + source.tokens <= tokens) or (not chosen and source is ranked[0]):
                chosen.add(source.id)
                used[source.kind] += source.tokens
    return sorted((each for each in sources if each.id in chosen), key=lambda each: list(SHARES).index(each.kind))
