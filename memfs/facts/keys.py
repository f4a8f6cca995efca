"""When two spellings name the same key or the same value."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from memfs.records import Claim

WORD = re.compile(r"(?<![\w-])-\d+(?:[.:]\d+)*|\w+(?:[.:@/]\w+)*[+#]{0,2}|[$€£¥%<>=]|[^\x00-\u25ff]")
THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
UNIT = re.compile(r"(?<![\w.])(\d+(?:\.\d+)?)(?=[a-z]{1,4}\b)")
POSSESSIVE = re.compile(r"['’]s\b")
ACCENT = re.compile("[\u0300-\u036f]")
# The "now" of "for two years now" announces no change.
SO_FAR = re.compile(r"\bfor (?:\S+ ){0,6}(?:day|week|month|year|while|age|time)s? now\b")
DETERMINERS = frozenset({"a", "an", "the", "my", "our", "his", "her", "their", "its", "some"})
NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
SAME_WORD = {name: str(number) for number, name in enumerate(NUMBERS, 1)} | {
    "s": "second", "sec": "second", "min": "minute", "h": "hour", "hr": "hour", "postgresql": "postgres",
    "mum": "mother", "mom": "mother", "dad": "father", "colour": "color", "favourite": "favorite",
    "children": "child", "kid": "child", "people": "person",
}  # fmt: skip
# Callers and language models name attributes freely, and the commonest have several usual names.
SAME_ATTRIBUTE = {
    "city": "home", "residence": "home", "live in": "home", "home city": "home", "workplace": "employer",
    "work at": "employer", "occupation": "job", "profession": "job", "job title": "job",
    "mobile number": "phone number",
    "cell number": "phone number", "telephone number": "phone number", "cell phone number": "phone number",
    "email address": "email", "e mail": "email", "home address": "address", "text editor": "editor",
    "code editor": "editor", "ide": "editor", "os": "operating system", "db": "database", "boss": "manager",
    "supervisor": "manager", "timezone": "time zone", "wife": "spouse", "husband": "spouse", "vehicle": "car",
    "girlfriend": "partner", "boyfriend": "partner", "laptop": "computer", "surname": "last name",
    "line manager": "manager", "mobile carrier": "carrier", "phone carrier": "carrier",
    "weigh": "weight", "cost": "price",
    "work shift": "shift", "number": "phone number", "favorite editor": "editor", "preferred editor": "editor",
}  # fmt: skip


STRUCTURE = frozenset({"user", "use", "run", "on", "with", "of", "for"})


class Key(NamedTuple):
    """`Ana::editor (at work)` in comparable form. The scope is the part in brackets."""

    subject: str
    attribute: str
    scope: str

    @property
    def gist(self) -> frozenset[str]:
        """What it is about, however the sentence was built: "the server's port" and "the server port" have one gist."""
        return frozenset(" ".join(self).split()) - STRUCTURE


def singular(word: str) -> str:
    """Near enough for comparing: a word and its plural come out alike."""
    if len(word) <= 3 or not word.isalpha() or not word.endswith("s") or word.endswith(("ss", "us", "is")):
        return word
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("ches", "shes", "sses", "xes")) else word[:-1]


def folded(text: str) -> str:
    """Without case or accents."""
    return text.lower() if text.isascii() else ACCENT.sub("", unicodedata.normalize("NFKD", text)).casefold()


@lru_cache(maxsize=8192)
def words(text: str) -> tuple[str, ...]:
    """The words that tell one name or value from another, without case, plurals and articles."""
    plain = UNIT.sub(r"\1 ", THOUSANDS.sub("", POSSESSIVE.sub("", folded(text))))
    found = WORD.findall(plain)
    # Only a leading article is dropped: the "A" of "vitamin A" is the point.
    found = [word for at, word in enumerate(found, 1) if word not in DETERMINERS or at == len(found)]
    return tuple(SAME_WORD.get(word) or SAME_WORD.get(singular(word), singular(word)) for word in found)


def wording(text: str) -> str:
    """What is equal in a sentence and its repeat. Inside code, case matters."""
    line = " ".join(text.split()).rstrip(".!。")
    return line if "`" in line else line.casefold().replace("’", "'")


def parse_key(subject: str, attribute: str) -> Key:
    name, _, scope = attribute.partition(" (")
    plain = " ".join(words(name.replace("_", " "))) or name
    # "Our standup" is "the standup", and "our rate limit" is the value of "the rate limit".
    owner = " ".join(words(subject.removeprefix("user's "))) or subject
    if plain == "value":
        owner, plain = "user", owner
    # "The budget for the trip" is "the trip budget".
    unordered = " ".join(sorted(word for word in SAME_ATTRIBUTE.get(plain, plain).split() if word not in ("of", "for")))
    return Key(owner, unordered or plain, " ".join(words(scope)))


def key_of(claim: Claim) -> Key | None:
    return parse_key(claim.subject, claim.attribute) if claim.subject and claim.attribute else None
