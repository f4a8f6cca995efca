"""What a conversation begins with: the persona, the project's overview, and where work stood."""

import re
from collections.abc import Callable, Collection, Sequence

from memfs.errors import MemfsError
from memfs.integrations.context import recent
from memfs.integrations.context.blocks import Block
from memfs.integrations.context.instructions import Instructions
from memfs.memory import Memory
from memfs.pages.plans import scene_id
from memfs.pages.prompt import for_prompt
from memfs.records import Fact
from memfs.records.facts import ORDERS
from memfs.store.gone import gone_names
from memfs.store.wikis import OVERVIEW, page_id
from memfs.text.ids import short
from memfs.text.tags import tagged
from memfs.text.tokens import clip, counted
from memfs.workspace import Workspace

PERSONA_ROOM, OVERVIEW_ROOM = 4000, 2200  # characters
MOST_PAGES = 12
LINE = re.compile(r"(?:- )?(.*) \[([a-z]-[0-9a-z]+)\]")
SURE_KINDS = ORDERS | {"command"}  # of what the rules make at work, only these are worth a place in every prompt


def briefing(
    workspace: Workspace, project: str | None, session: str, known: Instructions, kinds: Collection[str]
) -> list[Block]:
    """Those of the wanted `kinds` that say something. `known` is what the client has told the agent already."""
    blocks = [persona(workspace, project, known) if "persona" in kinds else None]
    if project and "project" in kinds:
        blocks.append(overview(workspace, project, known, blocks[0].shown if blocks[0] else ()))
    if project and "recent" in kinds:
        blocks.append(recent.block(workspace.store, project, session))
    return [block for block in blocks if block]


def persona(workspace: Workspace, project: str | None, known: Instructions) -> Block | None:
    def holds_here(fact: Fact) -> bool:
        return fact.pinned or not (fact.project and project) or fact.project.casefold() == project.casefold()

    text, facts = _chosen(workspace, Memory(workspace).persona(), known, holds_here, PERSONA_ROOM)
    return _block("persona", text, "your persona", facts) if text else None


def overview(workspace: Workspace, project: str, known: Instructions, told: Collection[str]) -> Block | None:
    """The project's first page as far as it fits, and the titles of its others."""

    def is_sure(fact: Fact) -> bool:
        holds = fact.status == "current" and not gone_names(workspace.store.index, fact)
        return fact.id not in told and holds and (not fact.is_rule_made or fact.kind in SURE_KINDS)

    page = for_prompt(workspace.pages.text(scene_id(project)) or "")
    text, facts = _chosen(workspace, page, known, is_sure, OVERVIEW_ROOM)
    prefix = f"{project.casefold()}: "
    others = [each for each in workspace.store.index.pages.of_kind("scene") if each.title.casefold().startswith(prefix)]
    if listed := ", ".join(f"{clip(each.title[len(prefix) :], 40)} [{short(each.id)}]" for each in others[:MOST_PAGES]):
        text = f"{text}\nMore pages, for `trace`: {listed}".lstrip()
    if wiki := workspace.pages.find(page_id(project, OVERVIEW)):
        text = f"{text}\n`recall` also searches its wiki, which begins at [{short(wiki.id)}].".lstrip()
    about = f"the overview of {clip(project, 40)} ({counted(len(facts), 'line')})"
    return _block("project", text, about, facts) if text else None


def _block(kind: str, text: str, about: str, facts: Sequence[Fact]) -> Block:
    return Block(kind, tagged(kind, text), about, [fact.id for fact in facts])


def _chosen(
    workspace: Workspace, page: str, known: Instructions, wanted: Callable[[Fact], bool], room: int
) -> tuple[str, list[Fact]]:
    """A page's lines that are wanted, new to the agent and in the room, and their facts."""
    lines, facts = [], []
    for line in page.split("\n"):
        said = LINE.fullmatch(line) if len(line) <= room else None
        fact = _fact_named(workspace, said[2]) if said else None
        if len(line) > room or (fact and not wanted(fact)) or (said and known.say(said[1])):
            continue
        lines.append(line)
        facts += [fact] if fact else []
        room -= len(line) + 1
    return _without_empty_sections(lines), facts


def _fact_named(workspace: Workspace, name: str) -> Fact | None:
    try:
        return workspace.fact(name)
    except MemfsError:
        return None


def _without_empty_sections(lines: list[str]) -> str:
    kept: list[str] = []
    for line in reversed([line for line in lines if line.strip()]):
        if not line.startswith("#") or (kept and not (kept[-1].startswith("#") and _level(kept[-1]) <= _level(line))):
            kept.append(line)
    return "\n".join(reversed(kept))


def _level(heading: str) -> int:
    return len(heading) - len(heading.lstrip("#"))
