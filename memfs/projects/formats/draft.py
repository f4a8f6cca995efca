"""What every format is turned into, before it is redacted and cut."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from memfs.errors import MemfsError
from memfs.markdown.escape import COLOUR, printable
from memfs.text.unicode import decoded, encodable

NEWLINE = re.compile(r"\r\n?")


@dataclass(slots=True)
class Draft:
    """Lines of text, with an empty one between paragraphs. `levels` and `joined` index into them."""

    lines: list[str] = field(default_factory=list)
    numbers: Sequence[int] = ()  # each one's line in the file
    pages: Sequence[int] = ()  # each one's page
    levels: dict[int, int] = field(default_factory=dict)  # of those that are headings
    joined: set[int] = field(default_factory=set)  # the lines of code or a table, but for its first
    title: str = ""
    links: list[str] = field(default_factory=list)  # as they are written
    names: list[str] = field(default_factory=list)  # what wikilinks point to


def text_of(data: bytes) -> str:
    return plain(decoded(data).text)


def plain(text: str) -> str:
    """With one kind of line end, and no control character that could hide a secret by standing inside it."""
    text = COLOUR.sub("", NEWLINE.sub("\n", encodable(text)))
    if len(shown := printable(text)) < 0.94 * len(text) - 1:  # one random byte in nine is a control character
        raise MemfsError("It is binary.")
    return shown
