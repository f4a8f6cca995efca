"""Markdown and plain text: a chat log becomes turns, and anything else passages."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from memfs.errors import MemfsError
from memfs.importers.drafts import Draft, gist, time_of
from memfs.importers.messages import ROLES, encodable
from memfs.importers.titles import given_title
from memfs.importers.voices import by_voice
from memfs.records import Message
from memfs.records.events import EventKind, Role
from memfs.text.ids import fingerprint
from memfs.text.redact import redact

SPEAKERS: dict[str, Role] = {
    **{label: role for label, role in ROLES.items() if role != "tool"},
    **dict.fromkeys(("you", "me"), "user"),
    **dict.fromkeys(("chatgpt", "claude", "gemini", "copilot", "codex", "cursor"), "assistant"),
}
WHEN = (
    r"\d[\d/.-]{5,9}(?:,? ?T?\d\d?:\d\d(?::[\d.]{2,9})?(?:\s?[AaPp][Mm])?(?:Z| ?UTC| ?[+-]\d\d:?\d\d)?)?"
    r"|\d\d?:[\d:]{2,5}"
)
NAME = r"[^\W\d_][\w.'-]{0,24}(?: [^\W\d_][\w.'-]{0,24}){0,2}?"
LABEL = re.compile(
    rf"(?:\[(?P<bracketed>[^\]\n]{{4,45}})\] ?|(?P<bare>{WHEN})(?: -)? )?(?P<mark>#{{1,4}} |\*\*|__)?(?:\*\*)?"
    rf"(?P<name>{NAME})(?: said)?(?:\*\*|__)?(?: \((?P<after>\d[^)\n]{{3,45}})\))?"
    r"(?:(?P<colon>:(?:\*\*|__)?(?:[ \t]+|$)|：)|[ \t]*$)"
)
FRONT_MATTER = re.compile(r"---[ \t]*\n(.{0,20000}?)\n---[ \t]*(?:\n|$)", re.S)
PROPERTY = re.compile(r"^(title|date|created):[ \t]*[\"'\[]*([^\n\"\]]*)", re.M | re.I)
COLOUR = re.compile(r"\x1b\[[0-9;]{0,20}m")
HEADING = re.compile(r"#{1,6} ")
DATE = re.compile(r"\d{4}-\d\d-\d\d")
DAY_AND_MONTH = re.compile(r"(\d\d?)[/.-](\d\d?)[/.-]\d{2,4}")
NAMELESS = ("-", "stdin", "<stdin>", "standard input")
LONGEST_PASSAGE = 1500
DISTINCTIVE = 200  # characters from which the same words in two files are a copy, not a coincidence


@dataclass
class Turn:
    speaker: str
    when: str | None
    lines: list[str]


def is_chat(text: str) -> bool:
    return bool(_turns(_front_matter(_plain(text))[1])[1])


def read(text: str, stem: str) -> Draft:
    text = _plain(text)
    properties, body = _front_matter(text)
    named = DATE.search(stem)
    date = time_of(properties.get("date") or properties.get("created")) or time_of(named and named[0])
    heading = re.match(r"# (.+)", body.lstrip())
    preface, turns = _turns(body)
    title = given_title(properties.get("title") or (heading and preface.strip() and heading[1]))
    if turns:
        said = list(_messages(turns, date))
        notes = [m for m in _notes(preface, date) if not (HEADING.match(m.text) and "\n" not in m.text)]
        return Draft(title=title, messages=notes + said)
    notes = list(_notes(text, date))
    session = "note-" + fingerprint(*(gist(redact(note.text)) for note in notes[: 2 if properties else 1]))
    return Draft(session, title or (given_title(encodable(stem)) if stem not in NAMELESS else None), None, notes)


def _plain(text: str) -> str:
    """Without a terminal's colours, and with each accent joined to its letter, so that labels match."""
    return unicodedata.normalize("NFC", COLOUR.sub("", text))


def _front_matter(text: str) -> tuple[dict[str, str], str]:
    """Read by pattern, as much real front matter is not valid YAML."""
    if found := FRONT_MATTER.match(text):
        return {key.lower(): value.strip(" '") for key, value in PROPERTY.findall(found[1])}, text[found.end() :]
    return {}, text


