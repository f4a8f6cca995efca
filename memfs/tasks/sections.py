"""Small edits to a page that people also write in. Whatever is not asked for stays byte for byte."""

import re
from collections.abc import Callable, Sequence

from memfs.markdown import frontmatter
from memfs.markdown.blocks import headings
from memfs.text.ids import fingerprint

LONGEST_FRONT_MATTER = 500  # lines
SEAL = "<!-- memfs:"


def on_lines(page: str, edit: Callable[[list[str]], None]) -> str:
    """Edit a page as a list of lines, in its own line endings."""
    ending = "\r\n" if "\r\n" in page and page.count("\r\n") == page.count("\n") else "\n"
    lines = page.split(ending)
    edit(lines)
    return ending.join(lines)


def section(lines: Sequence[str], title: str) -> range | None:
    """The lines under a heading, up to the next heading of its rank or a drawn block."""
    found = headings(lines, frontmatter.body_start("\n".join(lines[:LONGEST_FRONT_MATTER])))
    named = (each for each in found if each.level > 1 and each.text.strip(":* ").lower() == title.lower())
    if not (own := next(named, None)):
        return None
    end = next((each.start for each in found if each.start > own.start and each.level <= own.level), len(lines))
    return range(own.end, next((at for at in range(own.end, end) if lines[at].startswith(SEAL)), end))


def under(lines: Sequence[str], title: str) -> list[str]:
    return [lines[i].rstrip() for i in section(lines, title) or () if lines[i].strip()]


def append(lines: list[str], title: str, new: Sequence[str]) -> None:
    """Add lines at the end of a section, which is made if a person has removed it."""
    if not new:
        return
    span = section(lines, title)
    if span is None:
        lines += [*([""] if lines[-1].strip() else []), f"## {title}", "", *new, ""]
        return
    last = next((i for i in reversed(span) if lines[i].strip()), span.start - 1)
    joined = re.match(r"\d+\. |- ", lines[last]) and re.match(r"\d+\. |- ", new[0])
    lines[last + 1 : last + 1] = [*([] if joined else [""]), *new]


def redraw(lines: list[str], name: str, block: Sequence[str]) -> None:
    """Replace a block that memfs drew. One that a person has edited becomes theirs, and the new one follows it."""
    start, end = _bounds(lines, name)
    if start is None:  # a person took it out
        return
    if end is None:
        lines[start : start + 1] = sealed(name, block)
    elif _is_intact(lines[start:end], name):
        lines[start : end + 1] = sealed(name, block)
    elif lines[start].strip() != sealed(name, block)[0]:
        lines[start : end + 1] = [*lines[start + 1 : end], "", *sealed(name, block)]


def erased(page: str) -> str:
    """Without the contents of the blocks that nobody has edited. The next `redraw` fills them again."""

    def edit(lines: list[str]) -> None:
        for name in ("graph", "phases"):
            start, end = _bounds(lines, name)
            if start is not None and end is not None and _is_intact(lines[start:end], name):
                lines[start : end + 1] = [f"{SEAL}{name} -->"]

    return on_lines(page, edit)


def sealed(name: str, block: Sequence[str]) -> list[str]:
    """Between comments, with a hash that tells later whether anyone has edited it."""
    seal = fingerprint(*" ".join(block).split(), length=8)
    return [f"{SEAL}{name} {seal} -->", *block, f"<!-- /memfs:{name} -->"]


def _bounds(lines: Sequence[str], name: str) -> tuple[int | None, int | None]:
    start = next((i for i, line in enumerate(lines) if line.startswith(f"{SEAL}{name} ")), None)
    ends = (i for i in range(start or 0, len(lines)) if lines[i].strip() == f"<!-- /memfs:{name} -->")
    return start, next(ends, None)


def _is_intact(block: Sequence[str], name: str) -> bool:
    return block[0].strip() == sealed(name, block[1:])[0]
