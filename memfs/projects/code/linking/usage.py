"""What uses some symbols, from the stored links. A pending file is linked first if it can matter."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from memfs.index.database import Row
from memfs.projects.code import link_tables as t
from memfs.projects.code import uses
from memfs.projects.code.linking.linker import linked
from memfs.projects.code.linking.project import Project
from memfs.projects.code.results import Call

# A row is a path, and then the fields of `Link`. There can be very many, so they stay plain tuples.
TARGET, ROLE, ALIAS, SOURCE, NAME = range(1, 6)


class Usage:
    def __init__(self, project: Project) -> None:
        self.project, self.tables = project, project.tables
        self.pending = set(project.tables.links.pending())

    def callers(self, ids: Collection[int]) -> list[Call]:
        return self._calls(
            [(row, guess) for row, guess in self.of(dict.fromkeys(ids, False)) if row[ROLE] != t.EXTENDS]
        )

    def callees(self, path: str, ids: Collection[int]) -> list[Call]:
        rows = [*self.tables.links.out_of(path, ids), *(row for row in self._fresh([path]) if row[SOURCE] in ids)]
        calls = [row for row in rows if row[ROLE] in (t.CALLS, t.CALLS_ABOVE)]
        return self._calls([(row, False) for row in calls if row[TARGET] == _spread(row)[1][0]])

    def of(self, doubts: dict[int, bool]) -> Iterator[tuple[Row, bool]]:
        """The calls and heirs of these symbols, each with whether it is in doubt that it counts.

        A call of a method that one of them overrides may not come to it, so that is in doubt too.
        """
        made: dict[int, bool] = {}
        overridden = set()
        for row in self._to(doubts):
            if row[ROLE] == t.OVERRIDES:
                overridden.add(row[SOURCE])
            elif row[ROLE] == t.CONSTRUCTS:
                made[row[SOURCE]] = made.get(row[SOURCE], True) and doubts[row[TARGET]]
            else:
                yield row, doubts[row[TARGET]]
        for row in self._to(overridden | made.keys()):
            if row[TARGET] in made and row[ROLE] in (t.CALLS, t.CALLS_ABOVE):
                yield row, made[row[TARGET]]
            elif row[ROLE] == t.CALLS:
                yield row, True

    def _to(self, ids: Collection[int]) -> list[Row]:
        """Only links under a symbol's own name and those that it is given, so that names tell which files matter."""
        stored = self.tables.links.to(ids)
        symbols = self.tables.symbols_with(ids).values() if self.pending else ()
        names, paths = {each.name for each in symbols}, {each.path for each in symbols}
        while True:
            paths.update(self.tables.links.pending_among(uses.REACHES, names) if self.pending else ())
            rows = stored + [row for row in self._fresh(paths) if row[TARGET] in ids]
            given = _given_names(rows)
            if not self.pending or (others := {name for _, name in given}) <= names:
                break
            names |= others
        return [it for it in rows if it[ROLE] != t.RENAMES and (not it[ALIAS] or (it[TARGET], it[ALIAS]) in given)]

    def _fresh(self, paths: Iterable[str]) -> Iterator[Row]:
        for path in sorted(self.pending.intersection(paths)):
            if path not in self.project.unsaved:
                self.project.unsaved[path] = linked(self.project, path)
            yield from ((path, *link) for link in self.project.unsaved[path].links)

    def _calls(self, rows: list[tuple[Row, bool]]) -> list[Call]:
        spread = [_spread(row) for row, _ in rows]
        symbols = self.tables.symbols_with({each for _, targets in spread for each in targets})
        found = []
        for ((path, target, _, alias, _, caller, guess, *_), doubt), (lines, ids) in zip(rows, spread, strict=True):
            name, targets = alias or symbols[target].name, tuple(symbols[each] for each in ids)
            found += [Call(path, line, name, caller, targets, bool(guess or doubt)) for line in lines]
        return found


def _spread(row: Row) -> tuple[list[int], list[int]]:
    """The lines of its calls, and their targets."""
    *_, line, more = row
    lines, targets = json.loads(more) if more else ([line], [row[TARGET]])
    return lines, targets


def _given_names(rows: list[Row]) -> set[tuple[int, str]]:
    """The names that imports, exports and assignments give to each target, also by way of each other."""
    steps = defaultdict(list)
    for row in rows:
        if row[ROLE] == t.RENAMES:
            steps[row[TARGET], row[ALIAS]].append((row[TARGET], row[NAME]))
    found, waiting = set(), [step for step in steps if not step[1]]
    while waiting:
        found.update(following := steps.pop(waiting.pop(), []))
        waiting += following
    return found
