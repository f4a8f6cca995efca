"""Which format a file's name stands for."""

import posixpath
import re
from typing import NamedTuple

MIB = 2**20


class Format(NamedTuple):
    module: str  # has `draft(data: bytes) -> Draft`
    largest: int
    apart: bool  # its library's time or memory has no bound, so it runs in a child process


MARKDOWN, TEXT, RST = Format("markdown", 2 * MIB, False), Format("text", 2 * MIB, False), Format("rst", 2 * MIB, True)
HTML, PDF, WORD = Format("html", 8 * MIB, True), Format("pdf", 64 * MIB, True), Format("word", 32 * MIB, True)
SUFFIXES = {
    ".md": MARKDOWN, ".markdown": MARKDOWN, ".mdx": MARKDOWN, ".txt": TEXT, ".rst": RST, ".rest": RST,
    ".html": HTML, ".htm": HTML, ".xhtml": HTML, ".pdf": PDF, ".docx": WORD, ".doc": WORD,
}  # fmt: skip
BARE = re.compile(
    r"readme|changelog|changes|history|news|release[-_]?notes|contributing|hacking|install|upgrading|security|todo"
    r"|faq|notes|roadmap|authors|maintainers"
)
NOT_PROSE = re.compile(
    r"(?:^|/)(?:~\$[^/]*"  # Word's lock file
    r"|(?:[\w.]+[-_])?(?:(?:un)?licen[cs]es?|copying|copyright)(?:[-_.][\w.-]+)?\.txt"
    r"|(?:licen[cs]e|copying)(?:-\w+)?\.(?:md|rst)"
    r"|(?:(?:dev|tests?|docs?|ci|build|lint)[-_.])?(?:requirements|constraints)(?:[-_.][\w.-]+)?\.txt"
    r"|(?:cmakelists|cmakecache|conanfile|meson_options|robots|runtime|notice|vocab|merges|\w*sums)\.txt"
    r"|(?:requirements|licenses|[^/]+\.(?:egg|dist)-info)/[^/]+\.txt)$"
)


def format_of(path: str) -> Format | None:
    stem, suffix = posixpath.splitext(posixpath.basename(path).lower())
    return SUFFIXES.get(suffix) if suffix else TEXT if BARE.fullmatch(stem) else None


def is_document(path: str) -> bool:
    return bool(format_of(path)) and not NOT_PROSE.search(path.lower())


def largest(path: str) -> int:
    """The most bytes that are read of a file with this name."""
    return (format_of(path) or TEXT).largest
