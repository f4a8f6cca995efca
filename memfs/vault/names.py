"""File names that work on every system and in Obsidian's links."""

import re
import unicodedata
from collections.abc import Callable
from itertools import count

LONGEST = 60  # characters; at three bytes each, with a date and a number, under every system's limit
UNSAFE = re.compile(r"[^\w .,'&+-]+")
RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)", re.I)


def slug(text: str, fallback: str = "untitled") -> str:
    """`slow-payment-callback`."""
    words = "-".join(re.findall(r"[^\W_]+", re.sub("['’]", "", _normal(text).lower())))
    return _usable(words, "-") or fallback


def title_name(text: str, fallback: str = "Untitled") -> str:
    """`Billing service`: a title as it is, but for what a file name cannot hold."""
    return _usable(" ".join(UNSAFE.sub(" ", _normal(text).replace(": ", " - ")).split()), " ") or fallback


def unused(pattern: str, name: str, taken: Callable[[str], bool]) -> str:
    """`pattern` with its last `*` replaced by the name, numbered if need be."""
    before, _, after = pattern.rpartition("*")
    paths = (f"{before}{name}{f'-{number}' if number > 1 else ''}{after}" for number in count(1))
    return next(path for path in paths if not taken(path))


def composed(name: str) -> str:
    """macOS may store an accent apart from its letter, where a keyboard types one character."""
    return unicodedata.normalize("NFC", name)


def _normal(text: str) -> str:
    return composed(text[: LONGEST * 8])


def _usable(name: str, gap: str) -> str:
    if len(name) > LONGEST:
        name = name[:LONGEST].rpartition(gap)[0] or name[:LONGEST]
    name = name.encode()[: LONGEST * 3].decode("utf-8", "ignore").strip(" .-")
    return f"_{name}" if RESERVED.match(name) else name
