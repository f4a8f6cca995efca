"""JSON records one at a time, each with its line number. Damage costs one record, not the file."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TextIO

CHUNK = 1 << 20
LARGEST_RECORD = 128 << 20  # characters
TOO_LARGE = f"A record is larger than {LARGEST_RECORD >> 20} MiB."
DECODER = json.JSONDecoder(strict=False)  # people paste raw tabs into strings
BETWEEN = re.compile(r"[\s,\ufeff]*")
SCALAR = r': ?(?:"(?:[^"\\]|\\.){0,500}+"|[\w.+-]{1,40}), ?'
FIRST_KEYS = re.compile(rf'(\{{"\w{{1,40}}")(?:{SCALAR}("\w{{1,40}}"))?')
LIST_START = re.compile(r'\s*(?:\{\s*"conversations"\s*:\s*)?\[')


@dataclass(frozen=True, slots=True)
class Damage:
    reason: str


Numbered = tuple[int, Any]


def parse_line(line: str) -> Any:
    try:
        return DECODER.decode(line.strip("\ufeff\0\x1a \t\r\n"))
    except (ValueError, RecursionError) as error:
        return _damage(error)


def lines(text: TextIO) -> Iterator[Numbered]:
    """JSON Lines."""
    number = 0
    while line := text.readline(LARGEST_RECORD):
        number += 1
        if len(line) == LARGEST_RECORD:
            while line and not line.endswith("\n"):
                line = text.readline(CHUNK)
            yield number, Damage(TOO_LARGE)
        elif line.strip("\ufeff\0\x1a \t\r\n"):
            yield number, parse_line(line)


def documents(text: TextIO) -> Iterator[Numbered]:
    """The items of a top-level list, or else each top-level value."""
    window = _Window(text)
    opening = LIST_START.match(window.text)
    window.advance(opening.end() if opening else 0)
    in_list = bool(opening)
    while window.skip_to_value():
        if in_list and window.text[window.at] == "]":
            window.advance(window.at + 1)
            in_list = False
            if opening and "{" in opening[0] and not window.leave_object():
                return
        else:
            yield window.take()
    if in_list and not window.damaged:
        yield window.line, Damage("The file ends before its list does.")


def _damage(error: Exception) -> Damage:
    if isinstance(error, RecursionError):
        return Damage("JSON is nested too deeply.")
    cause = (
        error.msg.removesuffix(" at").removesuffix(" starting") if isinstance(error, json.JSONDecodeError) else error
    )
    return Damage(f"Broken JSON: {cause!s:.80}.")


class _Window:
    """The part of a stream that holds the next value. Incremental parsers give no lines, and stop at damage."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self.text = stream.read(CHUNK)
        self.at = 0
        self.line = 1
        self.damaged = False
        self._indent: str | None = None  # of the last value that began a line

    def advance(self, to: int) -> None:
        self.line += self.text.count("\n", self.at, to)
        self.at = to

    def skip_to_value(self) -> bool:
        while True:
            gap = BETWEEN.match(self.text, self.at)
            assert gap
            self.advance(gap.end())
            if self.at < len(self.text):
                if "\n" in gap[0]:
                    self._indent = gap[0].rpartition("\n")[2]
                return True
            if not self._grow():
                return False

    def leave_object(self) -> bool:
        """Pass the end of the object around a list. False where other fields follow, which hold no messages."""
        if ends := self.skip_to_value() and self.text[self.at] == "}":
            self.advance(self.at + 1)
        return ends

    def take(self) -> Numbered:
        line = self.line
        while True:
            try:
                value, end = DECODER.raw_decode(self.text, self.at)
            except (ValueError, RecursionError) as error:
                damage = _damage(error)
                if isinstance(error, json.JSONDecodeError):
                    cut_short = error.msg.startswith("Unterminated") or error.pos > len(self.text) - 16
                    if cut_short and len(self.text) - self.at >= LARGEST_RECORD:
                        damage = Damage(TOO_LARGE)
                    elif cut_short and self._grow():
                        continue
                    else:
                        line += self.text.count("\n", self.at, error.pos)
                return line, self._recover(damage)
            self.advance(end)
            return line, value

    def _recover(self, damage: Damage) -> Damage:
        self.damaged = True
        start = self._record_start()
        self.advance(self.at + 1)
        while not (found := start and start.search(self.text, self.at)):
            self.advance(max(self.at, len(self.text) - 2000))  # a record's start may straddle two chunks
            if not self._grow():
                self.advance(len(self.text))
                return damage
        self.advance(found.start())
        return damage

    def _record_start(self) -> re.Pattern[str] | None:
        """How to know the next record: by this one's indentation, or on a single line, by its first two keys."""
        if self._indent is not None:
            return re.compile(rf"\n{re.escape(self._indent)}\{{")
        keys = FIRST_KEYS.match(self.text, self.at)
        return re.compile(keys[1].replace("{", r"\{") + (SCALAR + keys[2] if keys[2] else "")) if keys else None

    def _grow(self) -> bool:
        """Doubling keeps the cost of parsing a long value again and again linear."""
        more = self._stream.read(max(CHUNK, len(self.text) - self.at))
        if more:
            self.text, self.at = self.text[self.at :] + more, 0
        return bool(more)
