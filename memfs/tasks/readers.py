"""What kind of output this is, and which of its lines a reader of that kind wants first."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from html.parser import HTMLParser
from itertools import islice
from typing import Any

from memfs.tasks.skim import Line, Skim, is_trouble, shape, skim
from memfs.text.tokens import clip, counted, one_line

TALLY = re.compile(
    r"\b\d{1,9} (?:passed|failed|passing|failing)\b|^Ran \d+ tests?\b|^test result: |^Tests run: \d"
    r"|^(?:OK|FAILED)(?: \(\w{1,20}=\d|$)|^(?:ok|FAIL) {0,4}\t|^\d+ (?:examples|tests|runs), \d|^# (?:pass|fail) \d"
)
FAILING = re.compile(
    r"\b[1-9]\d* (?:failed|failing|errors?|failures?)\b|\bFAIL|\b(?:Failures|Errors):? [1-9]|# fail [1-9]"
)
TRACEBACK = re.compile(r"Traceback \(most recent|^goroutine \d+ \[|^\s{1,8}at \S.{0,200}:\d+(?::\d+)?\)?$")
BUILD = re.compile(
    r"^\s{0,8}(?:Compiling|Building|Linking|Downloading|Installing|Collecting|npm|make(?:\[\d+\])?:|gcc|cc|Step \d)"
    r"|^\[\s{0,3}\d+(?:%|/\d+)\]|\b(?:warning|error)(?: ?\[?\w{0,3}\d{1,6}\]?)?: ",
)
HIT = re.compile(r"([^\s:]{0,200}[./][^\s:]{1,100}):(?:\d+[:-]|\s|[A-Za-z])")
PATH = re.compile(r"(?:[-dl][-rwxsStT]{9}\S? .{10,80} |[│├└─ |`-]{1,80})?([\w.@+~/-]{1,300}:?)")
NUMBERED = re.compile(r"^ {0,8}\d{1,7}(?:\t|→|[:|-] ?|$)")
DEFINITION = re.compile(
    r"\s{0,8}(?:(?:export|default|pub|public|private|protected|static|async|abstract) ){0,4}"
    r"(?:def|class|func|function|fn|interface|struct|enum|trait|impl|type|module) [\w(]|#{1,3} [A-Z]"
)
STATEMENT = re.compile(r"[{};]$|^\s{0,40}(?:import|from|return|if|for|raise|else|try)\b|\w :?= \S")
WARNING = re.compile(r"warning: |\bWARN", re.I)
PAGE = re.compile(r"<!doctype html|<html[\s>]", re.I)


@dataclass(frozen=True, slots=True)
class LineGroup:
    """Lines to show under a title, the most wanted first. Line number 0 marks a line that sums others up."""

    title: str
    lines: Sequence[Line]
    share: float
    alike: int = 3  # how many lines that differ only in their numbers are worth showing


@dataclass(frozen=True, slots=True)
class Reading:
    kind: str
    parts: Sequence[LineGroup]
    summary: str = ""


def reading(output: Skim) -> Reading:
    lines = [line for line in output.lines if line[1]]
    for whole_reader in (_json, _page):
        if output.text and (found := whole_reader(output.text)):
            return found
    readers: tuple[Callable[[list[Line]], Reading | None], ...] = (_diff, _tests, _hits, _listing, _source)
    return next((found for reader in readers if (found := reader(lines))), None) or _log(lines)


def tally_of(lines: Sequence[str]) -> str:
    """A test runner's closing count. Where it counts each package apart, a failing one is never passed over."""
    tallies = [clip(line.strip("= "), 120) for line in lines[-80:] if TALLY.search(line[:300])]
    if len(tallies) > 2 and (failing := [tally for tally in tallies if FAILING.search(tally)]):
        tallies = failing
    elif len(tallies) > 1 and all(tally.startswith("ok ") for tally in tallies):
        return f"ok in {len(tallies)} packages"
    return "; ".join(tallies[-2:])


