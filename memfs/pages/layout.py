"""Which of a topic's facts its scenes show, under which headings, and when a scene splits."""

import re
from collections.abc import Sequence

from memfs.records import Fact, Scene, Section

EARLIER = "Earlier"
UNFILED = "Now"
PAGE_BULLETS = 40  # a topic with more than this gives its long sections pages of their own
OWN_PAGE_FROM = 12
SECTION_BULLETS = 60
WORD = re.compile(r"\w+")


def arrange(topic: str, facts: Sequence[Fact], required: frozenset[str]) -> list[Scene]:
    """The scenes of one topic. `facts` come best first; those in `required` are always shown."""
    groups: dict[str, list[Fact]] = {}
    seen: set[frozenset[str]] = set()
    for fact in facts:
        heading = EARLIER if fact.status == "superseded" else fact.section or UNFILED
        words = frozenset(WORD.findall(fact.text.casefold()))
        if fact.id in required or (words not in seen and len(groups.get(heading, ())) < SECTION_BULLETS):
            groups.setdefault(heading, []).append(fact)
            seen.add(words)
    sections = [
        Section(heading, tuple(sorted(groups[heading], key=lambda fact: (fact.said_at, fact.position, fact.id))))
        for heading in sorted(groups, key=lambda heading: (heading == EARLIER, heading))
    ]
    long = sum(len(section.facts) for section in sections) > PAGE_BULLETS
    apart = [section for section in sections if long and len(section.facts) >= OWN_PAGE_FROM]
    rest = tuple(section for section in sections if section not in apart)
    key = topic.casefold()
    scenes = [Scene(key, topic, rest)] if rest else []
    return scenes + [Scene(f"{key}\n{s.heading.casefold()}", f"{topic} - {s.heading}", (s,)) for s in apart]