def _fenced(text: str) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it is inside a block of code."""
    fence = None
    for line in text.split("\n"):
        start = line.lstrip()[:3]
        yield line, fence is not None
        if start == fence:
            fence = None
        elif fence is None and start in ("```", "~~~") and line.count(start) == 1:
            fence = start


def _turns(body: str) -> tuple[str, list[Turn]]:
    """The text before the first turn, and the turns. There are none unless the text is a chat log."""
    lines = [(line, None if code else _label(line)) for line, code in _fenced(body)]
    speakers = _speakers([label for _, label in lines if label], sum(bool(line.strip()) for line, _ in lines))
    preface: list[str] = []
    turns: list[Turn] = []
    for line, label in lines:
        if label and label["name"].lower() in speakers:
            turns.append(
                Turn(label["name"], label["bracketed"] or label["bare"] or label["after"], [line[label.end() :]])
            )
        else:
            (turns[-1].lines if turns else preface).append(line)
    if sum(bool(line.strip()) for line in preface) > max(8, len(turns)):
        return body, []  # an article that quotes a dialogue
    return "\n".join(preface), turns


def _label(line: str) -> re.Match[str] | None:
    label = LABEL.match(line.replace("\xa0", " "))
    return label if label and (label["colon"] or (label["mark"] and label["name"].lower() in SPEAKERS)) else None


def _speakers(labels: list[re.Match[str]], lines: int) -> set[str]:
    """The labels that name a speaker, in lower case. "Note:" and "Date:" look the same, and do not."""
    counts = Counter(label["name"].lower() for label in labels)
    roles = {name for name in counts if name in SPEAKERS}
    sides = {SPEAKERS[name] for name in roles}
    if {"user", "assistant"} <= sides or (roles and counts.keys() == roles and lines == len(labels)):
        return roles
    timed = {label["name"].lower() for label in labels if label["bracketed"] or label["bare"] or label["after"]}
    if sum(counts[name] for name in timed) >= max(2, lines / 4) and (len(timed) > 1 or lines == len(labels)):
        return timed
    if "assistant" in sides and len(counts) > 1:
        others = Counter({name: count for name, count in counts.items() if name not in roles})
        first = labels[0]["name"].lower()
        if first in others and len(labels) >= lines / 10 and labels[1]["name"].lower() in roles:
            return roles | {first}
    takes_turns = 2 <= len(counts) <= len(labels) * 0.7 and len(labels) >= lines * 0.6
    sentences = sum(len(label.string[label.end() :]) for label in labels) >= 12 * len(labels)
    return set(counts) if takes_turns and sentences else set()


def _messages(turns: list[Turn], date: str | None) -> Iterator[Message]:
    orders = (DAY_AND_MONTH.match(turn.when) for turn in turns if turn.when)
    pairs = [(int(found[1]), int(found[2])) for found in orders if found]
    day_first = True if any(a > 12 for a, _ in pairs) else False if any(b > 12 for _, b in pairs) else None
    seen: Counter[str] = Counter()
    time = date
    for turn in turns:
        time = _time(turn.when, time, day_first) or time
        role = SPEAKERS.get(turn.speaker.lower())
        text = "\n".join(turn.lines).strip().removesuffix("\n---").rstrip()
        if text:
            for piece in by_voice(
                Message(role=role or "user", name=None if role else turn.speaker, text=text, time=time)
            ):
                key = fingerprint(piece.role, piece.name, gist(piece.text))
                seen[key] += 1
                yield replace(piece, source_id=fingerprint(key, seen[key]))


def _time(when: str | None, before: str | None, day_first: bool | None) -> str | None:
    if when and (found := DAY_AND_MONTH.match(when)):
        first, second = found.groups()
        if day_first is None and first != second and "." not in found[0]:
            raise MemfsError(f"Cannot tell the day from the month in {found[0]}. Write dates like 2026-06-10.")
        month, day = (first, second) if day_first is False else (second, first)
        when = f"{month}/{day}/{when[found.end(2) + 1 :]}"
    return time_of(when) or (time_of(f"{before[:10]} {when}") if before and when else None)


def _notes(text: str, date: str | None) -> Iterator[Message]:
    seen: Counter[str] = Counter()
    for passage in _passages(text):
        key = gist(passage)
        seen[key] += 1
        id = fingerprint("note", key, seen[key], length=16 if len(key) >= DISTINCTIVE else 12)
        for number, piece in enumerate(by_voice(Message(role="assistant", text=passage))):
            kind: EventKind = "note" if piece.kind == "message" else piece.kind
            yield Message(role="user", kind=kind, text=piece.text, time=date, source_id=None if number else id)


def _passages(text: str) -> Iterator[str]:
    """Paragraphs, each with the headings just above it. Text added at the end changes no earlier one."""
    held: list[str] = []
    size, has_body, injected = 0, False, False
    for line, code in _fenced(text):
        heading = not code and bool(HEADING.match(line))
        ends = heading or (not code and not line.strip()) or size + len(line) > LONGEST_PASSAGE
        if has_body and ends and not injected:
            yield "\n".join(held).strip()
            held, size, has_body = [], 0, False
        held.append(line)
        size += len(line) + 1
        has_body = has_body or (bool(line.strip()) and not heading)
        injected = (injected or line.startswith("<memfs-")) and "</memfs-" not in line
    if rest := "\n".join(held).strip():
        yield rest