def _share(lines: list[Line], pattern: Callable[[str], object]) -> float:
    sample = lines[:: len(lines) // 400 + 1]
    return sum(bool(pattern(text[:400])) for _, text in sample) / max(len(sample), 1)


def _failures(lines: list[Line]) -> list[Line]:
    """Each distinct failure, from both ends inward, and then the lines around them."""
    troubled = [i for i, (_, text) in enumerate(lines) if is_trouble(text)]
    distinct = sorted({shape(lines[i][1]): i for i in reversed(troubled)}.values())
    order = [i for pair in zip(reversed(distinct), distinct, strict=True) for i in pair][: min(len(distinct), 200)]
    near = [(i, i + step) for step in (-1, 1, -2, 2) for i in order[:8] if 0 <= i + step < len(lines)]
    around = [j for i, j in near if abs(lines[i][0] - lines[j][0]) <= 4]
    return [lines[i] for i in dict.fromkeys([*order, *troubled[:12], *around])]


def _ends(lines: list[Line], end: float, start: float) -> list[LineGroup]:
    return [LineGroup("End", lines[:-200:-1], end), LineGroup("Start", lines[:200], start)]


def _log(lines: list[Line]) -> Reading:
    failures = _failures(lines)
    if any(TRACEBACK.search(text[:400]) for _, text in lines):
        kind = "traceback"
    else:
        kind = "build log" if _share(lines, BUILD.search) > 0.1 else "text"
    warnings = list({shape(line[1]): line for line in lines if WARNING.search(line[1][:200])}.values())
    parts = [
        LineGroup("Failures", failures, 0.5, 6),
        LineGroup("End", lines[:-200:-1], 0.3),
        LineGroup("Warnings", warnings[:3], 0.1),
    ]
    return Reading(kind, [*parts, LineGroup("Start", lines[:200], 0.2)])


def _tests(lines: list[Line]) -> Reading | None:
    if not (summary := tally_of([text for _, text in lines])):
        return None
    return Reading("test run", [LineGroup("Failures", _failures(lines), 0.65, 12), *_ends(lines, 0.25, 0.1)], summary)


def _diff(lines: list[Line]) -> Reading | None:
    if not any(text.startswith("@@ -") for _, text in lines[:60]):
        return None
    files: dict[str, Counter[str]] = {}
    changes, name = [], ""
    for number, text in lines:
        if text.startswith(("--- ", "+++ ")):
            name = name if text[4:] == "/dev/null" else text[4:].removeprefix("a/").removeprefix("b/")
            changes += [(number, text)] if text[0] == "+" else []
        elif text[0] in "+-@":
            files.setdefault(name, Counter())[text[0]] += 1
            changes.append((number, text))
    stats = [(0, f"{name} +{count['+']} -{count['-']}") for name, count in files.items()]
    parts = [
        LineGroup("Files", stats, 0.5, 40),
        LineGroup("End", lines[:-4:-1], 0.1),
        LineGroup("Changes", changes, 0.6),
    ]
    return Reading("diff", parts, counted(len(files), "file") + " changed")


def _hits(lines: list[Line]) -> Reading | None:
    if _share(lines, HIT.match) < 0.7 or _share(lines, BUILD.search) > 0.2:
        return None
    files: dict[str, list[Line]] = {}
    for line in lines:
        if match := HIT.match(line[1]):
            files.setdefault(match[1], []).append(line)
    counts = [(0, f"{name} ({len(hits)})") for name, hits in sorted(files.items(), key=lambda f: -len(f[1]))]
    spread = [hits[i] for i in range(40) for hits in islice(files.values(), 200) if i < len(hits)]
    others = _failures([line for line in lines if not HIT.match(line[1])])
    parts = [
        LineGroup("Failures", others, 0.2),
        LineGroup("End", lines[:-3:-1], 0.1),
        LineGroup("Files", counts, 0.3, 20),
    ]
    summary = f"{counted(sum(map(len, files.values())), 'hit')} in {counted(len(files), 'file')}"
    return Reading("search hits", [*parts, LineGroup("Hits", spread, 0.6, 8)], summary)


def _listing(lines: list[Line]) -> Reading | None:
    paths = [match[1] for _, text in lines if (match := PATH.fullmatch(text[:400]))]
    if len(paths) < 0.8 * len(lines) or sum("." in path or "/" in path for path in paths) <= 0.3 * len(paths):
        return None
    folders: Counter[str] = Counter()
    current = "."
    for path in paths:
        if path.endswith(":"):  # how `ls -R` opens a folder
            current = path[:-1]
        else:
            folders[path.rpartition("/")[0] or current] += 1
    endings = Counter(ending for path in paths if (ending := path.rpartition("/")[2].partition(".")[2]))
    summary = ", ".join([counted(len(paths), "entry", "entries"), *(f"{n} .{e}" for e, n in endings.most_common(4))])
    others = _failures([line for line in lines if not PATH.fullmatch(line[1][:400])])
    counts = [(0, f"{folder}/ ({count})") for folder, count in folders.most_common(60)]
    parts = [LineGroup("Failures", others, 0.2), LineGroup("Folders", counts, 0.35, 20), *_ends(lines, 0.1, 0.55)]
    return Reading("file listing", parts, summary)


def _source(lines: list[Line]) -> Reading | None:
    bare = [(number, NUMBERED.sub("", text)) for number, text in lines]
    outline = [line for line, (_, text) in zip(lines, bare, strict=True) if DEFINITION.match(text)]
    coded = _share(bare, STATEMENT.search) > 0.15 or (outline and _share(lines, NUMBERED.match) > 0.9)
    if not coded or any(TRACEBACK.search(text[:400]) for _, text in lines):
        return None
    # Code raises and catches errors, so only a line that is no statement can report one.
    failures = _failures([line for line in bare if not line[1][:1].isspace() and not STATEMENT.search(line[1][:400])])
    parts = [
        LineGroup("Failures", [line for line in failures if is_trouble(line[1])], 0.2),
        LineGroup("End", lines[:-6:-1], 0.1),
    ]
    return Reading("source", [*parts, LineGroup("Outline", outline, 0.55, 10), LineGroup("Start", lines[:200], 0.35)])


def _json(text: str) -> Reading | None:
    if not text.lstrip().startswith(("{", "[")):
        return None
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    leaves = list(_leaves(value, "$", 12))
    longest = max((leaf for _, leaf in leaves), key=len)
    shown = {(0, f"{path} = {one_line(leaf[:2000])}"): (path, leaf) for path, leaf in leaves}
    if len(longest) > len(text) / 2:  # a wrapper around a command's output
        inner = reading(skim([longest]))
        others = [line for line, (_, leaf) in shown.items() if leaf is not longest]
        parts = [replace(part, lines=[(0, line) for _, line in part.lines]) for part in inner.parts]
        return Reading(f"{inner.kind} in JSON", [*parts, LineGroup("Fields", others, 0.15)], inner.summary)
    failures = [line for line, (path, leaf) in shown.items() if _reports_failure(path, leaf)]
    # One example of each field, the outer ones first and links last.
    examples = {shape(path): line for line, (path, _) in reversed(shown.items())}
    first = reversed(examples.values())
    fields = sorted(first, key=lambda line: ("://" in line[1], shown[line][0].count(".")))
    parts = [
        LineGroup("Failures", failures, 0.35, 6),
        LineGroup("End", [*shown][-4:], 0.1),
        LineGroup("Fields", fields, 0.55),
    ]
    summary = counted(len(value), "item" if isinstance(value, list) else "key")
    return Reading("JSON", [*parts, LineGroup("Start", [*shown][:200], 0.1, 10)], summary)


def _leaves(value: Any, path: str, depth: int) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict) and value and depth:
        for key, item in value.items():
            yield from _leaves(item, f"{path}.{key[:60]}", depth - 1)
    elif isinstance(value, list) and value and depth:
        if len(value) > 3:
            yield f"{path}.length", str(len(value))
        for index, item in enumerate(value):
            yield from _leaves(item, f"{path}[{index}]", depth - 1)
    elif isinstance(value, (dict, list)) and value:
        yield path, "…"
    else:
        yield path, value if isinstance(value, str) else json.dumps(value)


