"""The engine for the open part of `patterns.toml`: issuers, names with their links to a value, and other shapes."""

import re
from collections.abc import Iterator
from functools import lru_cache

from memfs.text.secrets import fixed
from memfs.text.secrets.issued import issued
from memfs.text.secrets.patterns import Link, Secret, Shape, lowered, mark, mask, patterns, regex
from memfs.text.secrets.plain import Plain

BEFORE = 200  # characters that a `before` pattern sees
NAME = 64  # characters of a name on either side of its telling word

Value = tuple[int, int, bool]  # start, end, and whether it is in quotes


def find(source: str) -> list[Secret]:
    """No span takes in a double quote, half an escape or a bare JSON value, so JSON stays JSON."""
    plain = Plain(source)
    text, lower = plain.text, lowered(plain.text)
    found = fixed.find(text) if plain.coloured else []
    found += [*issued(text, patterns().issuers), *_shaped(text, lower), *_named(text, lower)]
    return [
        Secret(*plain.span(start, end), written.strip('"'))
        for start, end, written in found
        if not _may_be_syntax(text, start, end)
    ]


def _may_be_syntax(text: str, start: int, end: int) -> bool:
    if text.find('"', start, end) >= 0 or "\\" in (text[start - 1 : start], text[end - 1]):
        return True
    if not regex("{json_values}").fullmatch(text, start, end):
        return False
    quote = text.rfind('"', max(0, start - BEFORE), start)
    return quote >= 0 and bool(regex(r"\s*[,:\]}]{json_values}").fullmatch(text, quote + 1, end))


def _shaped(text: str, lower: bytes) -> Iterator[Secret]:
    vocabulary = b" ".join(set(lower.split()))  # far less to search than the text
    for shape in patterns().shapes:
        for match in _matches(shape, text, lower, vocabulary):
            for start, end, _ in _values(shape, match, match.start()):
                if _passes(shape.check, text[start:end]):
                    yield Secret(start, _whole(text, end), mark(shape.kind))


def _matches(shape: Shape, text: str, lower: bytes, vocabulary: bytes) -> Iterator[re.Match[str]]:
    if not shape.words:
        yield from regex(shape.after).finditer(text)
    for word in map(str.encode, shape.words):
        position = lower.find(word) if word.split()[0] in vocabulary else -1
        while position >= 0:
            if match := regex(shape.after).match(text, position):
                yield match
            position = lower.find(word, match.end() if match and shape.each else position + len(word))


def _named(text: str, lower: bytes) -> Iterator[Secret]:
    for start, end in _names(lower):
        if regex("{in_a_sentence}").match(text, end) or not (meaning := _meaning(text[start:end])):
            continue
        kind, checks, links = meaning
        for link in links:
            match = regex(link.after).match(text, end)
            for begin, finish, quoted in _values(link, match, start) if match else ():
                check = checks.get(link.quoted if quoted else link.bare)
                if check and _passes(check, text[begin:finish]):
                    yield Secret(begin, _whole(text, finish), mark(kind))


def _names(lower: bytes) -> list[tuple[int, int]]:
    """The identifiers that hold a telling word, and names such as "API key"."""
    letters, spans = b" " + mask(lower, "_.-") + b" ", set()
    for word in patterns().name_words:
        position = lower.find(word)
        while position >= 0:
            start = letters.rfind(b" ", max(0, position - NAME), position + 1)
            end = letters.find(b" ", position + 1, position + NAME) - 1
            if start == position and word == b"key":
                opening = regex("{before_key}").search(lower[max(0, start - 12) : start].decode())
                start -= len(opening[0]) if opening else 0
            if end > 0:
                spans.add((position - NAME if start < 0 else start, end))
            position = lower.find(word, max(end, position + len(word)))
    return sorted(spans)


@lru_cache(maxsize=4096)
def _meaning(name: str) -> tuple[str, dict[str, str], list[Link]] | None:
    """The kind of secret that a name stands for, the check at each level of trust, and the links that it can have."""
    words = "_" + "_".join(regex("{name_word}").findall(name)).lower()
    for known in patterns().names:
        for match in reversed(list(regex(known.pattern).finditer(words))):
            ending = words[match.end() :]
            if regex("{about_a_secret}").search(ending) or regex("{not_secret}").search(words[: match.end()]):
                return None
            checks = known.checks
            if not regex("{variant}*").fullmatch(ending):
                checks = dict.fromkeys(checks, checks["low"]) if "low" in checks else {}
            return known.kind, checks, [link for link in patterns().links if regex(link.name).search(name)]
    return None


def _values(rule: Link | Shape, match: re.Match[str], start: int) -> Iterator[Value]:
    """What a rule points at: its own group, each item within that group, or else the value that comes next."""
    text = match.string
    if rule.before:
        if not (before := regex(rf"(?:{rule.before})\Z").search(text, max(0, start - BEFORE), start)):
            return
        if "value" in before.re.groupindex:
            match = before
    if rule.each:
        yield from ((*item.span("value"), True) for item in regex(rule.each).finditer(text, *match.span("value")))
    elif "value" in match.re.groupindex:
        yield *match.span("value"), True
    elif value := regex("{value}").match(text, match.end()):
        quoted = value["bare"] is None
        yield *value.span("quoted" if quoted else "bare"), quoted


def _passes(check: str, value: str) -> bool:
    rules = patterns().checks[check]
    return all(regex(pattern).search(value) for pattern in rules["all"]) and not any(
        regex(pattern).search(value) for pattern in rules["none"]
    )


def _whole(text: str, end: int) -> int:
    """Only the start of a long value is judged, which keeps time linear."""
    more = regex("{rest_of_value}").match(text, end)
    return more.end() if more else end
