"""Secrets become `[redacted:KIND]` before anything is written.

A secret is known by its issuer's prefix or by the name that it is given, never by looking random: hashes and
identifiers look random too. Each rule starts at a literal and reads a bounded way on, so time is linear. No
replacement takes in one quote or half an escape, so JSON stays JSON.
"""

import re
from collections.abc import Iterable, Iterator

BLOCK = 1 << 20
LONGEST = 16 << 10  # characters of one secret
CONTEXT = 400  # characters before a secret that can show it to be one

# A literal that every match starts with, the kind, and the rest of the pattern.
PREFIXED = (
    ("sk-", "api-key", r"(?:[a-z0-9]{2,10}-[\w-]{20,400}|[A-Za-z0-9]{20,200}[\w-]{0,200})"),
    ("k_live_", "api-key", r"[A-Za-z0-9]{16,200}"),
    ("k_test_", "api-key", r"[A-Za-z0-9]{16,200}"),
    ("whsec_", "secret", r"[A-Za-z0-9+/]{24,100}={0,2}"),
    ("AIza", "api-key", r"[\w-]{30,60}"),
    ("gsk_", "api-key", r"[A-Za-z0-9]{40,100}"),
    ("xai-", "api-key", r"[A-Za-z0-9]{40,100}"),
    ("pplx-", "api-key", r"[A-Za-z0-9]{40,100}"),
    ("lin_api_", "api-key", r"[A-Za-z0-9]{30,100}"),
    ("SG.", "api-key", r"[\w-]{16,32}\.[\w-]{30,64}"),
    ("AKIA", "aws-key", r"[A-Z0-9]{16}(?![A-Za-z0-9])"),
    ("ASIA", "aws-key", r"[A-Z0-9]{16}(?![A-Za-z0-9])"),
    ("GOCSPX-", "secret", r"[\w-]{20,60}"),
    ("AGE-SECRET-KEY-", "private-key", r"[A-Z0-9]{50,100}"),
    ("gh", "token", r"[pousr]_[A-Za-z0-9]{20,255}"),
    ("github_pat_", "token", r"\w{30,255}"),
    ("glpat-", "token", r"[\w-]{20,100}"),
    ("xox", "token", r"[abeprs]-[A-Za-z0-9-]{16,255}"),
    ("xapp-", "token", r"\d-[A-Za-z0-9-]{20,255}"),
    ("memfs_key_", "api-key", r"[a-f0-9]{20,100}"),
    ("hf_", "token", r"[A-Za-z0-9]{30,60}"),
    ("npm_", "token", r"[A-Za-z0-9]{30,60}"),
    ("pypi-AgE", "token", r"[\w-]{40,1000}"),
    ("ya29.", "token", r"[\w.-]{30,2000}"),
    ("shpat_", "token", r"[a-f0-9]{32}"),
    ("dop_v1_", "token", r"[a-f0-9]{64}"),
    ("dckr_pat_", "token", r"[\w-]{20,60}"),
    ("eyJ", "token", r"[\w-]{8,1000}+\.eyJ[\w-]{4,12000}+\.[\w-]{8,1400}"),
    ("hooks.slack.com/services/", "token", r"[A-Za-z0-9/]{30,100}"),
    ("discord.com/api/webhooks/", "token", r"\d{10,25}/[\w-]{40,100}"),
)
NAME_ENDS = (b"pass", b"pwd", b"secret", b"token", b"key", b"bearer ", b"basic ", b"credential")

