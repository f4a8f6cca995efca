"""When two spellings name the same key or the same value."""

from functools import lru_cache
from typing import NamedTuple

from memfs.english.normal import normal_words
from memfs.records import Claim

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


def wording(text: str) -> str:
    """What is equal in a sentence and its repeat. Inside code, case matters."""
    line = " ".join(text.split()).rstrip(".!。")
    return line if "`" in line else line.casefold().replace("’", "'")


@lru_cache(maxsize=4096)
def parse_key(subject: str, attribute: str) -> Key:
    name, _, scope = attribute.partition(" (")
    plain = " ".join(normal_words(name.replace("_", " "))) or name
    # "Our standup" is "the standup", and "our rate limit" is the value of "the rate limit".
    owner = " ".join(normal_words(subject.removeprefix("user's "))) or subject
    if plain == "value":
        owner, plain = "user", owner
    # "The budget for the trip" is "the trip budget".
    unordered = " ".join(sorted(word for word in SAME_ATTRIBUTE.get(plain, plain).split() if word not in ("of", "for")))
    return Key(owner, unordered or plain, " ".join(normal_words(scope)))


def key_of(claim: Claim) -> Key | None:
    return parse_key(claim.subject, claim.attribute) if claim.subject and claim.attribute else None
