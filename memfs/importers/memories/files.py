"""Memories in text files: Claude Code's and Codex's own, and a list that a person saved."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from memfs.importers import prose
from memfs.importers.drafts import Draft
from memfs.importers.memories.drafts import Entry, drafts_of
from memfs.importers.memories.markdown import entries
from memfs.importers.projects import folder_project, project_of
from memfs.markdown import frontmatter

CLAUDE_CODE_PLACE = re.compile(
    r"(?:^|/)(?:\.claude/projects/([^/]+)|((?:[A-Za-z]-)?-[^/]+))/memory/(?:[^/]+/)?[^/]+\.md$"
)
CODEX_START = re.compile(r"\s*(?:# Task Group: |v\d+\s+## User Profile\b)")
CODEX_FOLDER = re.compile(
    r"^applies_to:.*?\bcwd=`?((?:[A-Za-z]:|~)?[/\\][^;,`\n]*?)`?(?: (?:and|or|\().*?)?(?:[;,]|$)", re.M
)
CODEX_TIME = re.compile(r"\bupdated_at=(\d{4}-[\dT:.Z+-]{5,35})")
CODEX_INDEX = re.compile(r"# Task Group: |## Task \d|## What['’]s in Memory")
TASK_MARKS = re.compile(r"(?: ?\[Task \d+\]){1,20}$")
LIST_NAME = re.compile(r"(?:chatgpt[-_ ])(?:saved[-_ ])?memories|saved[-_ ]memories", re.I)
CHATGPT_START = re.compile(r"\s*(?:```\w*\s+)?(?:#* ?Model Set Context\s+)?1\. \[\d{4}-\d\d-\d\d\]\. ")
DATED = re.compile(
    r"(?:(?:^|(?<=: ))\[(\d[\d/.: TZ+-]{5,30}|unknown)\]\.?|^(\d{4}-\d\d-\d\d)(?=:| [-–—]))(?::| [-–—])? ", re.I
)
FENCED = re.compile(r"\A([^`]{0,500})^```\w*\n(.*)^```[ \t]*$([^`]{0,500})\Z", re.S | re.M)
PROPERTIES = ("description", "modified", "originSessionId", "type")
SOURCES = ("ChatGPT", "Claude", "Gemini", "Copilot", "Codex", "mem0")


def read(text: str, name: str, listed: bool) -> list[Draft] | None:
    """None unless the file's place or content shows that it holds memories, or it is `listed` as such."""
    path = PurePosixPath(str(Path(name).absolute()).replace("\\", "/"))
    text = prose.plain_text(text).replace("\xa0", " ")  # a list that was copied from a web page has them
    written = {name: frontmatter.value(text, name, nested=True) for name in PROPERTIES}
    properties = {name: value.strip("\"'") for name, value in written.items() if value is not None}
    body = frontmatter.body_of(text)
    if (place := CLAUDE_CODE_PLACE.search(str(path))) or "originSessionId" in properties:
        return _claude_code(body, properties, name, place[1] or place[2] if place else "")
    if CODEX_START.match(text) or path.match(".codex/memories/MEMORY.md") or path.match("memories/memory_summary.md"):
        return list(_codex(text, _modified(name)))
    if CHATGPT_START.match(text) or LIST_NAME.fullmatch(path.stem):
        return drafts_of("ChatGPT", _list(body))
    return drafts_of(source_named(name), _list(body)) if listed else None


def source_named(name: str) -> str:
    """Whose memories a file holds, as far as its name says."""
    stem = PurePosixPath(name.replace("\\", "/")).stem.lower()
    return next((source for source in SOURCES if source.lower() in stem), "another assistant")


def _claude_code(body: str, properties: dict[str, str], name: str, folder: str) -> list[Draft]:
    """A file's description repeats its body, and is the memory only where nothing there stands alone."""
    found = entries(body)
    if description := properties.get("description", "").replace('\\"', '"').strip(">|- "):
        found.insert(0, Entry(description, stands_alone=not any(entry.stands_alone for entry in found)))
    time = properties.get("modified") or _modified(name)
    folder = "" if properties.get("type") == "user" else folder  # who the person is holds in every project
    above = (parent for parent in Path(name).absolute().parents if parent.name == folder)
    project = folder_project(next(above, Path(folder))) if folder else None
    return drafts_of("Claude Code", (entry._replace(time=time) for entry in found), folder, project)


def _codex(text: str, modified: float | None) -> Iterator[Draft]:
    """A group's tasks, and the summary's index, only lead to other files."""
    for group in re.split(r"^(?=# Task Group: )", re.sub(r"\A\s*v\d+\n", "", text), flags=re.M):
        folder = found[1].strip() if (found := CODEX_FOLDER.search(group)) else ""
        time = max(CODEX_TIME.findall(group), default=modified)
        kept = []
        for section in re.split(r"^(?=## )", group, flags=re.M):
            for entry in [Entry(section, stands_alone=False)] if CODEX_INDEX.match(section) else entries(section):
                kept.append(entry._replace(text=TASK_MARKS.sub("", entry.text), time=time))
        yield from drafts_of("Codex", kept, folder, project_of(folder) if folder else None)


def _list(text: str) -> Iterator[Entry]:
    """An assistant that is asked for its memories gives them in a block of code, between two remarks of its own."""
    fenced = FENCED.match(text)
    whole = fenced and "```" not in fenced[2] and len(fenced[2]) > len(text) / 2
    for entry in entries(fenced[2] if fenced and whole else text, each_is_one=True):
        if found := DATED.search(entry.text):
            time = found[1] or found[2]
            entry = entry._replace(text=DATED.sub("", entry.text, count=1), time=time if time[0].isdigit() else None)
        yield entry


def _modified(name: str) -> float | None:
    """When an agent last wrote its file. A file in a zip has no such time."""
    with suppress(OSError, ValueError):
        return Path(name).stat().st_mtime
    return None
