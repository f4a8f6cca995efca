"""A Markdown file as text that can be written back byte for byte, and its front matter, read without YAML.

A YAML parser would refuse a third of real notes, and would rewrite the rest.
"""

import codecs
import re
from contextlib import suppress

BOM = "\ufeff"
LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
FRONT = re.compile(r"\A\ufeff?\s*?---[ \t]*\r?\n(.*?)^(?:---|\.\.\.)[ \t]*(?:\r?\n|\Z)", re.S | re.M)
TITLE = re.compile(r"^# +(.+)", re.M)
CONFLICT = re.compile(r"^\ufeff?<{7}(?: .*)?\r?$", re.M)


def encoding_of(data: bytes) -> str:
    for mark, name in ((codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be")):
        if data.startswith(mark):
            with suppress(UnicodeDecodeError):
                data.decode(name)
                return name
    return "utf-8"


def decode(data: bytes) -> str:
    """A byte-order mark stays, and so does any byte that is not UTF-8. Lines that all end in CR get LF."""
    text = _as_saved(data)
    return text.replace("\r", "\n") if _ends_lines_in_cr(text) else text


def whole_characters(data: bytes) -> bytes:
    """Without the first bytes of a character that the end of the file cuts through."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data[: len(data) // 2 * 2]
    return data[: codecs.utf_8_decode(data, "surrogateescape", False)[1]]


def encode(text: str, like: bytes | None) -> bytes:
    if like and b"\r" in like and _ends_lines_in_cr(_as_saved(like)):
        text = text.replace("\r\n", "\n").replace("\n", "\r")
    return text.encode(encoding_of(like or b""), "surrogateescape")


def _as_saved(data: bytes) -> str:
    return data.decode(encoding_of(data), "surrogateescape")


def _ends_lines_in_cr(text: str) -> bool:
    """One CR alone may be half of a CRLF that is still being saved."""
    return "\n" not in text and "\r" in text[:-1]


def readable(text: str) -> str:
    """Bytes that were not UTF-8 are read as Windows writes them."""
    return text if text.isascii() else re.sub("[\udc80-\udcff]", _legacy, text)


def _legacy(match: re.Match[str]) -> str:
    return bytes([ord(match[0]) - 0xDC00]).decode("cp1252", "replace")


def lines_of(text: str) -> list[str]:
    """With their ends, split as Markdown splits them."""
    return LINE.findall(text)


def newline_of(text: str) -> str:
    return "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"


def body_start(text: str) -> int:
    """How many lines the front matter takes."""
    front = FRONT.match(text)
    return len(lines_of(front[0])) if front else 0


def prop(text: str, name: str) -> str | None:
    """One of memfs's own properties, at any depth."""
    front = FRONT.match(text)
    found = front and re.search(rf"^[ \t]*[\"']?{name}[\"']?:[ \t]*[\"']?([\w-]+)", front[1], re.M)
    return found[1] if found else None


def with_props(text: str, values: dict[str, str]) -> str:
    """Set properties, and leave every other byte."""
    newline = newline_of(text)
    if not (front := FRONT.match(text)):
        mark = BOM if text.startswith(BOM) else ""
        return with_props(f"{mark}---{newline}---{newline}{text.removeprefix(BOM)}", values)
    head = front[1]
    for name, value in values.items():
        if prop(text, name) != value:
            line = re.compile(rf"^([ \t]*)[\"']?{name}[\"']?:[^\r\n]*", re.M)
            head, found = line.subn(rf"\g<1>{name}: {value}", head, count=1)
            head += "" if found else f"{name}: {value}{newline}"
    return text[: front.start(1)] + head + text[front.end(1) :]


def title_of(text: str, path: str) -> str:
    front = FRONT.match(text)
    found = TITLE.search(text.removeprefix(BOM) if not front else text[front.end() :])
    return readable(found[1].strip()) if found else path.rpartition("/")[2][:-3]


def has_conflict(text: str) -> bool:
    return "<<<<<<<" in text and bool(CONFLICT.search(text)) and "\n>>>>>>>" in text


def union(text: str) -> str:
    """Both sides of git's conflicts without the markers, and without `memfs_rev`: neither side's holds now."""
    kept: list[str] = []
    side, ours = "", set[str]()
    for line in lines_of(text):
        marker = line.removeprefix(BOM)[:7]
        if marker == "<<<<<<<":
            side, ours = "ours", set()
        elif side and marker in ("|||||||", "=======", ">>>>>>>"):
            side = {"|": "base", "=": "theirs", ">": ""}[marker[0]]
        elif side == "ours":
            ours.add(line)
            kept.append(line)
        elif not side or (side == "theirs" and _adds(line, ours)):
            kept.append(line)
    return _one_front("".join(kept))


def _adds(line: str, ours: set[str]) -> bool:
    # Two messages of a transcript may share lines, and blank lines give the shape.
    return line not in ours or not line.strip() or line.startswith((">", " "))


def _one_front(text: str) -> str:
    if not (front := FRONT.match(text)):
        return text
    head = re.sub(r"^memfs_rev:.*\n", "", front[1], flags=re.M)
    for repeated in re.findall(r"^updated:.*\n", head, re.M)[1:]:
        head = head.replace(repeated, "", 1)
    return text[: front.start(1)] + head + text[front.end(1) :]