# Patterns are compiled at first use, by the cache of `re`: most text needs few of them.
NAME = r"(?i)(?:pass(?:word|wd|phrase)?|pwd|secret|token|key(?:_base)?|credentials?)(?![\w-])"
SECRET_NAME = (
    r"(?i)(?:(?P<password>pass(?:word|wd|phrase)|[_.-](?:pass|pwd)|(?<=;)pwd)"
    r"|(?P<secret>secret|credentials?|secret[_ -]?key(?:_base)?)|(?P<token>token)"
    r"|(?P<key>(?:api|access|account|auth|private|signing|encryption|master|service|subscription|(?-i:[A-Z]_))"
    r"[_ -]?key))$"
)
PUBLIC_NAME = r"(?i)(?:page|next|continuation|cursor|sync|idempotency|public|publishable|cache|primary)[_ -]?[a-z]+$"
BARE = r"""[^\s"'`\\,;<>()\[\]{}|\u3000-\uffff]"""
ASSIGNMENT = (
    r"""(?P<named>\\{0,3}["'`]|\*\*)?\]?(?P<sign>[ \t]{0,20}(?::=|=>|=(?!=)|:(?!:)(?:\*\*)?)[ \t]{0,20}"""
    r"|(?: (?:for|to|of|on)(?: [\w.@'-]{1,30}){1,4})? (?:is|was)(?: now)?:? | )"
    r"""(?:"(?P<double>(?![,:\]}\s])(?:[^"\\\n]|\\[^\n]){1,4000}+)"|\\{1,3}"(?P<escaped>[^"\\\n]{1,4000}+)\\"""
    r"""|['`](?P<single>[^'`"\\\n]{1,4000}+)['`]|"""
    rf"(?P<bare>{BARE}{{1,256}}+)(?![(\[]))"
)
PLACEHOLDER = (
    r"(?i)^[$<{%\[(~]|^\.{0,2}/[\w.-]+/|://|\$[{(]|\{\w*\}|%s|\.\.\.|…|\*\*\*|xxxx|redacted|(?-i:[Ee]xample)|placeholder"
    r"|change_?-?me|(?:^|[_-])(?:your|dummy|fake|here)(?:[_-]|$)|^your|^(.)\1*$"
    r"|^(?:my|the|test|new|old)?[_-]?(?:pass(?:word|wd)?|pwd?|token|key|none|null|nil|true|false|string)$"
)
SAMPLE_KEY = r"(?i:x{8}|your[_-])|^(?:[a-z]{1,15}\d{0,3}(?:[_-]|$)){3,}+$"  # or words, as in a CSS class
IDENTIFIER = r"[&*]?(?:[A-Za-z][a-z]*+(?:[A-Z][a-z]{2,}+|ID|API)*+\d{0,3}+(?:[_.:/-]++|$))++|[A-Z]+(?:_[A-Z]+\d{0,2})+"
URL_PASSWORD = r"""://[^\s:/@"'\\\[]{0,128}+:([^\s/"'\\`<>]{1,256})@(?=[\w\[])"""
CURL_PASSWORD = r"""curl [^\n]{0,300}?(?<= )(?:-u|--user) ['"]?[\w.@-]{1,64}:([^\s"'\\`]{3,256})"""
KEY_START = r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
KEY_END = r"-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
KEY_LINE = r"""(?:\\+(?:[nrt]|u2192)|[\s"'\\,→#>|]|\d{1,6}(?=[→\t:\\]):?|\+(?=\s)){1,40}+"""
KEY_LINE += r"""([A-Za-z0-9+/]{20,8000}+=*|[\w+/]*=+)"""

Secret = tuple[int, int, str]  # start, end and what replaces it


def redact(text: str) -> str:
    """`text` with each API key, token, private key and password replaced. Doing it again changes nothing."""
    if len(text) > BLOCK:
        return "".join(redact_chunks(text[start : start + BLOCK] for start in range(0, len(text), BLOCK)))
    for _ in range(4):  # a replacement can uncover a secret that was joined to it
        if not (secrets := _secrets(text)):
            break
        text = _replaced(text, secrets, 0, len(text))
    return text


