"""A PDF has only lines at places. Gaps make its paragraphs, and bookmarks its headings."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

import pypdfium2
from pypdfium2 import raw

from memfs.errors import MemfsError, TooLargeError
from memfs.projects.formats.draft import Draft

MOST_PAGES = 2000
LINE = re.compile(r"\S[^\r\n\ufffe\x02]*[\ufffe\x02]?")
HYPHENS = ("\ufffe", "\x02")  # what PDFium puts for one that ends a line
ITEM = re.compile(r"[•◦▪●–*-]|\(?\w{1,2}[.)] ")
LEADER = re.compile(r"(?: ?\.){6}\s*\w+$")  # in a table of contents
LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\xad": ""})


class Line(NamedTuple):
    text: str
    bottom: float = 0
    height: float = 0
    level: int = 0  # of a heading


def draft(data: bytes) -> Draft:
    with closing(_opened(data)) as pdf:
        if len(pdf) > MOST_PAGES:
            raise TooLargeError(f"It has more than {MOST_PAGES:,} pages.")
        pages = _without_margins([list(_lines(page)) for page in pdf])
        if not any(pages):
            raise MemfsError("It is scanned, and has no text.")
        numbers: list[int] = []
        found, bookmarks = Draft(pages=numbers, title=pdf.get_metadata_value("Title")), _bookmarks(pdf)
    words = {word for lines in pages for line in lines for word in re.findall(r"\w+-\w+", line.text.lower())}
    for page, lines in enumerate(pages):
        for line in _unwrapped(_headed(lines, bookmarks[page]), words):
            if line.level:
                found.levels[len(numbers)] = line.level
            found.lines.append(line.text)
            numbers.append(page + 1)
    return found


def _opened(data: bytes) -> pypdfium2.PdfDocument:
    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        locked = raw.FPDF_GetLastError() in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise MemfsError("It is encrypted." if locked else "It is damaged.") from error


def _lines(page: pypdfium2.PdfPage) -> Iterator[Line]:
    with closing(page), closing(page.get_textpage()) as text:
        for line in LINE.finditer(text.get_text_range()):
            first = max(0, raw.FPDFText_GetCharIndexFromTextIndex(text, line.start()))
            _, bottom, _, top = text.get_charbox(first, loose=True)
            if not LEADER.search(line[0]):
                yield Line(line[0].rstrip().translate(LIGATURES), bottom, top - bottom)


def _without_margins(pages: list[list[Line]]) -> list[list[Line]]:
    """A running head or a page number stands apart at a page's edge, and recurs but for its digits."""
    edges = [{line: (re.sub(r"\d+", "", line.text), round(line.bottom)) for line in _edges(page)} for page in pages]
    seen = Counter(key for edge in edges for key in edge.values())
    return [
        [line for line in page if seen[edge.get(line, ("", -1))] < 3] for page, edge in zip(pages, edges, strict=True)
    ]


def _edges(lines: list[Line]) -> list[Line]:
    rising = sorted(lines, key=lambda line: line.bottom)
    pairs = [rising[:2], rising[:-3:-1]] if len(lines) > 3 else []
    return [outer for outer, inner in pairs if abs(outer.bottom - inner.bottom) > 2 * outer.height]


def _bookmarks(pdf: pypdfium2.PdfDocument) -> dict[int, list[Line]]:
    found = defaultdict(list)
    for mark in pdf.get_toc():
        if place := mark.get_dest():
            view, position = place.get_view()
            top = position[1] if view == raw.PDFDEST_VIEW_XYZ and position[1:] else float("inf")
            found[place.get_index()].append(Line(" ".join(mark.get_title().split()), top, level=mark.level + 1))
    return found


def _headed(lines: list[Line], bookmarks: list[Line]) -> list[Line]:
    """A bookmark takes the place of the line that it repeats, or else stands where it points."""
    lines, start = list(lines), 0
    for mark in bookmarks:
        rest, name = range(start, len(lines)), _letters(mark.text)
        same = [at for at in rest if name and _letters(lines[at].text) == name]
        if same:
            start = max(same, key=lambda at: (round(lines[at].height), lines[at].bottom <= mark.bottom))
            lines[start] = lines[start]._replace(level=mark.level)
        else:
            start = next((at for at in rest if lines[at].bottom <= mark.bottom), len(lines))
            lines.insert(start, mark)
        start += 1
    return lines


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text.casefold()))


def _unwrapped(lines: list[Line], compounds: set[str]) -> Iterator[Line]:
    """Each paragraph on one line, with an empty one after it. A line that stops short keeps its end."""
    if not lines:
        return
    steps = [above.bottom - below.bottom for above, below in pairwise(lines)]
    usual = median_low([step for step in steps if step > 1] or [0])
    full = max(30, 0.8 * sorted(len(line.text) for line in lines)[len(lines) * 4 // 5])
    text = lines[0].text
    for above, below, step in zip(lines, lines[1:], steps, strict=False):
        apart = above.level or below.level or not -above.height < step < min(1.2 * usual, 2.6 * above.height)
        wraps = len(above.text) + len(below.text.partition(" ")[0]) >= full and not ITEM.match(below.text)
        if text.endswith(HYPHENS) and not below.level:
            word = "-".join([*re.findall(r"\w+", above.text)[-1:], *re.findall(r"\w+", below.text)[:1]])
            text = text[:-1] + "-" * (word.lower() in compounds or not below.text[:1].islower()) + below.text
        elif wraps and not apart and " " in above.text:
            text += " " + below.text
        else:
            yield Line(text.replace("\ufffe", "-"), level=above.level)
            yield from [Line("")] * bool(apart)
            text = below.text
    yield from (Line(text.replace("\ufffe", "-"), level=lines[-1].level), Line(""))
