"""Part of a stored output: some lines, or the lines that hold some words."""

import re
from collections.abc import Callable, Iterable, Iterator

from memfs.errors import MemfsError
from memfs.tasks.skim import Line
from memfs.text.unicode import caseless

RANGE = re.compile(r"(\d{1,12})?\s?([-–:,])?\s?(\d{1,12})?")
AROUND = 150  # characters shown on each side of a hit in a long line


def line_range(spelt: str) -> range:
    """`40-80`, `40-`, `-80` or `40`."""
    match = RANGE.fullmatch(spelt.strip())
    if match and (match[1] or match[3]):
        first = int(match[1] or 1)
        last = int(match[3] or 2**62) if match[2] else first
        if 1 <= first <= last:
            return range(first, last + 1)
    raise MemfsError(f"Cannot read {spelt[:40]!r} as lines.", "Write them like 40-80, counting from 1.")


def finder(grep: str) -> Callable[[str], int | None]:
    """Tells where a text first holds `grep`, which is plain text in any case. `a|b` finds either."""
    words = [word for word in caseless(grep).split("|") if word] or [grep]

    def find(text: str) -> int | None:
        return min((at for at in map(caseless(text).find, words) if at >= 0), default=None)

    return find


def select(lines: Iterable[str], wanted: str | None = None, grep: str | None = None) -> Iterator[Line]:
    """Numbered lines, from lines with their ends."""
    span, find = line_range(wanted or "1-"), finder(grep or "")
    number, ended = 0, True
    for line in lines:
        number, ended = number + ended, line.endswith("\n")  # a very long line comes in pieces
        if number >= span.stop:
            return
        if number in span and (at := find(line) if grep else 0) is not None:
            line = line.removesuffix("\n")
            yield number, _window(line, at) if grep else line


def page(lines: Iterable[Line], room: int, offset: int = 0) -> str:
    """As many lines as fit, and how to go on. `offset` skips characters of the first line."""
    shown: list[str] = []
    for number, line in lines:
        start = 0 if shown else offset
        row = f"{number}: {line[start : start + room]}"
        if len(row) >= room and shown:
            return "\n".join([*shown, f'[More: ask again with lines="{number}-".]'])
        if len(row) >= room and start + room < len(line):
            return f'{row}\n[More: ask again with lines="{number}-" and offset={start + room}.]'
        shown.append(row)
        room = max(room - len(row) - 1, 0)
    return "\n".join(shown) or "No line matches."


def _window(line: str, at: int) -> str:
    if len(line) <= 4 * AROUND:
        return line
    start = max(at - AROUND, 0)
    return f"[offset {start}] {line[start : at + 2 * AROUND]}…"
