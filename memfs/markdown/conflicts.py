"""A page that holds git's conflict markers."""

import re

from memfs.markdown.blocks import lines_of
from memfs.markdown.frontmatter import FRONT

CONFLICT = re.compile(r"^<{7}(?: .*)?\r?$", re.M)


def has_conflict(text: str) -> bool:
    return "<<<<<<<" in text and bool(CONFLICT.search(text)) and "\n>>>>>>>" in text


def union(text: str) -> str:
    """Both sides of git's conflicts without the markers, and without `memfs_rev`: neither side's holds now."""
    kept: list[str] = []
    side, ours = "", set[str]()
    for line in lines_of(text):
        marker = line[:7]
        if marker == "<<<<<<<":
            side, ours = "ours", set()
        elif side and marker in ("|||||||", "=======", ">>>>>>>"):
            side = {"|": "base", "=": "theirs", ">": ""}[marker[0]]
        elif side == "ours":
            ours.add(line)
            kept.append(line)
        elif not side or (side == "theirs" and _adds(line, ours)):
            kept.append(line)
    return _one_front("".join(kept))


def _adds(line: str, ours: set[str]) -> bool:
    # Two messages of a transcript may share lines, and blank lines give the shape.
    return line not in ours or not line.strip() or line.startswith((">", " "))


def _one_front(text: str) -> str:
    if not (front := FRONT.match(text)):
        return text
    head = re.sub(r"^memfs_rev:.*\n", "", front[1], flags=re.M)
    for repeated in re.findall(r"^updated:.*\n", head, re.M)[1:]:
        head = head.replace(repeated, "", 1)
    return text[: front.start(1)] + head + text[front.end(1) :]
