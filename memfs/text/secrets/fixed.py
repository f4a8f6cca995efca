"""The rules that run first: private keys, the commonest issuers, addresses and plain assignments.

An event without an id of its own is known by a hash of its redacted text. If these rules changed what they write,
importing a source again would store its events twice. So a secret is always written as it is here, and new rules read
the output of these.
"""

import re
from collections.abc import Iterator

from memfs.text.secrets.issued import issued
from memfs.text.secrets.patterns import LONGEST, Secret, lowered, mark, patterns, regex

NAME_ENDS = (b"pass", b"pwd", b"secret", b"token", b"key", b"bearer ", b"basic ", b"credential")


def find(text: str) -> list[Secret]:
    """Where two rules find one secret, the first in this list names its kind."""
    return [*_private_keys(text), *issued(text, patterns().fixed_issuers), *_in_addresses(text), *_named(text)]


def _private_keys(text: str) -> Iterator[Secret]:
    if "-----BEGIN " not in text:
        return
    for start in regex("{key_start}").finditer(text):
        end = regex("{key_end}").match(text, max(text.find("-----", start.end(), start.end() + LONGEST), start.end()))
        body = text[start.end() : end.start()] if end else ""
        if end and '"' not in body:
            if regex("{key_body}").search(body):
                yield Secret(start.start(), end.end(), mark("private-key"))
            continue
        position = start.end()  # cut short, or a string to each line
        while line := regex("{key_line}").match(text, position, start.end() + LONGEST):
            yield Secret(*line.span(1), mark("private-key"))
            position = line.end()


def _in_addresses(text: str) -> Iterator[Secret]:
    for literal, pattern in (("://", "{url_password}"), ("curl ", "{curl_password}")):
        for match in regex(pattern).finditer(text) if literal in text else ():
            if not regex("{placeholder}").search(match[1]) and not regex("{port}").match(match[1]):
                yield Secret(*match.span(1), mark("password"))


def _named(text: str) -> Iterator[Secret]:
    lower = lowered(text)
    for word in NAME_ENDS:
        position = lower.find(word)
        while position >= 0:
            secret = _after_scheme(text, position, word) if word.endswith(b" ") else _after_name(text, position)
            if secret:
                yield secret
            position = lower.find(word, secret.end if secret else position + len(word))


def _after_scheme(text: str, position: int, scheme: bytes) -> Secret | None:
    header = "authorization" in text[max(0, position - 24) : position].lower()
    value = regex("{bearer_token}").match(text, position + len(scheme))
    if value and (header or scheme == b"bearer ") and _is_key(value[0], 8 if header else 16):
        return Secret(*value.span(), mark("token"))
    return None


def _after_name(text: str, position: int) -> Secret | None:
    name_end = regex("{name_end}").match(text, position)
    given = name_end and regex("{assignment}").match(text, name_end.end())
    if not given:
        return None
    name = text[max(0, position - 24) : given.start()]
    form = given.lastgroup or "bare"
    sign, value = given["sign"], given[form]
    if sign == " " and not regex("{takes_a_word}").search(name):
        return None
    kind = regex("{secret_name}").search(name)
    if not kind or regex("{public_name}").search(name):
        return None
    if form == "bare":
        value = re.split(r"&\w+=", value)[0].rstrip(".:")
    if regex("{plainly_code}").fullmatch(value):
        return None
    setting = sign == "=" and (name[-3:].isupper() or bool(regex("{parameter}").search(name)))
    prose = sign.strip(" :").endswith(("is", "was", "now"))
    literal = form != "bare" or setting
    weak = kind.lastgroup == "password" or (kind.lastgroup == "secret" and literal)
    if not (_is_password(value, literal, prose) if weak else _is_key(value, 12)):
        return None
    if kind.lastgroup == "secret" and not _is_password(value, False, prose):
        return None
    written = mark("api-key" if kind.lastgroup == "key" else kind.lastgroup or "secret")
    if form == "bare" and (given["named"] or "").endswith('"'):  # a number in JSON
        written = f"{given['named']}{written}{given['named']}"
    more = len(value) == 256 and regex(f"{{unquoted}}{{1,{LONGEST}}}").match(text, given.end())
    return Secret(given.start(form), more.end() if more else given.start(form) + len(value), written)


def _is_password(value: str, literal: bool, prose: bool) -> bool:
    """A literal can be any word. Elsewhere a word is more likely a variable, a type or the rest of a sentence."""
    if not 4 <= len(value) <= 200 or regex("{placeholder}").search(value) or regex("{constant}").fullmatch(value):
        return False
    if literal and " " not in value:
        return True
    if not prose and regex("{variable}").fullmatch(value):
        return False
    return bool(regex("{odd}").search(value)) and value.count(" ") < 4 and not regex("{algorithm}").fullmatch(value)


def _is_key(value: str, shortest: int) -> bool:
    if len(value) < shortest or re.search(r"\s", value) or regex("{placeholder}").search(value):
        return False
    if len(value) < 80 and (regex("{identifier}").fullmatch(value) or regex("{type_name}").search(value)):
        return False
    return bool(re.search(r"[A-Za-z]", value) and regex("{unlike_a_word}").search(value))
