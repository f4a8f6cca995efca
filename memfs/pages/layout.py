"""Under which headings a topic's scenes show its facts, and when a scene splits.

Pages are filled in the order in which things were said, and split when they overflow. A new fact therefore
leaves every earlier split as it was, and bullets stay on their pages.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from memfs.pages.selection import TOPIC_WORDS, chosen, when
from memfs.pages.themes import phrases, theme_of
from memfs.records import Fact, Scene, Section
from memfs.text.times import day

PAGE_BULLETS = 60
SMALLEST_PAGE = 7
THEME_POOL = 100  # fewer facts than this show only a project's commonest words, not its themes
LOOK_AGAIN = 20  # facts after a search for a theme has found none

EARLIER = "Earlier"
UNFILED = "Now"
FIRST = (
    UNFILED, "About", "Preferences", "Plans", "Family and friends", "Home", "Work", "Education", "Health",
    "Commands", "Conventions", "Terms", "Decisions", "How it works", "Changes",
)  # fmt: skip
LAST = ("Problems and causes", "Left open", "Other", EARLIER)
FRONT_PAGE = frozenset(("About", "Commands", "Conventions", "Left open"))  # these leave the first page last


@dataclass(slots=True)
class _Sheet:
    """A scene being filled. `parts` are the scenes split off from it, each with the test for what it takes."""

    key: str
    title: str
    facts: list[Fact] = field(default_factory=list)
    parts: list[tuple[Callable[[Fact], bool], "_Sheet"]] = field(default_factory=list)

    def family(self) -> list["_Sheet"]:
        return [self, *(sheet for _, part in self.parts for sheet in part.family())]


_Cut = tuple[str, str, Callable[[Fact], bool]]  # a name for the key, a title, and the test for what moves
_Way = Callable[[_Sheet], _Cut | None]


def arrange(topic: str, facts: Sequence[Fact], required: frozenset[str], room: int = TOPIC_WORDS) -> list[Scene]:
    """The scenes of one topic, its first page first. `facts` come best first; those in `required` are always shown."""
    first = _Sheet(topic.casefold(), topic)
    shown = sorted(chosen(facts, required, room), key=when)
    if any(fact.rank or fact.is_summary for fact in shown):
        return [_as_written(first, shown)]
    # A project's headings are kinds of note, so its themes are drawn across them. A person's are themes already.
    if any(fact.project for fact in shown):
        _fill(first, shown, THEME_POOL, (_by_theme,))
    else:
        first.facts = shown
    sheets = []
    for group in first.family():
        sheet = _Sheet(group.key, group.title)
        _fill(sheet, group.facts, PAGE_BULLETS, (_by_section, _by_theme, _by_time))
        sheets += sheet.family()
    return [_scene(sheet) for sheet in sheets if sheet.facts]


def _as_written(sheet: _Sheet, facts: Sequence[Fact]) -> Scene:
    """The summary, and then the writer's order. What it has not placed yet comes after."""
    summaries = [fact for fact in facts if fact.is_summary and fact.status == "current"]
    groups = {"": sorted(summaries, key=lambda fact: (fact.edited, fact.known_from))[-1:]}
    for fact in sorted(facts, key=lambda fact: (fact.status != "current", not fact.rank, fact.rank)):
        if not fact.is_summary:
            groups.setdefault(EARLIER if fact.status == "superseded" else fact.section or UNFILED, []).append(fact)
    return Scene(sheet.key, sheet.title, tuple(Section(name, tuple(each)) for name, each in groups.items() if each))


def _fill(first: _Sheet, facts: Sequence[Fact], room: int, ways: Sequence[_Way]) -> None:
    for fact in facts:
        sheet = first
        while part := next((part for takes, part in sheet.parts if takes(fact)), None):
            sheet = part
        sheet.facts.append(fact)
        over = len(sheet.facts) - room - 1
        if over >= 0 and over % LOOK_AGAIN == 0 and (cut := next(filter(None, (way(sheet) for way in ways)), None)):
            _split(sheet, *cut)


def _split(sheet: _Sheet, name: str, title: str, takes: Callable[[Fact], bool]) -> None:
    part = _Sheet(f"{sheet.key}\n{name}", f"{sheet.title}{', ' if chr(10) in sheet.key else ': '}{title}")
    kept: list[Fact] = []
    for fact in sheet.facts:
        (part.facts if takes(fact) else kept).append(fact)
    sheet.facts = kept
    sheet.parts.append((takes, part))


def _by_theme(sheet: _Sheet) -> _Cut | None:
    def movable(fact: Fact) -> bool:
        return fact.section not in FRONT_PAGE

    taken = set(phrases(sheet.title))
    theme = theme_of([fact for fact in sheet.facts if movable(fact)], SMALLEST_PAGE, taken)
    if not theme:
        return None
    stem, title = theme
    return stem, title, lambda fact: movable(fact) and stem in phrases(fact.text)


def _by_section(sheet: _Sheet) -> _Cut | None:
    sizes = Counter(fact.section for fact in sheet.facts)
    long = [name for name, size in sizes.items() if name and SMALLEST_PAGE <= size < len(sheet.facts)]
    if not long:
        return None
    section = min(long, key=lambda name: (name in FRONT_PAGE, name in LAST[-2:], -sizes[name], name))
    return f"section {section.casefold()}", section, lambda fact: fact.section == section


def _by_time(sheet: _Sheet) -> _Cut:
    """When nothing else tells the facts apart, past days move out; failing that, a numbered page."""
    oldest = sheet.facts[: 2 * len(sheet.facts) // 3]  # the page that stays should not be left nearly empty
    past = [fact.said_at[:10] for fact in oldest if "" < fact.said_at[:10] < sheet.facts[-1].said_at[:10]]
    if len(past) >= 2 * SMALLEST_PAGE:
        return past[-1], f"to {day(past[-1])}", lambda fact: fact.said_at[:10] <= past[-1]
    older = {fact.id for fact in sheet.facts[: PAGE_BULLETS - SMALLEST_PAGE]}
    name = f"part {len(sheet.parts) + 1}"
    return name, name, lambda fact: fact.id in older


def _scene(sheet: _Sheet) -> Scene:
    groups: dict[str, list[Fact]] = {}
    for fact in sheet.facts:
        groups.setdefault(EARLIER if fact.status == "superseded" else fact.section or UNFILED, []).append(fact)
    sections = tuple(Section(heading, tuple(groups[heading])) for heading in sorted(groups, key=_rank))
    return Scene(sheet.key, sheet.title, sections)


def _rank(heading: str) -> tuple[int, str]:
    if heading in LAST:
        return len(FIRST) + 1 + LAST.index(heading), ""
    return FIRST.index(heading) if heading in FIRST else len(FIRST), heading
