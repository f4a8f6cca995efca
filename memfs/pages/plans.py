"""What each page should show now: its sections, and for each line the text, the link and the id."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from memfs.index.facts import topic_key
from memfs.index.tables import Index
from memfs.markdown.escape import wikilink
from memfs.pages.layout import EARLIER, arrange
from memfs.pages.persona import choose
from memfs.pages.selection import TOPIC_WORDS, project_room
from memfs.records import Fact, Section
from memfs.records.pages import INBOX, PERSONA, PageKind, TopicKey
from memfs.store.gone import gone_names
from memfs.store.later_words import CHANGED, later_message, later_words
from memfs.text.ids import make_id
from memfs.text.times import day

TOPIC_FACTS = 600
TOPIC_STEP = 100
PERSONA_FACTS = 300
INBOX_FACTS = 10
QUESTIONED = "you seem to have asked that it be forgotten"
UNTITLED = "Notes"
NEWS = {"waiting": "Waiting for your word", "uncertain": "To decide", "replaced": "Replaced", "new": "New"}


class Shown(NamedTuple):
    """One line, as a template gets it."""

    id: str
    text: str
    link: str
    struck: bool
    other: str = ""  # in the inbox, the fact that this one replaces or gave way to
    why: str = ""  # there too, why it waits
    later: str = ""  # and the later words that may have ended it
    prose: bool = False  # a summary, which is a paragraph and no bullet


@dataclass(frozen=True, slots=True)
class Plan:
    id: str
    kind: PageKind
    title: str
    sections: tuple[tuple[str, tuple[Shown, ...]], ...]
    updated: str
    topic: TopicKey | None = None
    placed: frozenset[str] = frozenset()  # lines that stay where they are


def scene_id(key: str) -> str:
    return make_id("s", "scene", key.casefold())


def persona_sections(index: Index, owner: str | None) -> list[Section]:
    return choose(index.facts.lasting(PERSONA_FACTS), owner)


def rooms(index: Index) -> dict[TopicKey, int]:
    """By topic, the words allowed to the projects that do not fit into the budget that all projects share."""
    wanted = index.facts.project_words()
    room = project_room(list(wanted.values()))
    return {topic: room for topic, words in wanted.items() if words > room}


def topic_plans(index: Index, topic: TopicKey, required: Sequence[Fact], room: int = TOPIC_WORDS) -> list[Plan]:
    """A topic's scenes, with those that it no longer needs, which come out empty."""
    wanted = {fact.id: fact for fact in required if topic_key(fact) == topic}
    facts = list(({fact.id: fact for fact in index.facts.of_topic(topic, TOPIC_FACTS, TOPIC_STEP)} | wanted).values())
    kept = frozenset(wanted) | {fact.id for fact in facts if fact.edited or fact.pinned}
    scenes = arrange(facts[0].topic or UNTITLED, facts, kept, room) if facts else []
    plans = {scene_id(s.key): scene_plan(index, scene_id(s.key), s.title, s.sections, topic) for s in scenes}
    former = [id for id in index.records.targets("rev", topic) if id not in plans and index.pages.get(id)]
    return [*plans.values(), *(scene_plan(index, id, "", (), topic) for id in former)]


def scene_plan(index: Index, id: str, title: str, sections: Iterable[Section], topic: TopicKey | None) -> Plan:
    """The planned facts, and those that a person put on this page."""
    groups = {"": [], **{section.heading: list(section.facts) for section in sections}}
    placed = index.facts.placed_on(id)
    for fact in placed:
        groups.setdefault(EARLIER if fact.status == "superseded" else fact.section or "", []).append(fact)
    facts = [fact for group in groups.values() for fact in group]
    links = _source_links(index, facts)
    shown = tuple(
        (heading, tuple(_shown("f", fact, links[fact.id]) for fact in groups[heading]))
        for heading in sorted(groups, key=lambda heading: heading == EARLIER)
        if groups[heading]
    )
    title = title or next((fact.topic for fact in placed if fact.topic), UNTITLED)
    return Plan(id, "scene", title, shown, _updated(facts), topic, frozenset(fact.id for fact in placed))


def persona_plan(index: Index, sections: Sequence[Section]) -> Plan:
    facts = [fact for section in sections for fact in section.facts]
    links = _scene_links(index, facts)
    shown = tuple((s.heading, tuple(_shown("p", fact, links[fact.id]) for fact in s.facts)) for s in sections)
    return Plan(PERSONA, "persona", "Persona", shown, _updated(facts), None, frozenset(f"p{f.id[1:]}" for f in facts))


def inbox_plan(index: Index) -> Plan:
    groups = {heading: index.facts.news(kind, INBOX_FACTS) for kind, heading in NEWS.items()}
    facts = [fact for group in groups.values() for fact in group]
    links = _source_links(index, facts)

    def line(fact: Fact) -> Shown:
        other = index.facts.get(fact.superseded_by or next(iter(fact.rivals), ""))
        why = fact.waits or (QUESTIONED if fact.questioned and fact.status == "current" else "")
        if not why and (event := later_message(index, fact)):
            later = (
                f"on {day(event.time)} you said “{words}”" if (words := later_words(index, fact, event)) else CHANGED
            )
            return _shown("i", fact, links[fact.id])._replace(later=later)
        return _shown("i", fact, links[fact.id])._replace(other=other.text if other else "", why=why)

    shown = tuple((heading, tuple(map(line, group))) for heading, group in groups.items() if group)
    return Plan(INBOX, "inbox", "Inbox", shown, _updated(facts))


def _shown(letter: str, fact: Fact, link: str) -> Shown:
    return Shown(letter + fact.id[1:], fact.text, link, fact.status == "superseded", prose=fact.is_summary)


def _updated(facts: Iterable[Fact]) -> str:
    """From the facts and not the clock, so that writing a page twice changes nothing."""
    return max((max(f.last_said_at, f.confirmed_at or "", f.said_at) for f in facts), default="")[:10]


def _source_links(index: Index, facts: Sequence[Fact]) -> dict[str, str]:
    """To the message that each fact first came from."""
    paths = {block.id: block.path for block in index.pages.blocks(fact.spans[0].source for fact in facts)}
    links = {}
    for fact in facts:
        event = fact.spans[0].source
        label = day(fact.said_at) if not fact.valid_until else f"until {day(fact.valid_until)}"
        linked = event in paths and not fact.is_summary  # the bullets under a summary have the links
        links[fact.id] = wikilink(paths[event], event, _marked(index, label, fact)) if linked else ""
    return links


def _scene_links(index: Index, facts: Sequence[Fact]) -> dict[str, str]:
    links, by_id = _source_links(index, facts), {fact.id: fact for fact in facts}
    for block in reversed(index.pages.blocks(links)):
        if block.page != PERSONA:
            links[block.id] = wikilink(
                block.path, block.id, _marked(index, block.path.rpartition("/")[2][:-3], by_id[block.id])
            )
    return links


def _marked(index: Index, label: str, fact: Fact) -> str:
    doubted = (fact.touched_by and fact.status == "current") or gone_names(index, fact)
    return f"{label}, {CHANGED}" if doubted else label
