"""The graph's answers as short text for an agent: grouped by file, the most useful first, and within a budget."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from memfs.errors import NotFoundError
from memfs.projects.code import facts as f
from memfs.projects.code.graph import CodeGraph
from memfs.projects.code.results import Call, Symbol
from memfs.text.tokens import clip, counted, estimate_tokens

GUESS = "?"
LEGEND = f"{GUESS} is a guess: matched by name, or called through a base type."
MOST_LINES = 6  # that are given for one caller
MOST_NEAR = 3  # names that only contain the one that was asked for, when that is found
MOST_IN_A_FILE = 6  # symbols on the map, until every file has had its turn
MAP_SIGNATURE = 80


class Entry(NamedTuple):
    """Entries with the same group share a heading. The first are the ones that are kept."""

    group: str
    line: int
    text: str
    guess: bool = False


class Answer(NamedTuple):
    title: str
    entries: Iterable[Entry]
    total: int
    by_line: bool = True


@dataclass(frozen=True, slots=True)
class Neighbour:
    """A caller, with the lines of its calls; or a callee, with the line of its definition."""

    name: str  # empty for the top of a file
    path: str
    lines: list[int]
    guess: bool


def answer(graph: CodeGraph, action: str, target: str = "", depth: int = 2, budget: int = 1000) -> str:
    """The target of `map` is optional: a folder, or some words to focus on."""
    if action == "impact":
        return _fitted(_impact(graph, target, depth), budget)
    if action == "map":
        return _fitted(_map(graph, target, budget), budget)
    makers = {"find": _find, "outline": _outline, "callers": _callers, "callees": _callees}
    return _fitted(makers[action](graph, target), budget)


def callers_in(calls: Iterable[Call]) -> list[Neighbour]:
    lines: dict[tuple[str, str, bool], dict[int, None]] = {}
    for call in calls:
        lines.setdefault((call.caller, call.path, call.guess), {})[call.line] = None
    return [Neighbour(name, path, list(at), guess) for (name, path, guess), at in lines.items()]


def callees_in(calls: Iterable[Call]) -> list[Neighbour]:
    found = dict.fromkeys((call.targets[0], call.guess) for call in sorted(calls, key=lambda it: it.guess))
    return [Neighbour(target.qualified, target.path, [target.line], guess) for target, guess in found]


def outline_of(graph: CodeGraph, path: str) -> list[Symbol]:
    """Without what is local to a function."""
    shown, end = [], 0
    for symbol in graph.outline(path):
        if symbol.line > end:
            shown.append(symbol)
            end = symbol.end if symbol.kind in (*f.FUNCTIONS, "property") and symbol.end > symbol.line else end
    return shown


def _find(graph: CodeGraph, name: str) -> Answer:
    found = graph.find(name)
    exact = sum(name.strip().removesuffix("()").endswith(each.name) for each in found)
    shown = found[: exact + MOST_NEAR] if exact else found
    return Answer("", (Entry(each.path, each.line, _described(each)) for each in shown), len(found), by_line=False)


def _outline(graph: CodeGraph, path: str) -> Answer:
    shown = outline_of(graph, path)
    spans = {each.qualified: range(each.line, each.end + 1) for each in shown}
    entries = (Entry(each.path, each.line, _outlined(each, spans)) for each in sorted(shown, key=_public_first))
    return Answer("" if shown else "It defines nothing.", entries, len(shown))


def _public_first(symbol: Symbol) -> tuple[object, ...]:
    is_private = symbol.name[0] in "_#" and not symbol.name.endswith("__")
    return symbol.kind in ("variable", "constant", "variant"), symbol.qualified.count("."), is_private


def _outlined(symbol: Symbol, spans: dict[str, range]) -> str:
    is_nested = symbol.line in spans.get(symbol.qualified.rpartition(".")[0], ())
    return " " * symbol.qualified.count(".") + symbol.signature if is_nested else _described(symbol)


def _callers(graph: CodeGraph, symbol: str) -> Answer:
    calls = graph.callers(symbol)
    found = callers_in(calls)
    entries = (Entry(it.path, it.lines[0], _caller(it.name) + _also(it.lines), it.guess) for it in found)
    title = f"{counted(len(calls), 'call')} of {_place(graph, symbol)}"
    return Answer(title if calls else f"{title}. Uses that are not calls are not seen.", entries, len(found))


def _callees(graph: CodeGraph, symbol: str) -> Answer:
    found = callees_in(graph.callees(symbol))
    entries = (Entry(it.path, it.lines[0], it.name, it.guess) for it in found)
    return Answer(f"{_place(graph, symbol)} calls {counted(len(found), 'symbol')} of the project", entries, len(found))


def _impact(graph: CodeGraph, target: str, depth: int) -> Answer:
    found = graph.impact(target, depth)
    entries = (
        Entry(it.path + (f" (depth {it.depth})" if it.depth > 1 else ""), it.line, _caller(it.name), it.guess)
        for it in found
    )
    files = counted(len({each.path for each in found}), "file")
    return Answer(f"{_place(graph, target)} affects {counted(len(found), 'place')} in {files}", entries, len(found))


def _map(graph: CodeGraph, focus: str, budget: int) -> Answer:
    """It chooses among a symbol for each token, which is many more than fit."""
    paths = graph.paths()
    folder = "/" + focus.strip().replace("\\", "/").removeprefix("./").strip("/")
    inside = paths if folder in ("/", "/.") else [path for path in paths if f"{folder}/" in f"/{path}/"]
    among = inside if 0 < len(inside) < len(paths) else None
    symbols, total = graph.overview(among, min(budget, sys.maxsize), () if inside else focus.split())
    if paths and not inside and not symbols:
        raise NotFoundError(f"No folder, file or symbol matches {clip(focus, 80)!r}.", "Ask for the whole map.")
    files = counted(len(inside), "file") if inside or not paths else "Matches"
    entries = (Entry(it.path, it.line, clip(_described(it), MAP_SIGNATURE)) for it in in_turns(symbols))
    return Answer(f"{files}, the most used first", entries, total)


def in_turns(symbols: list[Symbol]) -> Iterator[Symbol]:
    """So that no one file fills the map."""
    seen: dict[str, int] = {}
    later = []
    for symbol in symbols:
        seen[symbol.path] = seen.get(symbol.path, 0) + 1
        if seen[symbol.path] <= MOST_IN_A_FILE:
            yield symbol
        else:
            later.append(symbol)
    yield from later


def _described(symbol: Symbol) -> str:
    """Its signature, with its owner's name in it."""
    owner = symbol.qualified.removesuffix(symbol.name)
    if not owner or f"{owner[:-1]})" in symbol.signature:  # Go names the receiver
        return symbol.signature
    before, name, after = symbol.signature.partition(f"{symbol.name}(")
    return f"{before}{owner}{name}{after}" if name else f"{symbol.signature} (in {owner[:-1]})"


