"""What a web page shows, as lines that know where they are in its source. A converter would lose that."""

import re
from collections.abc import Iterator

from bs4 import BeautifulSoup
from bs4.dammit import EncodingDetector
from bs4.element import NavigableString, PageElement, PreformattedString, Tag

from memfs.projects.formats.draft import Draft, plain
from memfs.text.private import TAG, without_private
from memfs.text.unicode import decoded

UNSEEN = re.compile(r"script|style|template|noscript|nav|title|svg|iframe|select|button|dialog")
UNSEEN_ROLES = ("navigation", "search", "banner", "contentinfo")
UNSEEN_CLASSES = {"nav", "headerlink", "sr-only", "visually-hidden", "navheader", "navfooter", "linenos"}
UNSEEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
HEADING = re.compile(r"h[1-6]")
BLOCK = re.compile(
    r"h[1-6]|p|div|pre|table|[uod]l|blockquote|section|article|main|aside|header|footer|figure|figcaption|details"
    r"|summary|address|form|fieldset|hr|center"
)
ROW = re.compile(r"li|t[rdh]|br|d[td]|caption")
MARKS = {"li": "- ", "td": "| ", "th": "| "}
LONGEST_ROW = 2000  # a longer one is a page's layout


def draft(data: bytes) -> Draft:
    source = decoded(data, EncodingDetector.find_declared_encoding(data, is_html=True)).text
    return drafted(without_private(plain(source), keep_lines=True))


def drafted(source: str) -> Draft:
    soup, page = BeautifulSoup(source, "html.parser"), Page(source)
    mains = soup.select("main, [role=main]")
    for node, opens in _walk(mains[0] if len(mains) == 1 else soup):
        if isinstance(node, Tag):
            page.open(node) if opens else page.close(node)
        elif isinstance(node, NavigableString):
            page.write(node)
    title = soup.select_one("title:not(svg title)")
    page.draft.title = title.get_text() if title else ""
    if any(map(TAG.search, page.draft.lines)):  # a link may lead out of what is private
        page.draft.links.clear()
    return page.draft


def _walk(root: Tag) -> Iterator[tuple[PageElement, bool]]:
    """Without recursion, since tags that are never closed nest without end."""
    stack: list[tuple[PageElement, bool]] = [(root, True)]
    while stack:
        node, opens = stack.pop()
        if opens and isinstance(node, Tag):
            if _is_unseen(node):
                yield PreformattedString(str(node.get_text(types=None))), True  # type: ignore[arg-type]
                continue
            stack += [(node, False), *((child, True) for child in reversed(node.contents))]
        yield node, opens


def _is_unseen(tag: Tag) -> bool:
    if UNSEEN.fullmatch(tag.name) or tag.get("role") in UNSEEN_ROLES or tag.get("aria-hidden") == "true":
        return True
    styled = UNSEEN_STYLE.search(str(tag.get("style"))) or UNSEEN_CLASSES & set(tag.get_attribute_list("class"))
    return tag.has_attr("hidden") or bool(styled) or (tag.name == "a" and tag.string in ("#", "¶"))


class Page:
    """A break is owed until there is text to put after it, so that empty and nested elements add no lines."""

    def __init__(self, source: str) -> None:
        self.source, self.offsets = source, [0, *(found.end() for found in re.finditer("\n", source))]
        self.numbers: list[int] = []
        self.draft = Draft(numbers=self.numbers)
        self.line, self.breaks, self.mark, self.level = 1, 1, "", 0
        self.flat: Tag | None = None  # the heading or row that is being put on one line
        self.whole: Tag | None = None  # the code or table that is open
        self.start = self.code = 0

    def open(self, tag: Tag) -> None:
        if tag.sourceline:  # a tag may run over several lines
            start = self.offsets[tag.sourceline - 1] + (tag.sourcepos or 0)
            self.line = tag.sourceline + self.source.count("\n", start, self.source.find(">", start))
        self._part(tag)
        if tag.name == "li" or self.flat:
            self.mark += MARKS.get(tag.name, "")
        if tag.name == "a":
            self.draft.links.append(str(tag.get("href", "")))
        if tag.name == "pre" and not self.flat:
            self.mark, self.code = "", self.code + 1
            self._add("```")
            self.breaks = 1
        if tag.name in ("pre", "table") and not self.whole and not tag.find(["table", HEADING]):
            self.whole, self.start = tag, len(self.numbers) + self.breaks * (tag.name == "table")
        if not self.flat and _is_flat(tag):
            self.flat, self.level = tag, int(tag.name[1]) if HEADING.fullmatch(tag.name) else 0
            self.mark = ""

    def close(self, tag: Tag) -> None:
        if tag.name == "pre" and not self.flat:
            self.breaks, self.code = 1, self.code - 1
            self._add("```")
        if tag is self.flat:
            self.flat, self.level = None, 0
        if tag is self.whole:
            self.draft.joined.update(range(self.start, len(self.numbers)))
            self.whole = None
        if tag.name in ("li", "tr"):
            self.mark = ""
        if tag.name != "br":
            self._part(tag)

    def write(self, text: NavigableString) -> None:
        for at, words in enumerate(text.split("\n")):
            self.line += bool(at)
            if isinstance(text, PreformattedString):  # a comment, or what is not shown
                continue
            if at and not self.flat:
                self.breaks = min(2, self.breaks + 1) if self.code else self.breaks or 1
            words = words if self.code else re.sub(r"\s+", " ", " " * bool(at) + words)
            if words.strip() or (words and (self.code or not self.breaks)):
                self._add(words)

    def _part(self, tag: Tag) -> None:
        breaks = 2 if BLOCK.fullmatch(tag.name) else 1 if ROW.fullmatch(tag.name) else 0
        if self.flat and breaks and not self.breaks:
            self._add(" ")
        elif not self.flat and not self.mark:
            self.breaks = max(self.breaks + (tag.name == "br"), breaks)

    def _add(self, words: str) -> None:
        lines = self.draft.lines
        lines += [""] * min(self.breaks, 2)
        self.numbers += [self.line] * min(self.breaks, 2)
        if self.mark:
            words = f" {self.mark}{words.lstrip()}"
        lines[-1] += words.lstrip() if not self.code and lines[-1][-1:] in ("", " ") else words
        self.breaks, self.mark = 0, ""
        if self.level:
            self.draft.levels[len(lines) - 1] = self.level


def _is_flat(tag: Tag) -> bool:
    if tag.name != "tr" and not HEADING.fullmatch(tag.name):
        return False
    return not tag.find(["tr", "pre", HEADING]) and len(tag.get_text()) < LONGEST_ROW
