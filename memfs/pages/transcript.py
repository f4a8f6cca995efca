"""A conversation as a page: a quote for each message, and a line for each tool call."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from memfs.markdown import frontmatter
from memfs.markdown.blocks import lines_of, newline_of
from memfs.markdown.escape import printable, unescape
from memfs.pages.revisions import hashed
from memfs.pages.templating import render
from memfs.records import Event
from memfs.text.tokens import clip, counted, one_line
from memfs.text.unicode import encodable
from memfs.vault import Vault

SHOWN = 20_000  # characters of one message
SHOWN_OF_CALL = 160
ENDS_IN_ID = re.compile(r"(?<!\S)\^(e-[0-9a-z]{12})\s*$")
HEADER = re.compile(r">\s*(\*\*|__).+\1 · ")
# A formatter that wraps lines may break the header, or pull the message up behind it.
WHOLE_HEADER = re.compile(r"(\*\*|__).{1,1000}?\1\s+·\s+\d+\s+\w+\s+\d{4},\s+\d\d:\d\d\s+UTC", re.S)
MORE = re.compile(r"[*_][\d,]{1,20}\s+more\s+characters:\s+`memfs\s+trace\s[^`]{1,40}`[*_]")
QUOTE = re.compile(r"^ {0,3}> ?|^[-*+] ")
LABELS = {"summary": "summary", "statement": "remembered", "edit": "edit"}


@dataclass(frozen=True, slots=True)
class Block:
    id: str
    start: int
    end: int
    raw: str

    @property
    def text(self) -> str:
        """What it says, as a person would have typed it."""
        return _said(self.raw)

    @property
    def mark(self) -> str:
        return hashed(one_line(self.text))


@lru_cache(maxsize=4)  # a page is read as it is indexed, and again as it is next patched
def blocks_of(text: str) -> tuple[Block, ...]:
    lines, floor, blocks = lines_of(text), frontmatter.body_start(text), []
    for at, line in enumerate(lines):
        if "^e-" in line and at >= floor and (found := ENDS_IN_ID.search(line[-40:])):
            start = _start(lines, floor, at)
            blocks.append(Block(found[1], start, at + 1, "".join(lines[start : at + 1])))
            floor = at + 1
    return tuple(blocks)


def shown(events: Sequence[Event]) -> list[Event]:
    """A call's line stands for its result too, unless that failed. The canvas has the steps."""
    calls = {event.call_id for event in events if event.kind == "tool_call" and event.call_id}
    quiet = {
        event.id for event in events if event.kind == "tool_result" and event.call_id in calls and not event.failed
    }
    return [event for event in events if event.kind not in ("injected", "amendment") and event.id not in quiet]


def says(block: Block, text: str) -> bool:
    return one_line(block.text) == one_line(printable(text[:SHOWN]))


def patch(
    vault: Vault, current: str, events: Sequence[Event], amended: Mapping[str, str], base: Mapping[str, str]
) -> tuple[str, dict[str, str]]:
    """The page with a block for each event, and its revision's entries. A deleted block returns: links lead to it."""
    lines, newline = lines_of(current), newline_of(current)
    blocks: dict[str, Block] = {}
    gone = base.keys() - {event.id for event in events}
    for block in blocks_of(current):
        if blocks.setdefault(block.id, block) is not block or block.id in gone:
            lines[block.start : block.end] = [""] * (block.end - block.start)
    entries, waiting = {}, list[str]()
    for event in events:
        text = amended.get(event.id, event.text)
        version, old = hashed(text, 4), blocks.get(event.id)
        if old and (base.get(event.id) == f"{old.mark}.{version}" or (event.id in amended and says(old, text))):
            new = old
        else:
            raw = _render(vault, event, amended.get(event.id)).replace("\n", newline)
            new = Block(event.id, 0, 0, raw)
        entries[event.id] = f"{new.mark}.{version}"
        if not old:
            waiting.append(new.raw)
            continue
        lines[old.start : old.end] = [_joined([*waiting, new.raw], newline), *[""] * (old.end - old.start - 1)]
        waiting = []
    return _joined(["".join(lines), *waiting], newline), entries


def _joined(parts: Sequence[str], newline: str) -> str:
    """Lines about tools form one list; everything else stands apart."""
    joined = list(parts[:1])
    for part in parts[1:]:
        last = joined[-1] if joined[-1].endswith("\n") else joined[-1] + newline
        listed = part.startswith("- ") and last[:-1].rpartition("\n")[2].startswith("- ")
        joined[-1:] = [last, part if listed or last.endswith(newline * 2) else newline + part]
    return "".join(joined)


def _start(lines: Sequence[str], floor: int, at: int) -> int:
    item = next((n for n in range(at, floor - 1, -1) if not lines[n].startswith("  ")), at)
    if lines[item].startswith(("- ", "* ", "+ ")):
        return item
    header = next((n for n in range(at, floor - 1, -1) if HEADER.match(lines[n])), None)
    if header is not None:
        return header
    while at > floor and (lines[at - 1].startswith(">") or (lines[at].startswith("^") and not lines[at - 1].strip())):
        at -= 1
    return at


@lru_cache(maxsize=1024)
def _said(raw: str) -> str:
    lines = [line.rstrip() for line in lines_of(raw)]
    lines[-1] = lines[-1].rpartition("^e-")[0]
    body = "\n".join(QUOTE.sub("", line, count=1) for line in lines)
    if header := WHOLE_HEADER.match(body) if lines[0].lstrip().startswith(">") else None:
        body = body[header.end() :]
    elif HEADER.match(lines[0]):  # from a vault's own template
        body = body.partition("\n")[2]
    return unescape(MORE.sub("", body)).strip()


def _render(vault: Vault, event: Event, amended: str | None) -> str:
    text, label = event.text if amended is None else amended, event.name or event.role.capitalize()
    if event.kind == "tool_call":
        label, text = event.tool or "Tool", clip(_main_argument(text), SHOWN_OF_CALL)
    elif event.kind == "tool_result":
        size = counted(event.size or len(event.text), "character")
        label, text = (
            f"{event.tool or 'Tool'} {'failed' if event.failed else 'output'}, {size}, `{event.node_id}`",
            one_line(amended or ""),
        )
    elif event.kind == "note":
        label = f"Document ({event.tool})" if event.tool else "Document"
    elif event.kind == "excerpt":
        label = event.tool or label
    elif how := event.tool or LABELS.get(event.kind):
        label = f"{label} ({how})"
    more = f"{len(text) - SHOWN:,}" if len(text) > SHOWN else ""
    text = text[:SHOWN].replace("\r\n", "\n").replace("\r", "\n").strip()
    return render(vault, "event.md.j2", event=event, label=label, text=text, more=more)


def _main_argument(arguments: str) -> str:
    try:
        values = json.loads(arguments)
    except (ValueError, RecursionError):
        return arguments
    for value in values.values() if isinstance(values, dict) else ():
        if isinstance(value, list) and all(isinstance(part, str) for part in value):
            value = " ".join(value)
        if isinstance(value, str) and value.strip():
            return encodable(value)
    return ""
