"""A vault of which the caller reads some scenes, skills, wikis and code graphs, and nothing behind them.

Each answer is built from what those pages show, field by field; none is a whole vault's answer with parts struck out.
So a field that a later release adds stays private, and a name is looked up among the shared things only.
"""

import io
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from memfs.errors import NotFoundError
from memfs.facts.doubts import Doubt
from memfs.facts.history import in_order, keys_named
from memfs.health import Status
from memfs.markdown import inline
from memfs.markdown.runs import Run
from memfs.memory import Memory
from memfs.projects.code import CodeGraph
from memfs.projects.projects import code_id
from memfs.projects.wiki import pages_of
from memfs.recall import Decision, Recall
from memfs.recall.results import Thing
from memfs.records import Doc, Fact, Page
from memfs.records.pages import PERSONA
from memfs.server.errors import ForbiddenError
from memfs.server.hub.rules import Reach
from memfs.server.views.page_json import COMMENT, Sheet, among, page_json
from memfs.server.views.shared_index import SharedIndexes, Shown, Source
from memfs.store.timelines import names_fact
from memfs.store.wikis import wiki_id
from memfs.tasks.skills import Skill
from memfs.text.ids import PREFIX
from memfs.text.redact import redact
from memfs.text.times import parse_cutoff
from memfs.text.tokens import clip, counted
from memfs.trace import MOST_CHILDREN, Node
from memfs.workspace import Workspace

# These ask about the conversations or about earlier wordings, of which a page knows nothing.
PROBING = ("known_at", "speaker", "session", "project")
HARMLESS = ("budget", "depth", "as_of", "since", "until", "layer", "exclude", "count_tokens")
EDGE = "The conversations behind this are not shared, so the trace stops here."
WHY = "`why` needs the whole vault."

Value = TypeVar("Value")


class _Once(Generic[Value]):
    """Python 3.11's `cached_property` has one lock for all instances, so a busy vault would hold up all the others."""

    def __init__(self, work: Callable[[Any], Value]) -> None:
        self._work = work

    def __get__(self, view: object, _: object) -> Value:
        value = vars(view)[self._work.__name__] = self._work(view)
        return value


