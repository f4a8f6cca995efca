"""Front matter, read and changed by pattern.

A YAML parser would refuse a third of real notes, and would rewrite the rest.
"""

import re
from collections.abc import Iterator
from typing import Any

from memfs.markdown.blocks import headings, lines_of, newline_of

LONGEST_YAML = 20_000
FRONT = re.compile(r"\A\s*?---[ \t]*\r?\n(.*?)^(?:---|\.\.\.)[ \t]*(?:\r?\n|\Z)", re.S | re.M)
PROPERTY = re.compile(r"^([^\s#:-][^:\n]*):(.*(?:\n[ \t-].*)*)", re.M)


def body_start(text: str) -> int:
    """How many lines the front matter takes."""
    front = FRONT.match(text)
    return len(lines_of(front[0])) if front else 0


def body_of(text: str) -> str:
    front = FRONT.match(text)
    return text[front.end() :] if front else text


def value(text: str, name: str, *, nested: bool = False) -> str | None:
    """The rest of a property's line, in whichever letter case it is named."""
    front = FRONT.match(text)
    found = front and _line(name, nested).search(front[1])
    return found[2].strip() if found else None


def prop(text: str, name: str) -> str | None:
    """One of memfs's own properties, at any depth. Its value is one word."""
    found = re.match(r"[\"']?([\w-]+)", value(text, name, nested=True) or "")
    return found[1] if found else None


def as_yaml(text: str) -> dict[str, Any]:
    """For a value that an editor may respell over several lines. Every scalar stays text, and a failure gives none."""
    import yaml

    front = FRONT.match(text)
    try:
        found = yaml.load(front[1][:LONGEST_YAML], yaml.BaseLoader) if front else None
    except (yaml.YAMLError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}


def properties(text: str) -> Iterator[tuple[str, str]]:
    """Each name, and its value or the items of its list on one line, for a person to read."""
    front = FRONT.match(text)
    for name, rest in PROPERTY.findall(front[1] if front else ""):
        items = (line.strip().removeprefix("- ").strip("\"'") for line in rest.splitlines())
        yield name.strip("\"' "), ", ".join(item for item in items if item not in ("", "-", "[]", "|", ">"))


def with_props(text: str, values: dict[str, str]) -> str:
    """Set properties, and leave every other byte."""
    newline = newline_of(text)
    if not (front := FRONT.match(text)):
        return with_props(f"---{newline}---{newline}{text}", values)
    head = front[1]
    for name, new in values.items():
        if prop(text, name) == new:
            continue
        if found := _line(name, True).search(head):
            head = f"{head[: found.start()]}{found[1]}{name}: {new}{head[found.end() :]}"
        elif (beside := _line("memfs_id", True).search(head)) and beside[1]:  # a skill nests memfs's properties
            head = f"{head[: beside.end()]}{newline}{beside[1]}{name}: {new}{head[beside.end() :]}"
        else:
            head += f"{name}: {new}{newline}"
    return text[: front.start(1)] + head + text[front.end(1) :]


def title_of(text: str, path: str) -> str:
    """The first heading of the top rank, or else the file's name."""
    lines, body = lines_of(text), body_start(text)
    if lines[body : body + 1] and lines[body].startswith("# "):  # as memfs writes it, with no need to load the parser
        return lines[body][2:].strip()
    titles = (heading.text for heading in headings(lines, body) if heading.level == 1 and heading.text)
    return next(titles, path.rpartition("/")[2][:-3])


def _line(name: str, nested: bool) -> re.Pattern[str]:
    indent = "[ \t]*" if nested else ""
    return re.compile(rf"^({indent})[\"']?{name}[\"']?:([^\r\n]*)", re.M | re.I)