def _place(graph: CodeGraph, target: str) -> str:
    found = graph.named(target)
    return found if isinstance(found, str) else f"{found[0].qualified} ({found[0].path}:{found[0].line})"


def _caller(name: str) -> str:
    return name or "(top level)"


def _also(lines: list[int]) -> str:
    rest = ", ".join(map(str, lines[1:MOST_LINES])) + ("…" if len(lines) > MOST_LINES else "")
    return f" (also {rest})" if rest else ""


def _fitted(found: Answer, budget: int) -> str:
    kept, groups, size = [], set(), 0.0
    for entry in found.entries:  # a generous first cut, so that few are set and measured
        kept.append(entry)
        size += (len(entry.text) + 4 + (0 if entry.group in groups else len(entry.group))) / 4
        groups.add(entry.group)
        if size > budget:
            break
    low, high = 0, len(kept)
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if estimate_tokens(_set(found, kept[:middle])) <= budget else (low, middle - 1)
    text = _set(found, kept[:low])
    return text if estimate_tokens(text) <= budget else _set(found._replace(title=""), []) or "Nothing."


def _set(found: Answer, kept: list[Entry]) -> str:
    groups: dict[str, list[Entry]] = {}
    for entry in kept:
        groups.setdefault(entry.group, []).append(entry)
    lines = [found.title]
    for group, entries in groups.items():
        lines += [
            group,
            *(f" {it.line}{GUESS * it.guess} {it.text}" for it in (sorted(entries) if found.by_line else entries)),
        ]
    lines += [LEGEND * any(entry.guess for entry in kept)]
    lines += [f"{found.total - len(kept):,} more left out." * (found.total > len(kept))]
    return "\n".join(line for line in lines if line)
