"""What the graph returns. Paths are relative to the root and have forward slashes; lines count from 1."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Symbol:
    name: str
    qualified: str
    kind: str
    path: str
    line: int
    end: int
    signature: str


@dataclass(frozen=True, slots=True)
class Call:
    """`caller` is empty at the top of a file. Targets are alternatives; a callee outside the project has none."""

    path: str
    line: int
    name: str
    caller: str
    targets: tuple[Symbol, ...]
    guess: bool


@dataclass(frozen=True, slots=True)
class Affected:
    """The symbol `name`, or the top of a file, which calls or extends at `line` something that is changed."""

    path: str
    line: int
    name: str
    depth: int
    guess: bool
