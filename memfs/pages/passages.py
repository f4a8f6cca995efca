"""A person's own words in a Markdown file, as passages to search and cite."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import pairwise

from memfs.markdown import frontmatter
from memfs.markdown.escape import printable
from memfs.text.ids import make_id
from memfs.text.private import without_private
from memfs.text.redact import redact

LONGEST = 600  # characters that short paragraphs are gathered up to
HEADING = re.compile(r"(#{1,6})[ \t]+(.*)")
FENCE = re.compile(r" {0,3}(`{3,}|~{3,})")
SAYS_NOTHING = re.compile(r"\s*(<!--.*-->|!\[\[[^\]]*\]\]|[-*+]( \[ \])?|[-*_]{3,})$")
OWN_PROPERTY = re.compile(r"\s*memfs_\w+:|(---|\.\.\.)\s*$")
BARE_NAME = re.compile(r'\s*[\w-]+:[\s\[\]"]*')  # a property that a template made and nobody filled in
DRAWING_PROPERTIES = ("excalidraw-plugin", "tldraw-file")
DRAWING = re.compile(r"^```(?:compressed-)?json\b.*?(?:^```|\Z)|^==⚠[^\n]*|^%%[ \t\r]*$", re.M | re.S)
ENCODED = re.compile(r"(?<=base64,)[A-Za-z0-9+/=]++|^[A-Za-z0-9+/=]{200,}+", re.M)
ITEM = re.compile(r"\s*- (.*)")
MARKUP = re.compile(r"[\[\]\"]")


@dataclass(frozen=True, slots=True)
class Passage:
    id: str
    line: int
    title: str  # the note's name and the headings above
    text: str


def passages_of(path: str, text: str, skip: Collection[int] = (), note: bool = True) -> list[Passage]:
    """`skip` holds the lines that memfs wrote. An id depends on the file and the words, not on their place."""
    name = path.rpartition("/")[2][:-3]
    gathered: list[tuple[int, str, str]] = []
    text = _readable(text.removeprefix(frontmatter.BOM))
    for line, headings, paragraph in _paragraphs(text, skip, note):
        title = " › ".join(dict.fromkeys([name, *headings]))
        if gathered and gathered[-1][1] == title and len(gathered[-1][2]) + len(paragraph) < LONGEST:
            gathered[-1] = (gathered[-1][0], title, f"{gathered[-1][2]}\n\n{paragraph}")
        else:
            gathered.append((line, title, paragraph))
    if note and not gathered:  # its name and headings are all that it says
        gathered = [
            (0, name, "\n".join([name, *(found[2] for found in map(HEADING.match, text.splitlines()) if found)]))
        ]
    occurrences: Counter[str] = Counter()
    passages = []
    for line, title, words in gathered:
        title, words = (redact(printable(frontmatter.readable(each))) for each in (title, words))
        occurrences[words] += 1
        passages.append(Passage(make_id("d", path, words, occurrences[words]), line + 1, title, words))
    return passages


def _paragraphs(text: str, skip: Collection[int], note: bool) -> Iterator[tuple[int, list[str], str]]:
    lines, top = [line.rstrip() for line in frontmatter.lines_of(text)], frontmatter.body_start(text)
    if properties := _properties(lines[:top], note):
        yield 0, [], properties
    headings: dict[int, str] = {}
    fence, start, paragraph = "", top, list[str]()
    for at, line in enumerate([*lines[top:], ""], top):
        heading = None if fence else HEADING.match(line)
        if found := FENCE.match(line):
            fence = found[1] if not fence else "" if found[1].startswith(fence) else fence
        if line and not heading and at not in skip and not SAYS_NOTHING.match(line):
            start, paragraph = start if paragraph else at, paragraph or []
            paragraph.append(line)
        elif paragraph:
            yield start, list(headings.values()), "\n".join(paragraph)
            paragraph = []
        if heading:
            level = len(heading[1])
            headings = {above: name for above, name in headings.items() if above < level} | {level: heading[2]}


def _properties(lines: list[str], note: bool) -> str:
    """A line for each property, as in `cast: Ana, Ben`. It need not be YAML, so any other line is kept as it is."""
    found: list[tuple[str, list[str], bool]] = []
    for line, below in pairwise([*lines, ""]):
        if item := ITEM.match(line) if found else None:
            found[-1][1].append(item[1])
        elif line and not OWN_PROPERTY.match(line) and (note or not line.startswith("updated:")):
            name, _, value = line.strip().partition(":")
            nests = below[:1].isspace() and not ITEM.match(below)
            found.append((name, [value], nests or not BARE_NAME.fullmatch(line)))
    shown = []
    for name, values, says_something in found:
        if plain := [each for value in values if (each := MARKUP.sub("", value).strip())]:
            shown.append(f"{name}: {', '.join(plain)}")
        elif says_something:
            shown.append(name)
    return "\n".join(shown)


def _readable(text: str) -> str:
    """Without what is private, and without a drawing's or a picture's encoded data. Every line keeps its number."""
    if any(frontmatter.prop(text, name) for name in DRAWING_PROPERTIES):
        text = DRAWING.sub(lambda found: "\n" * found[0].count("\n"), text)
    return ENCODED.sub("", without_private(text, keep_lines=True))
