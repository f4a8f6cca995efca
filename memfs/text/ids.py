"""Ids: a letter, a dash and 12 base-32 characters, so that each is a valid Obsidian block id."""

import hashlib
import re

ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz"
PAIRS = [low + high for high in ALPHABET for low in ALPHABET]
LENGTH = 12
SHORT = 8  # characters that a prompt shows: "e-" and six more
ID = re.compile(rf"[a-z]-[0-9a-z]{{{LENGTH}}}")
PREFIX = re.compile(rf"[a-z]-[0-9a-z]{{1,{LENGTH}}}")


def encode(digest: bytes, length: int = LENGTH) -> str:
    """The start of a hash, in the alphabet of ids."""
    number = int.from_bytes(digest[:10], "big")
    return "".join([PAIRS[number >> shift & 1023] for shift in range(0, 5 * length, 10)])[:length]


def fingerprint(*parts: object, length: int = LENGTH) -> str:
    """A short hash of the parts, the same on every machine."""
    joined = "\x1f".join(["" if part is None else str(part) for part in parts])
    return encode(hashlib.sha256(joined.encode("utf-8", "replace")).digest(), length)


def make_id(letter: str, *parts: object) -> str:
    return f"{letter}-{fingerprint(*parts)}"


def short(id: str) -> str:
    """The prefix that a prompt shows. Where it is ambiguous, `trace` lists the candidates."""
    return id[:SHORT]
