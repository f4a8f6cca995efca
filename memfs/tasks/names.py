"""Identifiers: what an agent cannot guess again once the text that held them is out of view."""

import re
from collections import Counter
from collections.abc import Iterable

# A JSON escape is matched first, so that the `n` of `\n` joins no name.
WORD = re.compile(r"\\[nrt]|([A-Za-z_]\w*)", re.ASCII)
HUMP = re.compile("[a-z][A-Z]")
DEFINED = re.compile(
    r"\b(?:def|class|func|function|fn|type|struct|interface|const|enum|trait) (?:\([^()\n]{1,60}\) )?(\w+)"
)
SHORTEST, LONGEST = 4, 60
READ = 200_000  # characters of one text that are searched for names


def names_in(text: str) -> Counter[str]:
    """How often each snake_case or camelCase word occurs, in order of first appearance."""
    words = Counter(WORD.findall(text[:READ]))
    return Counter(
        {
            w: n
            for w, n in words.items()
            if SHORTEST <= len(w) <= LONGEST and (("_" in w and "____" not in w) or HUMP.search(w))
        }
    )


def defined_in(text: str) -> set[str]:
    return set(DEFINED.findall(text[:READ]))


def within(names: Iterable[str], room: int) -> list[str]:
    """The first names, as many as fit in `room` characters."""
    taken = []
    for name in names:
        room -= len(name) + 1
        if room < 0:
            break
        taken.append(name)
    return taken
