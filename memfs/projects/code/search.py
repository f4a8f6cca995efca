"""From what a person or an agent types to files and symbols."""

import re
from collections.abc import Iterable, Mapping
from posixpath import splitext

from memfs.errors import MemfsError, NotFoundError
from memfs.projects.code import facts as f
from memfs.projects.code.languages import grammar_of, is_test
from memfs.projects.code.linking.project import Project
from memfs.projects.code.results import Symbol

LONGEST = 500
CANDIDATES = 6
IN_FILE = re.compile(r"(.+?\.\w+)::?(.+)")
ABSOLUTE = re.compile(r"(?:[A-Za-z]:)?/")
STEP = re.compile(r"::|[./:]|(?<=\w)#")
NOT_IN_MODULE_NAMES = ("crate", "src", "prototype")


class AmbiguousError(MemfsError):
    """A name fits several symbols, or several files."""

    def __init__(self, typed: str, noun: str, choices: Mapping[str, Symbol | str]) -> None:
        super().__init__(f"{typed!r} names {len(choices)} {noun}.", _choice("Give one of", list(choices)))
        self.choices = list(choices.values())


class Search:
    def __init__(self, project: Project, typed: str) -> None:
        if len(typed) > LONGEST or not typed.isprintable():
            raise MemfsError(f"A name or a path is one line of at most {LONGEST} characters.")
        self.project, self.typed = project, typed.strip()
        self.text = self.typed.strip("`").replace("\\", "/").removeprefix("./").removesuffix("()")
        if not self.text:
            raise MemfsError("No name or path was given.")

    def files(self, text: str) -> list[str]:
        if text in self.project.hashes:
            return [text]
        if ABSOLUTE.match(text):
            return sorted((path for path in self.project.hashes if text.endswith(f"/{path}")), key=len)[-1:]
        found = [path for path in self.project.hashes if path.endswith(f"/{text}")]
        return found or [path for path in self.project.hashes if f"/{path}".lower().endswith(f"/{text.lower()}")]

    def file(self) -> str:
        if len(found := self.files(self.text)) == 1:
            return found[0]
        if found:
            raise AmbiguousError(self.typed, "files", {path: path for path in found})
        for path, reason in self.project.tables.skipped().items():
            if f"/{path}".endswith(f"/{self.text}"):
                raise NotFoundError(f"{path} is not in the code graph.", reason)
        by_name = {path.rpartition("/")[2]: path for path in reversed(self.project.hashes)}
        near = [by_name[name] for name in _near(self.text.rpartition("/")[2], by_name)]
        raise NotFoundError(f"The code graph has no file {self.typed!r}.", _choice("Near it", near))

    def matches(self, partly: bool = False) -> list[Symbol]:
        """Those with the last name that was typed, in any case, or `partly` so. The closest come first."""
        match = IN_FILE.fullmatch(self.text)
        paths, text = (self.files(match[1]), match[2]) if match and grammar_of(match[1]) else (None, self.text)
        if paths and len(paths) == 1 and text.isdecimal():
            return [it for it, _ in self.project.tables.symbols_in(paths[0]) if it.line <= int(text) <= it.end][-1:]
        *steps, name = [step for step in STEP.split(text) if step] or [text]
        steps, lower = [step.lower() for step in steps if step not in NOT_IN_MODULE_NAMES], name.lower()
        found = self.project.tables.symbols_named(lower, partly)
        found = [it for it in found if (paths is None or it[0].path in paths) and _lies_in(it[0], steps)]
        written = ".".join(["", *steps, lower])

        def order(symbol: Symbol, local: bool) -> tuple[object, ...]:
            likeness = symbol.name != name, symbol.name.lower() != lower
            is_whole = written.endswith(f".{symbol.qualified.lower()}")
            return likeness, is_test(symbol.path), local, len(symbol.name), not is_whole, symbol.kind in f.HOLDERS

        return [symbol for symbol, _ in sorted(found, key=lambda it: order(*it))]

    def find(self) -> list[Symbol]:
        if found := self.matches(partly=True):
            return found
        raise self._unknown()

    def symbols(self) -> list[Symbol]:
        """One symbol, with its overloads. Tests give way to other code, and members to what is at the top."""
        if found := self._in_full():
            return found
        if not (found := self.matches()):
            raise self._unknown()
        found = [each for each in found if self.text.endswith(each.name)] or found
        found = [each for each in found if not is_test(each.path)] or found
        found = [each for each in found if each.kind != "constructor"] or found
        found = [each for each in found if self.text.endswith(each.qualified)] or found
        if len(choices := distinct(found)) > 1:
            raise AmbiguousError(self.typed, "symbols", choices)
        return found

    def file_or_symbols(self) -> str | list[Symbol]:
        if not grammar_of(self.text) or self._in_full():
            return self.symbols()
        is_symbol = "/" not in self.text and not self.files(self.text) and self.matches()  # as `Router.go`
        return self.symbols() if is_symbol else self.file()

    def _in_full(self) -> list[Symbol]:
        """A whole path and a whole name mean that symbol, whatever else they may be short for."""
        splits = ((self.typed[:at], self.typed[at + 1 :]) for at, mark in enumerate(self.typed) if mark == ":")
        return [
            symbol
            for path, name in splits
            if path in self.project.hashes
            for symbol, _ in self.project.tables.symbols_in(path)
            if symbol.qualified == name
        ]

    def _unknown(self) -> NotFoundError:
        if not (partial := self.matches(partly=True)):
            name, tables = STEP.split(self.text)[-1], self.project.tables
            near = _near(name, tables.names_like(name.lower()))
            partial = [it for each in near for it, _ in tables.symbols_named(each.lower()) if it.name == each]
        choices = list(distinct(partial))
        return NotFoundError(f"The code graph has no symbol {self.typed!r}.", _choice("Near it", choices))


def distinct(symbols: Iterable[Symbol]) -> dict[str, Symbol]:
    """By their names in full. The first overload stands for the others."""
    found: dict[str, Symbol] = {}
    for symbol in symbols:
        found.setdefault(f"{symbol.path}:{symbol.qualified}", symbol)
    return found


def _lies_in(symbol: Symbol, steps: list[str]) -> bool:
    """Whether these steps lead to it. They may leave out modules, since a package passes on its modules' names."""
    if not steps:
        return True
    way = iter([*splitext(symbol.path)[0].lower().split("/"), *symbol.qualified.lower().split(".")[:-1]])
    return all(step in way for step in steps)


def _near(name: str, names: Iterable[str]) -> list[str]:
    from difflib import get_close_matches

    return get_close_matches(name, names, CANDIDATES, cutoff=0.7)


def _choice(lead: str, choices: list[str]) -> str:
    more = f", and {len(choices) - CANDIDATES} more" if len(choices) > CANDIDATES else ""
    return f"{lead}: {', '.join(choices[:CANDIDATES])}{more}." if choices else ""