def _reports_failure(path: str, leaf: str) -> bool:
    named = any(word in path.lower() for word in ("error", "exception", "failure"))
    return (named and leaf not in ("null", "false", "0", "", "[]", "{}")) or is_trouble(leaf)


class _PageText(HTMLParser):
    UNSEEN = ("script", "style", "nav", "footer", "svg", "noscript", "template")
    BLOCKS = ("title", "h1", "h2", "h3", "p", "li", "tr", "pre", "div", "section", "article", "br", "body")

    def __init__(self) -> None:
        super().__init__()
        self.blocks: list[tuple[str, int, list[str]]] = [("p", 1, [])]
        self.hidden = 0

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.hidden += tag in self.UNSEEN
        if tag in self.BLOCKS:
            self.blocks.append((tag, self.getpos()[0], []))

    def handle_endtag(self, tag: str) -> None:
        self.hidden -= bool(self.hidden and tag in self.UNSEEN)
        if tag in self.BLOCKS:
            self.blocks.append(("p", self.getpos()[0], []))

    def handle_data(self, data: str) -> None:
        if not self.hidden:
            self.blocks[-1][2].append(data)


def _page(text: str) -> Reading | None:
    if not PAGE.search(text[:500]):
        return None
    parser = _PageText()
    try:
        parser.feed(text)
    except AssertionError:  # how the standard library reports a broken declaration
        return None
    blocks = [(tag, (at, words)) for tag, at, pieces in parser.blocks if (words := one_line("".join(pieces)))]
    if not blocks:
        return None
    prose = [line for tag, line in blocks if tag not in ("title", "h1", "h2", "h3")]
    headings = [line for tag, line in blocks if tag in ("h1", "h2", "h3")]
    parts = [
        LineGroup("Failures", [line for line in prose if is_trouble(line[1])], 0.2),
        LineGroup("End", prose[:-3:-1], 0.1),
    ]
    title = next((clip(line[1], 120) for tag, line in blocks if tag == "title"), "")
    return Reading(
        "web page", [*parts, LineGroup("Headings", headings, 0.25, 10), LineGroup("Text", prose, 0.65)], title
    )
