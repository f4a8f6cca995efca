"""Keys that their issuer's prefix gives away."""

import re
from collections.abc import Iterator

from memfs.text.secrets.patterns import Issuer, Secret, lowered, mark, mask, regex

SHORTEST = 18  # characters of a key with its prefix
LEAD = 48  # characters of a key before its prefix


def issued(text: str, issuers: list[Issuer]) -> Iterator[Secret]:
    candidates = _long_runs(text)  # far less to search than the text
    for prefix, kind, rest, lead in issuers:
        if prefix not in candidates:
            continue
        pattern = regex(f"(?a){re.escape(prefix)}(?:{rest})")
        for match in pattern.finditer(text) if pattern.search(candidates) else ():
            start = match.start()
            if lead:
                if not (before := regex(rf"(?a)(?:{lead})\Z").search(text, max(0, start - LEAD), start)):
                    continue
                start = before.start()
            if _starts_a_word(text, start) and not regex("{sample_key}").search(match[0][len(prefix) :]):
                yield Secret(start, match.end(), mark(kind))


def _long_runs(text: str) -> str:
    letters, runs = mask(lowered(text), "_.+/=~:@-") + b" ", set()
    end = 0
    while (start := letters.find(b"a" * SHORTEST, end)) >= 0:
        end = letters.find(b" ", start)
        runs.add(text[start:end])
    return " ".join(runs)


def _starts_a_word(text: str, start: int) -> bool:
    """In JSON or in a URL, the letter before a word can belong to an escape such as `\\n` or `%3D`."""
    before = text[max(0, start - 6) : start]
    if before.endswith("\\"):
        return text[start] not in "nr"
    return not re.search(r"[A-Za-z0-9]\Z", before) or bool(regex(r"{escape}\Z").search(before))
