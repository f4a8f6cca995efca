"""Token estimates that need no download, and cutting text to a length."""

from collections.abc import Callable

from memfs.text.patterns import lazy

CHARS_PER_TOKEN = 4
CJK = lazy("[\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff]")

TokenCounter = Callable[[str], int]


def estimate_tokens(text: str) -> int:
    """About four characters a token, and a whole token for each CJK character."""
    wide = 0 if text.isascii() else len(CJK.findall(text))
    return wide + -(-(len(text) - wide) // CHARS_PER_TOKEN)


def word_count(text: str) -> int:
    """Two CJK characters count as a word."""
    spaced, wide = CJK.subn(" ", text)
    return len(spaced.split()) + -(-wide // 2)


def one_line(text: str) -> str:
    return " ".join(text.split())


def clip(text: str, limit: int) -> str:
    """One line of at most `limit` characters, cut between words where that loses little."""
    line = one_line(text[: limit * 8])
    if len(line) <= limit and len(text) <= limit * 8:
        return line
    head = line[: limit - 1]
    cut = head.rfind(" ")
    return (head[:cut] if cut > limit * 0.6 else head).rstrip(" ,;:") + "…"


def counted(number: int, noun: str, plural: str = "") -> str:
    """`1 fact`, `1,200 facts`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