@dataclass(frozen=True)
class SharedView:
    name: str
    _workspace: Workspace
    _reach: Reach
    _indexes: SharedIndexes

    def resolve(self, name: str) -> str:
        typed = name.strip().lower()
        found = [page.id for page in self._pages.values() if typed in _names(page)]
        if PREFIX.fullmatch(typed):
            found = found or [id for id in self._homes if id.startswith(typed)]
        if len(found) > 1:
            raise NotFoundError(f"`{clip(name, 80)}` could be {', '.join(found[:8])}.", "Give more of it.")
        if not found:
            raise self._missing(name)
        return found[0]

    def recall(self, query: str, **options: Any) -> Recall:
        return search(self._indexes, {self.name: self.source()}, query, options)

    def volunteer(self, prompt: str, **filters: Any) -> list[Thing]:
        with self._indexes.holding({self.name: self.source()}) as recaller:
            return recaller.volunteer(prompt, **_harmless(filters))

    def source(self) -> Source:
        reach = self._reach.vault, frozenset(self._reach.pages.items())
        return Source(self._workspace, self._indexes.shown(self._workspace, reach, self._shown))

    def facts(self, history: bool = False, *, as_of: str | None = None, known_at: str | None = None) -> list[Fact]:
        facts = sorted(self._facts.values(), key=lambda fact: (fact.valid_from, fact.id))
        if known_at:
            return []
        if as_of:
            then = parse_cutoff(as_of)
            return [f for f in facts if f.valid_from <= then and (history or not f.valid_until or then < f.valid_until)]
        return [fact for fact in facts if history or fact.status == "current"]

    def fact(self, id: str) -> Fact:
        if not (fact := self._facts.get(self.resolve(id))):
            raise self._missing(id)
        return fact

    def history(self, key: str) -> list[Fact]:
        fact, facts = self.fact(key) if names_fact(key) else None, self._facts.values()
        slots = {(other.subject, other.attribute, None) for other in facts if other.subject and other.attribute}
        named = {(fact.subject, fact.attribute)} - {(None, None)} if fact else keys_named(key, slots)
        if not (
            found := in_order(other for other in facts if other is fact or (other.subject, other.attribute) in named)
        ):
            raise self._missing(key)
        return found

    def trace(self, id: str, *, up: bool = False) -> Node:
        id = self.resolve(id)
        page = self._homes[id]
        if id != page.id:
            return replace(self._block(id), children=(self._page(page, ()),)) if up else self._block(id)
        blocks = [each for each, home in self._homes.items() if home is page and each != id][:MOST_CHILDREN]
        blocks = [each for each in blocks if each[0] == "g"] if page.kind == "wiki" else blocks
        return self._page(page, () if up else tuple(map(self._block, blocks)) or (self._edge(),))

    def pieces(self, id: str) -> Iterator[str]:
        id = self.resolve(id)
        page = self._pages.get(id)
        text = self._block(id).text if not page else self.skill(id).text if page.kind == "skill" else self._sheet(page)
        return io.StringIO(str(text), newline="\n")

    def scenes(self) -> list[Page]:
        return [page for page in self._pages.values() if page.kind == "scene"]

    def scene(self, id: str) -> Sheet:
        page = self._pages.get(self.resolve(id))
        if not page or page.kind != "scene":
            raise self._missing(id)
        return self._sheet(page)

    def page(self, id: str) -> Sheet:
        if not (page := self._pages.get(self.resolve(id))):
            raise self._missing(id)
        return self._sheet(page)

    def follows(self, link: str) -> str | None:
        try:
            return self.resolve(link)
        except NotFoundError:
            return None

    def summed_up(self, fact: str) -> list[Run]:
        cited = self._workspace.store.index.facts.summed_up_by(fact)
        return [Run(each.text, link=each.id) for each in cited if each.id in self._facts]

    def wiki(self) -> list[Page]:
        return [page for page in self._pages.values() if page.kind == "wiki"]

    def wiki_page(self, id: str) -> Sheet:
        return self._sheet(among(self.wiki(), self.resolve(id), id))

    def projects(self) -> list[str]:
        folders = self._workspace.current(self._workspace.projects.folders)
        return [folder.project for folder in folders if self._reach.reads(code_id(folder.project))]

    def graph(self, project: str) -> CodeGraph:
        """`project` is one of `projects`."""
        return self._workspace.folder(project).graph

    def code(self, action: str, target: str, project: str, depth: int, budget: int) -> str:
        """`project` is one of `projects`."""
        if action.strip().lower() == "why":
            raise ForbiddenError(f"{self.name} shares this code graph, but not the history behind it.", WHY)
        return Memory(self._workspace).code(action, target, project=project, depth=depth, budget=budget)

    def skills(self) -> list[Skill]:
        return [
            Skill(
                id=s.id, name=s.name, status=s.status, description=_bare(s.description), path=s.path, text=_bare(s.text)
            )
            for s in Memory(self._workspace).skills()
            if s.id in self._pages
        ]  # fmt: skip

    def skill(self, name: str) -> Skill:
        id = self.resolve(name)
        if not (found := [skill for skill in self.skills() if skill.id == id]):
            raise self._missing(name)
        return found[0]

    def status(self) -> Status:
        facts = Counter[str](fact.status for fact in self._facts.values())
        pages = Counter[str](page.kind for page in self._pages.values())
        return Status(
            path=self.name, read_only=True, events=0, conversations=0, facts=facts, pages=pages, notes=0,
            undistilled=0, skipped={}, embedder="", unembedded=0, problems=(),
        )  # fmt: skip

    # What no page shows.

    def persona(self) -> Sheet:
        return Sheet(id=PERSONA, kind="persona", title="Persona", path="", sections=())

    def doubts(self, *, below: float = 0.5) -> list[Doubt]:
        return []

    def inbox(self, kind: str) -> list[Fact]:
        return []

    def tasks(self) -> list[str]:
        return []

    @_Once
    def _pages(self) -> dict[str, Page]:
        pages = [*Memory(self._workspace).scenes(), *self._workspace.store.index.pages.of_kind("skill")]
        return {page.id: page for page in (*(each for each in pages if self._reach.reads(each.id)), *self._wikis())}

    def _wikis(self) -> Iterator[Page]:
        store = self._workspace.store
        for project in store.index.records.projects():
            yield from (page for page in pages_of(store, project) if self._reach.reads_wiki(page.id, wiki_id(project)))

    def _sheet(self, page: Page) -> Sheet:
        return page_json(page, self._workspace.pages.text(page.id) or "", self)

    @_Once
    def _blocks(self) -> dict[str, Page]:
        shown = self._pages.values()
        return {block.id: page for page in shown for block in self._workspace.store.index.pages.blocks_in(page.path)}

    @_Once
    def _facts(self) -> dict[str, Fact]:
        found = self._workspace.store.index.facts.many(id for id in self._blocks if id[0] == "f")
        shown = {id: fact for id, fact in found.items() if fact.status in ("current", "superseded")}
        return {
            id: Fact(
                id=id, text=fact.text, spans=(), kind=fact.kind, status=fact.status, subject=fact.subject,
                attribute=fact.attribute, valid_from=fact.valid_from, valid_until=fact.valid_until,
                superseded_by=fact.superseded_by if fact.superseded_by in shown else None, page=self._blocks[id].id,
                topic=self._blocks[id].title,
            )
            for id, fact in shown.items()
        }  # fmt: skip

    @_Once
    def _homes(self) -> dict[str, Page]:
        """Every id that the caller may read, and the page that it is on."""
        return self._pages | {id: page for id, page in self._blocks.items() if id[0] in "dg" or id in self._facts}

    def _shown(self) -> Shown:
        docs = tuple(filter(None, map(self._doc, self._homes)))
        return Shown(tuple(self._pages.values()), docs, tuple(self._facts.values()))

    def _doc(self, id: str) -> Doc | None:
        """What search may see of a fact, a passage or a skill."""
        page = self._homes[id]
        if fact := self._facts.get(id):
            return Doc(id=id, layer="fact", text=fact.text, kind=fact.kind, time=fact.valid_from, title=page.title)
        if not (doc := self._workspace.store.index.docs.get(id)):
            return None
        return Doc(
            id=id, layer=doc.layer, text=_bare(doc.text), kind=doc.kind, session=page.path, position=doc.position,
            title=_bare(doc.title),
        )  # fmt: skip

    def _page(self, page: Page, children: tuple[Node, ...]) -> Node:
        layer = "scene" if page.kind == "scene" else "page"
        return Node(id=page.id, layer=layer, text=page.title, path=page.path, children=children)

    def _block(self, id: str) -> Node:
        path = self._homes[id].path
        if fact := self._facts.get(id):
            label = f"{fact.kind}, {fact.status}"
            return Node(id=id, layer="fact", text=fact.text, path=path, label=label, children=(self._edge(),))
        if id[0] == "g":
            text = next((line.text for line in self._sheet(self._homes[id]).lines if line.id == id), "")
            return Node(id=id, layer="wiki", text=text, path=path, children=(self._edge(),))
        passage = self._workspace.store.index.docs.get(id)
        below = (self._edge(),) if self._homes[id].kind == "wiki" else ()
        return Node(id=id, layer="page", text=_bare(passage.text if passage else ""), path=path, children=below)

    def _edge(self) -> Node:
        return Node(id="", layer="edge", text=EDGE, label=f"private to {self.name}")

    def _missing(self, name: str) -> NotFoundError:
        hint = "Only some of its pages are shared with you, without the conversations behind them."
        return NotFoundError(f"Nothing that {self.name} shares is named `{clip(name, 80)}`.", hint)


def search(indexes: SharedIndexes, sources: Mapping[str, Source], query: str, options: Mapping[str, Any]) -> Recall:
    if any(options.get(name) for name in PROBING):
        return Recall("", [], [Decision("stop", "only pages are shared, and this filter asks what is behind them")])
    with indexes.holding(sources) as recaller:
        found = recaller.recall(query, **_harmless(options))
    pages = counted(sum(len(source.shown.pages) for source in sources.values()), "page")
    return replace(found, steps=[Decision("shared", f"{pages}, without the conversations behind them"), *found.steps])


def _harmless(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name in HARMLESS}


def _names(page: Page) -> set[str]:
    path = page.path.lower().removesuffix(".md").removesuffix("/skill")
    return {page.id, page.path.lower(), path, path.rpartition("/")[2]}


def _bare(text: str) -> str:
    """Without comments, and with each link's label only: its target names a private page, often by its title."""
    text = inline.BLOCK_LINK.sub("", COMMENT.sub("", redact(text)))
    return inline.WIKILINK.sub(r"\1", text)
