"""Telling half a save from an edit, by comparing a page with how it last was."""

import re

from memfs.markdown import frontmatter
from memfs.markdown.blocks import lines_of

BULLET_ID = re.compile(r"(?<!\S)\^[fpi]-[0-9a-z]{12}\b")


def missing_rest(before: str, now: str) -> str:
    """What followed, if a page now breaks off in the middle of one of its lines and lacks its last bullet."""
    ids, last = BULLET_ID.findall(before), now.rpartition("\n")[2]
    if not ids or ids[-1] in now:
        return ""
    if before.startswith(now) and not frontmatter.body_start(now):  # it ends among its properties
        return before[len(now) :]
    lines = lines_of(before)
    if not any(map(str.isalnum, last)) or last.rstrip() in map(str.rstrip, lines):
        return ""
    places = (at for at, line in enumerate(lines) if line.startswith(last) and not _is_in(line, now))
    return "" if (at := next(places, None)) is None else "".join(lines[at:])[len(last) :]


def is_shortened_bullet(now: str, rest: str) -> bool:
    """Whether only the last bullet was cut, and within its words, as a person might."""
    return len(BULLET_ID.findall(rest)) == 1 and not re.search(r"\[\[?[^]]*$|\]\]|\^", now.rpartition("\n")[2])


def _is_in(line: str, text: str) -> bool:
    return any(id in text for id in BULLET_ID.findall(line))
