"""Takeout's "My Activity" in its default form, a page of cards, as the records that its JSON form has."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple, TextIO

from memfs.errors import MemfsError
from memfs.importers.dating import in_any_language
from memfs.importers.jsonstream import CHUNK, LARGEST_RECORD, TOO_LARGE, Damage, Numbered
from memfs.importers.takeout import PRODUCT
from memfs.text.times import abbreviated_zone, year_first

CARD = '<div class="outer-cell'
BLOCKS = ("p", "div", "ul", "ol", "pre", "table", "blockquote", "hr", "h1", "h2", "h3", "h4", "h5", "h6")
TIME = re.compile(r"(?=.{0,30}\d{4})(?=.{0,50}\d[:.]\d\d[:.]\d\d).{12,70}")
DOTTED_CLOCK = re.compile(r"(?<![\d.])(\d\d?)\.(\d\d)\.(\d\d)(?![\d.])")
ZONE = re.compile(r" (?![AP]M$)([^\W\d_a-z]{2,5})$")


class _Line(NamedTuple):
    text: str
    is_file: bool
    end: int  # the place of the node after it


def recognises(head: str) -> bool:
    return head.lstrip().startswith("<") and CARD in head and "content-cell" in head


def records(text: TextIO) -> Iterator[Numbered]:
    """The page is often one line, so a card's number stands for its line."""
    for number, card in enumerate(_cards(text), 1):
        try:
            yield number, _record(card) if len(card) < LARGEST_RECORD else Damage(TOO_LARGE)
        except RecursionError:
            yield number, Damage("HTML is nested too deeply.")


def _cards(text: TextIO) -> Iterator[str]:
    """Reading as much as is held keeps the cost of one long card linear."""
    held = ""
    while len(held) < LARGEST_RECORD and (more := text.read(max(CHUNK, len(held)))):
        *whole, held = re.split(f"(?={CARD})", held + more)
        yield from (card for card in whole if card.startswith(CARD))
    yield held


def _record(card: str) -> dict[str, Any]:
    """A card's first cell has lines for the prompt, its attachments and the time, and then the reply."""
    from bs4 import BeautifulSoup

    page = BeautifulSoup(card, "html.parser")
    header, body = page.select_one(".header-cell"), page.select_one(".content-cell")
    product = header.get_text().strip() if header else ""
    if not body or not PRODUCT.search(product):
        return {"header": product, "title": "", "time": None}
    nodes: list[Any] = list(body.children)
    lines = _lines(nodes)
    at = max((n for n, line in enumerate(lines) if n and TIME.fullmatch(line.text.strip())), default=None)
    said = lines[:at]
    files = next((n for n, line in enumerate(reversed(said)) if not line.is_file), 0)
    said = said[: max(1, len(said) - files - 1)] if files else said  # a line above them counts them
    reply = nodes[lines[-1 if at is None else at].end :]
    links = [link.get("href") for link in body.find_all("a", recursive=False)]
    return {
        "header": product,
        "title": "\n".join(line.text for line in said).strip(),
        "time": None if at is None else _time(" ".join(lines[at].text.split())),
        "details": [*links, *(str(cell) for cell in page.select(".mdl-typography--caption"))],
        "safeHtmlItem": [{"html": node.decode() if node.name else node.output_ready()} for node in reply],
    }


def _lines(nodes: list[Any]) -> list[_Line]:
    """Those before the first block, which is the reply's."""
    stop = next((place for place, node in enumerate(nodes) if node.name in BLOCKS), len(nodes))
    lines, start = [], 0
    for end in (*(place for place in range(stop) if nodes[place].name == "br"), stop):
        text = "".join(node.get_text() for node in nodes[start:end])
        linked = any(node.name == "a" for node in nodes[start:end])
        lines.append(_Line(text, linked and text.lstrip().startswith("-"), min(end + 1, stop)))
        start = end + 1
    return lines


def _time(text: str) -> object:
    """The moment, or else the text, which is then reported as a time that cannot be read."""
    zone = ZONE.search(text)
    try:
        moment = in_any_language(year_first(DOTTED_CLOCK.sub(r"\1:\2:\3", text[: zone.start()] if zone else text)))
    except MemfsError:
        return text
    return moment.replace(tzinfo=abbreviated_zone(zone[1])) if moment and zone else moment or text
