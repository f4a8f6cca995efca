"""A person's own words in a Markdown file, as passages to search and cite."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from memfs.markdown import blocks, frontmatter
from memfs.markdown.blocks import Block, lines_of
from memfs.markdown.escape import printable
from memfs.text.ids import make_id
from memfs.text.private import without_private
from memfs.text.redact import redact

LONGEST = 600  # characters that short paragraphs are gathered up to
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
    former: tuple[str, ...] = ()  # its ids in releases that read no underlined heading


def passages_of(path: str, text: str, skip: Collection[int] = (), note: bool = True) -> list[Passage]:
    """`skip` holds the lines that memfs wrote. An id depends on the file and the words, not on their place."""
    text = readable(text)
    lines, top = [line.rstrip() for line in lines_of(text)], frontmatter.body_start(text)
    properties = properties_of(lines[:top], note)
    lines = ["" if at < top or at in skip else line for at, line in enumerate(lines)]
    headings = list(headings_of(lines))
    passages = _passages(path, properties, lines, headings, note)
    marked = [heading for heading in headings if lines[heading.start].startswith("#") and not heading.is_underlined]
    if marked != headings:
        starts = [passage.line for passage in passages]
        below = {heading.start + 1: heading.end + 1 for heading in headings}
        for old in _passages(path, properties, lines, marked, note):
            at = bisect_left(starts, below[old.line]) if old.line in below else bisect_right(starts, old.line) - 1
            if passages and (new := passages[at := max(0, min(at, len(starts) - 1))]).id != old.id:
                passages[at] = replace(new, former=(*new.former, old.id))
    return passages


def headings_of(lines: Sequence[str]) -> Iterator[Block]:
    """People also draw a rule below a paragraph. That stays text where it is long, or nothing follows that it heads."""
    found = blocks.headings(lines) if any(line.lstrip().startswith(("#", "=", "--")) for line in lines) else []
    for heading, after in pairwise([*found, None]):
        assert heading
        heads = any(lines[heading.end : after.start if after else None]) or (after and after.level > heading.level)
        if heading.text and (not heading.is_underlined or (heading.end - heading.start == 2 and heads)):
            yield heading


def _passages(path: str, properties: str, lines: Sequence[str], headings: Sequence[Block], note: bool) -> list[Passage]:
    name = path.rpartition("/")[2][:-3]
    gathered = [(0, name, properties)] if properties else []
    for line, above, paragraph in paragraphs_of(lines, headings):
        title = " › ".join(dict.fromkeys([name, *above]))
        if gathered and gathered[-1][1] == title and len(gathered[-1][2]) + len(paragraph) < LONGEST:
            gathered[-1] = (gathered[-1][0], title, f"{gathered[-1][2]}\n\n{paragraph}")
        else:
            gathered.append((line, title, paragraph))
    if note and not gathered:  # its name and headings are all that it says
        gathered = [(0, name, "\n".join([name, *(heading.text for heading in headings)]))]
    occurrences: Counter[str] = Counter()
    passages = []
    for line, title, words in gathered:
        title, words = (redact(printable(each)) for each in (title, words))
        occurrences[words] += 1
        passages.append(Passage(make_id("d", path, words, occurrences[words]), line + 1, title, words))
    return passages


def paragraphs_of(
    lines: Sequence[str], headings: Sequence[Block], joined: Collection[int] = ()
) -> Iterator[tuple[int, list[str], str]]:
    """Each run of lines that say something, with the headings above it. No line in `joined` ends a run."""
    heading_at = {at: heading for heading in headings for at in range(heading.start, heading.end)}
    above: dict[int, str] = {}
    paragraph: list[str] = []
    for at, line in enumerate([*lines, ""]):
        if at not in heading_at and ((line and not SAYS_NOTHING.match(line)) or (at in joined and at < len(lines))):
            paragraph.append(line)
        elif paragraph:
            yield at - len(paragraph), list(above.values()), "\n".join(paragraph)
            paragraph = []
        if heading := heading_at.get(at):
            above = {level: name for level, name in above.items() if level < heading.level}
            above[heading.level] = heading.text


def properties_of(lines: list[str], note: bool) -> str:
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


def readable(text: str) -> str:
    """Without what is private, and without a drawing's or a picture's encoded data. Every line keeps its number."""
    if any(frontmatter.prop(text, name) for name in DRAWING_PROPERTIES):
        text = DRAWING.sub(lambda found: "\n" * found[0].count("\n"), text)
    return ENCODED.sub("", without_private(text, keep_lines=True))
