"""Secrets become `[redacted:KIND]` before anything is written.

A secret is known by its issuer's prefix or by the name that it is given, never by looking random: hashes and
identifiers look random too. Each rule starts at a literal and reads a bounded way on, so time is linear. No
replacement takes in one quote or half an escape, so JSON stays JSON. The rules are in `secrets/patterns.toml`.
"""

from collections.abc import Iterable, Iterator

from memfs.text.private import without_private, without_private_chunks
from memfs.text.secrets import fixed, rules
from memfs.text.secrets.patterns import LONGEST, Secret

BLOCK = 1 << 20  # characters that are redacted together
REACH = LONGEST + (4 << 10)  # characters from a secret to the furthest thing that shows it to be one
PASSES = 10


def redact(text: str) -> str:
    """`text` with each API key, token, private key and password replaced, and without what is `<private>`.

    Doing it again changes nothing.
    """
    return _redacted(without_private(text)) if len(text) <= BLOCK else "".join(redact_chunks([text]))


def redact_in_place(text: str) -> str:
    """The same, but every line keeps its number."""
    return _redacted(without_private(text, keep_lines=True), keep_lines=True)


def redact_chunks(chunks: Iterable[str]) -> Iterator[str]:
    """What `redact` gives for the chunks joined, however they cut a secret. It is passed on a block at a time."""
    held: list[str] = []
    size, limit = 0, BLOCK
    for chunk in without_private_chunks(chunks):
        held.append(chunk)
        size += len(chunk)
        if size < limit + 2 * REACH:
            continue
        text, done = "".join(held), 0
        while len(text) >= limit + 2 * REACH:
            cut = text.find("\n", limit, limit + REACH) + 1 or limit
            if _splits_nothing(text[cut - REACH : cut], text[cut : cut + REACH]):
                yield _redacted(text[done:cut])
                done, limit = cut, cut + BLOCK
            else:
                limit = cut + (cut - done) // 16  # a growing step cannot keep pace with text that repeats
        held, size, limit = [text[done:]], len(text) - done, limit - done
    if size:
        yield _redacted("".join(held))


def _splits_nothing(before: str, after: str) -> bool:
    return _redacted(before) + _redacted(after) == _redacted(before + after)


def _redacted(text: str, keep_lines: bool = False) -> str:
    for _ in range(PASSES):  # a replacement can uncover a secret that was joined to it
        if not (secrets := fixed.find(text) or rules.find(text)):
            break
        text = _replaced(text, secrets, keep_lines)
    return text


def _replaced(text: str, secrets: list[Secret], keep_lines: bool) -> str:
    """Secrets that overlap become one, with the first one's mark."""
    parts, done = [], 0
    for start, end, mark in sorted(secrets, key=lambda secret: secret.start):
        if start >= done:
            parts += [text[done:start], mark]
        if keep_lines:
            parts.append("\n" * text.count("\n", max(start, done), end))
        done = max(done, end)
    return "".join([*parts, text[done:]])
