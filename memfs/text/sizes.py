"""Numbers of bytes, as people type and read them."""

import math
import re

from memfs.errors import MemfsError
from memfs.text.tokens import clip

UNITS = "KMGT"
SIZE = re.compile(r"(\d{1,15}(?:\.\d+)?) *(?:([KMGT])(i?))?B?", re.I)


def parse_size(text: str) -> int:
    """`500MB` counts in thousands, and `2 GiB` in 1,024s."""
    if not (match := SIZE.fullmatch(text.strip())):
        raise MemfsError(f"`{clip(text, 40)}` is no size.", "Write it like 500MB or 2GiB.")
    power = UNITS.index(match[2].upper()) + 1 if match[2] else 0
    return round(float(match[1]) * math.pow(1024 if match[3] else 1000, power))


def size_text(size: int) -> str:
    """In the kind of unit that gives a round number, if one does."""
    base, letter = (1024, "i") if size % 1024 == 0 and size % 1000 else (1000, "")
    power = sum(size >= base**each for each in range(1, len(UNITS) + 1))
    return f"{size / base**power:.4g} {UNITS[power - 1]}{letter}B" if power else f"{size} bytes"
