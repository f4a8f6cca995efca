"""Reading an output of any size in bounded memory: its start, its end, and the lines that report trouble."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from memfs.markdown.escape import COLOUR, printable

Line = tuple[int, str]  # its number counts from 1, as `memfs trace --lines` does

CHUNK = 1 << 18
WHOLE = 1 << 20  # characters from the start that are kept line by line
WIDEST = 4000  # characters kept of one line
END_LINES = 400
TROUBLE_LINES = 2000  # kept from the middle: half of them the first found, and half the last
HITS_PER_CHUNK = 200
CUES = ("error", "fail", "exception", "traceback", "panic", "fatal", "critical", "not ok", "denied", "segmentation")
DIGITS = re.compile(r"\d+")
TROUBLE = re.compile(
    r"^\W{0,8}(?:error|fatal|panic|exception|not ok|fail(?:ed|ure)?)\b(?![.(=_]| [=:]=? )"
    r"|\b(?:error|fatal)(?: ?\[?\w{0,3}\d{1,6}\]?)?: |\blevel\W{1,3}(?:error|fatal)\b"
    r"|permission denied|segmentation fault|command not found|no such file or directory|\bfailed (?:to|with)\b"
    r"|(?-i:\b(?:ERROR|FATAL|CRITICAL|FAIL(?:ED|URE)?|ERR!)(?!\w)|^E {2,}\S|\w(?:Error|Exception)(?:: |$)"
    r"|Traceback \(most|panicked at|^\s{0,12}[✗✕✖●] )",
    re.I,
)


@dataclass(frozen=True, slots=True)
class Skim:
    lines: list[Line]  # in order; all of them, unless the output is very long
    count: int
    size: int
    text: str | None  # the whole output, unless it is very long


def skim(chunks: Iterable[str]) -> Skim:
    start: list[Line] = []
    first: list[Line] = []
    last: deque[Line] = deque(maxlen=TROUBLE_LINES // 2)
    end: deque[Line] = deque(maxlen=END_LINES)
    whole: list[str] = []
    count = size = 0
    for piece, block in _blocks(chunks):
        lines = block.split("\n")[:-1]
        if size < WHOLE:
            whole.append(piece)
            start.extend(enumerate(lines, count + 1))
        else:
            found = _troubled(block, lines, count)
            (first if len(first) < TROUBLE_LINES // 2 else last).extend(found)
            end.extend(enumerate(lines[-END_LINES:], count + max(len(lines) - END_LINES, 0) + 1))
        count += len(lines)
        size += len(piece)
    kept = sorted(dict([*start, *first, *last, *end]).items())
    return Skim([(n, clean(line)) for n, line in kept], count, size, "".join(whole) if size < WHOLE else None)


def clean(line: str) -> str:
    """As a terminal would leave it: without colours, and with only the last state of a progress bar."""
    line = _narrow(line)
    if not line.isprintable():
        line = printable(COLOUR.sub("", line.rstrip("\r").rpartition("\r")[2]))
    return line.rstrip()


def is_trouble(line: str) -> bool:
    return TROUBLE.search(line[:500]) is not None


def shape(line: str) -> str:
    """The same for lines that differ only in their numbers."""
    return DIGITS.sub("0", line.strip()[:200])


def _narrow(line: str) -> str:
    if len(line) <= WIDEST:
        return line
    middle = line[WIDEST // 4 : -WIDEST // 4].lower()
    at = WIDEST // 4 + min((i for cue in CUES if (i := middle.find(cue)) >= 0), default=100)
    return f"{line[: WIDEST // 4]} … {line[at - 100 : at + 400]} … {line[-WIDEST // 4 :]}"


def _blocks(chunks: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each piece of the output, and the whole lines that it completes."""
    rest = ""
    for chunk in chunks:
        for at in range(0, len(chunk), CHUNK):
            piece = chunk[at : at + CHUNK]
            block, newline, rest = (rest + piece).rpartition("\n")
            rest = _narrow(rest)
            yield piece, block + newline
    if rest:
        yield "", rest + "\n"


def _troubled(block: str, lines: list[str], before: int) -> list[Line]:
    """Plain substring search finds the candidates, since a pattern is too slow for hundreds of megabytes."""
    lowered = block.lower()
    cues = [cue for cue in CUES if cue in lowered]
    if not cues:
        return []
    lower_lines = lowered.split("\n")
    seen: set[str] = set()
    found: dict[int, str] = {}
    for i in sorted({i for cue in cues for i, line in enumerate(lower_lines) if cue in line}):
        key = shape(lines[i])
        if key not in seen and is_trouble(clean(lines[i])):
            found.update((before + j + 1, _narrow(lines[j])) for j in range(i, min(i + 3, len(lines))))
        seen.add(key)
        if len(found) > HITS_PER_CHUNK:
            break
    return list(found.items())
