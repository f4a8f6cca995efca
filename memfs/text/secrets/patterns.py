"""`patterns.toml` as records. The file is read, and each pattern compiled, at first use: most text needs few."""

import re
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

LONGEST = 16 << 10  # characters of one secret
PIECE = r"(?<!\\)\{([a-z_]+)\}"


class Secret(NamedTuple):
    start: int
    end: int
    mark: str


class Issuer(NamedTuple):
    prefix: str
    kind: str
    rest: str
    lead: str = ""


class Name(NamedTuple):
    pattern: str
    kind: str
    checks: dict[str, str]


class Link(NamedTuple):
    quoted: str = ""
    bare: str = ""
    name: str = ""
    before: str = ""
    after: str = ""
    each: str = ""


class Shape(NamedTuple):
    kind: str
    check: str
    after: str
    words: tuple[str, ...] = ()
    before: str = ""
    each: str = ""


class Patterns(NamedTuple):
    pieces: dict[str, str]
    fixed_issuers: list[Issuer]
    issuers: list[Issuer]
    name_words: list[bytes]
    names: list[Name]
    links: list[Link]
    shapes: list[Shape]
    checks: dict[str, dict[str, list[str]]]


@cache
def patterns() -> Patterns:
    import tomllib

    data: dict[str, Any] = tomllib.loads(Path(__file__).with_name("patterns.toml").read_text("utf-8"))
    return Patterns(
        pieces=data["pieces"] | data["fixed"]["pieces"],
        fixed_issuers=[Issuer(*row) for row in data["fixed"]["issuers"]],
        issuers=[Issuer(*row) for row in data["issuers"]],
        name_words=[word.encode() for word in data["name_words"]],
        names=[Name(**row) for row in data["names"]],
        links=[Link(**row) for row in data["links"].values()],
        shapes=[Shape(**row) for row in data["shapes"].values()],
        checks=data["checks"],
    )


@cache
def regex(pattern: str) -> re.Pattern[str]:
    """Compile a pattern in which `{name}` stands for a piece."""
    return re.compile(_expanded(pattern))


def _expanded(pattern: str) -> str:
    return re.sub(PIECE, lambda piece: f"(?:{_expanded(patterns().pieces[piece[1]])})", pattern)


def mark(kind: str) -> str:
    return f"[redacted:{kind}]"


def lowered(text: str) -> bytes:
    """Unlike `str.lower`, this keeps every position."""
    return text.encode("ascii", "replace").lower()


def mask(lower: bytes, punctuation: str) -> bytes:
    """An `a` for each letter, digit and sign of `punctuation`, and a space for the rest. `find` is fast on that."""
    return lower.translate(_mask_table(punctuation))


@cache
def _mask_table(punctuation: str) -> bytes:
    return bytes(ord("a" if chr(code).isalnum() or chr(code) in punctuation else " ") for code in range(256))
