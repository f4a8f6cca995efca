"""Where a message's sentences are. Code, block quotes, tables and attachments are not prose."""

import re
from collections.abc import Iterator

from memfs.markdown.blocks import fenced, lines_of
from memfs.text.private import MARK

Range = tuple[int, int]

NOT_PROSE = re.compile(r"\s{0,8}[>|#{}<$]|(?: {4}|\t)\s{0,40}[^\s*•\d-]")
BULLET = re.compile(r"\s{0,16}(?:[-*•]|\d{1,2}[.)])\s+")
ENVELOPE = re.compile(
    r"\s{0,4}\[(?=[^\[\]\n]*\d[:/-]\d\d)[^\[\]\n]{4,200}\]\s*"
)  # a gateway's stamp: when, and from where
ATTACHMENT = re.compile(r"\[[A-Za-z]{3,12}(?:: | #)[^\[\]\n]{0,500}\]")
QUOTED = r"""`[^`\n]{1,300}`|"[^"\n]{1,300}"|“[^“”\n]{1,300}”|(?<!\w)['‘][A-Z][^\n]{1,80}?['’](?!\w)"""
ENCLOSED = re.compile(r'"[^"\n]{1,300}"|“[^“”\n]{1,300}”|`[^`\n]{1,300}`|\([^()\n]{1,200}\)')
STOP = re.compile(r"""(?<![.!?…])[.!?…]{1,12}["”'’)]?(?=\s|$)|(?<=[a-z]{2})[!?](?=[A-Z])|[。！？]""")
ABBREVIATION = re.compile(
    r"(?:\b(?:Mr|Mrs|Ms|Dr|Prof|St|Mt|Jr|Sr|Bros|vs|approx|al|e\.g|i\.e|[A-HJ-Z])|\b[A-Z]\.[A-Z])\.$",
)
# These end a sentence only before a capital.
SOFT_ABBREVIATION = re.compile(
    r"(?:\b(?:etc|[ap]\.m|Inc|Ltd|No|Jan|Feb|Aug|Sept?|Oct|Nov|Dec|oz|lbs?|ft|min)\.|\.\.\.|…|[.!?][\"”'’)])$"
)
NEW_START = re.compile(r"\s+(?:I|I['’]\w+|My|We|It|The|Can|Do|What|How)\s")


def sentences(text: str) -> list[Range]:
    """The start and end of each sentence of prose, in order."""
    return [found for start, end in _stretches(text) for found in _split(text, start, end)]


def sentence_texts(text: str) -> list[str]:
    return [text[start:end] for start, end in sentences(text)]


def enclosed(text: str) -> set[int]:
    """The positions inside quotation marks, backticks and brackets, where nothing may be cut."""
    return {at for match in ENCLOSED.finditer(text) for at in range(match.start() + 1, match.end() - 1)}


def _stretches(text: str) -> Iterator[Range]:
    start, code = 0, fenced(text)
    for at, line in enumerate(lines_of(text)):
        end = start + len(line)
        if not (at in code or line.lstrip().startswith(("```", "~~~")) or NOT_PROSE.match(line)):
            bullet = BULLET.match(line) or (None if start else ENVELOPE.match(line))
            begin = start + (bullet.end() if bullet else 0)
            for attachment in ATTACHMENT.finditer(text, begin, end):
                if not attachment[0].startswith("[redacted"):
                    yield begin, attachment.start()
                    begin = attachment.end()
            yield begin, end
        start = end


def _split(text: str, offset: int, end: int) -> Iterator[Range]:
    line = text[offset:end]
    inside = enclosed(line)
    cuts = [stop.end() for stop in STOP.finditer(line) if stop.end() not in inside and _ends(line, stop.end())]
    for start, cut in zip([0, *cuts], [*cuts, len(line)], strict=True):
        piece = line[start:cut].lstrip().removeprefix(MARK)
        start = cut - len(piece)
        if any(letter.isalnum() for letter in piece):
            yield offset + cut - len(piece.lstrip()), offset + start + len(piece.rstrip())


def _ends(line: str, at: int) -> bool:
    before = line[max(0, at - 12) : at]
    if ABBREVIATION.search(before):
        return bool(NEW_START.match(line, at))
    return not SOFT_ABBREVIATION.search(before) or line[at : at + 4].lstrip()[:1].isupper()