def redact_chunks(chunks: Iterable[str]) -> Iterator[str]:
    """Redact text that arrives in pieces, however they cut a secret. Whole lines are passed on at once."""
    text, done = "", 0  # `text[:done]` was passed on, and is kept as context
    for chunk in chunks:
        text += chunk
        cut = _safe_cut(text, done) if "\n" in chunk or len(text) > 4 * LONGEST else done
        if cut > done:
            secrets = [secret for secret in _secrets(text) if done <= secret[0] < cut]
            cut = max(cut, secrets[-1][1]) if secrets else cut
            yield _replaced(text, secrets, done, cut)
            done = min(cut, CONTEXT)
            text = text[cut - done :]
    if len(text) > done:
        yield _replaced(text, [secret for secret in _secrets(text) if secret[0] >= done], done, len(text))


def _safe_cut(text: str, done: int) -> int:
    """How much of the text no later chunk can turn into a secret. Only a private key spans lines."""
    cut = max(text.rfind("\n") + 1, len(text) - 2 * LONGEST)
    key = text.rfind("-----BEGIN ", max(done, cut - LONGEST), cut)
    return key if key >= 0 and text.find("-----END ", key, cut) < 0 else cut


def _replaced(text: str, secrets: list[Secret], start: int, end: int) -> str:
    parts = []
    for begin, finish, mark in secrets:
        parts += [text[start:begin], mark]
        start = finish
    return "".join([*parts, text[start:end]])


def _secrets(text: str) -> list[Secret]:
    """In order and without overlaps. Where two rules find one secret, the first in this list names its kind."""
    found = [*_private_keys(text), *_prefixed(text), *_in_addresses(text), *_named(text)]
    secrets: list[Secret] = []
    for start, end, mark in sorted(found, key=lambda secret: secret[0]):
        if secrets and start < secrets[-1][1]:
            secrets[-1] = (secrets[-1][0], max(end, secrets[-1][1]), secrets[-1][2])
        else:
            secrets.append((start, end, mark))
    return secrets


def _mark(kind: str) -> str:
    return f"[redacted:{kind}]"


def _private_keys(text: str) -> Iterator[Secret]:
    if "-----BEGIN " not in text:
        return
    for start in re.finditer(KEY_START, text):
        end = re.compile(KEY_END).match(text, max(text.find("-----", start.end(), start.end() + LONGEST), start.end()))
        body = text[start.end() : end.start()] if end else ""
        if end and '"' not in body:
            if re.search(r"[A-Za-z0-9+/]{16}", body):
                yield start.start(), end.end(), _mark("private-key")
            continue
        position = start.end()  # cut short, or a string to each line
        while line := re.compile(KEY_LINE).match(text, position, start.end() + LONGEST):
            yield *line.span(1), _mark("private-key")
            position = line.end()


def _prefixed(text: str) -> Iterator[Secret]:
    for prefix, kind, rest in PREFIXED:
        if prefix not in text:
            continue
        for match in re.finditer(re.escape(prefix) + rest, text, re.ASCII):
            start = match.start() - (prefix.startswith("k_") and text[match.start() - 1 : match.start()] in ("s", "r"))
            body = match[0][len(prefix) :]
            if _starts_a_word(text, start) and not re.search(SAMPLE_KEY, body):
                yield start, match.end(), _mark(kind)


def _starts_a_word(text: str, start: int) -> bool:
    """In JSON or in a URL, the letter before a word can belong to an escape such as `\\n` or `%3D`."""
    before = text[max(0, start - 6) : start]
    if before.endswith("\\"):
        return text[start] not in "nr"
    return not re.search(r"[A-Za-z0-9]\Z", before) or bool(re.search(r"(?:\\[nrt]|%\w\w|\[[\d;]{0,4}m)\Z", before))


def _in_addresses(text: str) -> Iterator[Secret]:
    for literal, pattern in (("://", URL_PASSWORD), ("curl ", CURL_PASSWORD)):
        for match in re.finditer(pattern, text) if literal in text else ():
            if not re.search(PLACEHOLDER, match[1]) and not re.match(r"\d+[?#,]", match[1]):
                yield *match.span(1), _mark("password")


def _named(text: str) -> Iterator[Secret]:
    lower = text.encode("ascii", "replace").lower()  # unlike `str.lower`, this keeps every position
    for word in NAME_ENDS:
        position = lower.find(word)
        while position >= 0:
            secret = _after_scheme(text, position, word) if word.endswith(b" ") else _after_name(text, position)
            if secret:
                yield secret
            position = lower.find(word, secret[1] if secret else position + len(word))


def _after_scheme(text: str, position: int, scheme: bytes) -> Secret | None:
    header = "authorization" in text[max(0, position - 24) : position].lower()
    value = re.compile(r"[\w.~+/-]{8,8000}+=*", re.ASCII).match(text, position + len(scheme))
    if value and (header or scheme == b"bearer ") and _is_key(value[0], 8 if header else 16):
        return *value.span(), _mark("token")
    return None


def _after_name(text: str, position: int) -> Secret | None:
    name_end = re.compile(NAME).match(text, position)
    given = name_end and re.compile(ASSIGNMENT).match(text, name_end.end())
    if not given:
        return None
    name = text[max(0, position - 24) : given.start()]
    form = given.lastgroup or "bare"
    sign, value = given["sign"], given[form]
    if sign == " " and not re.search(r"--[\w-]+$|[a-z]_key$", name):  # a flag, or `aws configure set`
        return None
    kind = re.search(SECRET_NAME, name)
    if not kind or re.search(PUBLIC_NAME, name):
        return None
    if form == "bare":
        value = re.split(r"&\w+=", value)[0].rstrip(".:")
    setting = sign in ("=", " ") and (name[-3:].isupper() or bool(re.search(r"[?&;]\w+$|--[\w-]+$", name)))
    prose = sign.strip(" :").endswith(("is", "was", "now"))
    literal = form != "bare" or (setting and sign == "=")
    weak = kind.lastgroup == "password" or (kind.lastgroup == "secret" and literal)
    if not (_is_password(value, literal, prose) if weak else _is_key(value, 12)):
        return None
    if kind.lastgroup == "secret" and not _is_password(value, False, prose):
        return None
    mark = _mark("api-key" if kind.lastgroup == "key" else kind.lastgroup or "secret")
    if form == "bare" and (given["named"] or "").endswith('"'):  # a number in JSON
        mark = f"{given['named']}{mark}{given['named']}"
    more = len(value) == 256 and re.compile(f"{BARE}{{1,{LONGEST}}}").match(text, given.end())
    return given.start(form), more.end() if more else given.start(form) + len(value), mark


def _is_password(value: str, literal: bool, prose: bool) -> bool:
    """A literal can be any word. Elsewhere a word is more likely a variable, a type or the rest of a sentence."""
    if not 4 <= len(value) <= 200 or re.search(PLACEHOLDER, value) or re.fullmatch(r"[A-Z]+(?:_[A-Z]+)+", value):
        return False
    if literal and " " not in value:
        return True
    if not prose and re.fullmatch(r"[&*]?(?:\w+\.[A-Za-z_][\w.]*|\w*(?i:pass|pwd|secret)[a-z_]*\d?)", value):
        return False
    odd = re.search(r"[^\W\d_]\d|\d[^\W\d_]|[!@#$%^&*+=]\w|\w[!@#$%^&*+]\d|-\d|^\d{6,}$", value)
    return bool(odd) and value.count(" ") < 4 and not re.fullmatch(r"(?i)(?:sha|md|utf|base|argon)-?\d+\S*", value)


def _is_key(value: str, shortest: int) -> bool:
    if len(value) < shortest or re.search(r"\s", value) or re.search(PLACEHOLDER, value):
        return False
    if len(value) < 80 and (re.fullmatch(IDENTIFIER, value) or re.search(r"(?:Key|Token|Type)s?$", value)):
        return False
    return bool(re.search(r"[A-Za-z]", value) and re.search(r"\d|[a-z][A-Z]{2}", value))
