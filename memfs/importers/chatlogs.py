"""Chat logs in text, whose turns are labelled `User:`, `**Claude:**`, `## Assistant` or `[2026-03-14 09:30] Ada:`."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from memfs.importers import former
from memfs.importers.dating import dated, is_clock
from memfs.importers.drafts import Draft, gist
from memfs.importers.voices import by_voice
from memfs.markdown.blocks import fenced
from memfs.records import Message
from memfs.records.events import Role
from memfs.text.ids import fingerprint
from memfs.text.times import Dated, day_comes_first, year_first
from memfs.wire.messages import ROLES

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
OPENING = 50  # turns
TIME_LIKE = re.compile(r"\d:\d\d|\d[/.-]\d\d?[/.-]\d|\b(?:19|20)\d\d\b")  # as `[laughs]` and `[turn 2]` are not


@dataclass
class Turn:
    speaker: str
    when: str | None
    lines: list[str]


def turns_of(body: str) -> tuple[str, list[Turn]]:
    """The text before the first turn, and the turns. There are none unless the text is a chat log."""
    code = fenced(body)
    lines = [(line, None if at in code else _label(line)) for at, line in enumerate(body.split("\n"))]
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


def read(turns: list[Turn], draft: Draft, start: Dated, former_start: str | None, usual: bool | None) -> None:
    """Add the turns to a draft and to its former reading. `start` is the date that the file gives itself."""
    assert draft.former
    day_first = usual if (shown := day_comes_first(turn.when for turn in turns)) is None else shown
    times, former_times = [start], [former_start]
    for turn in turns:
        when = draft.when(_spelling(turn.when, times[-1], day_first))
        times.append(when if when.time else times[-1])
        # Only the opening's time is part of a name or an id.
        opening = len(former_times) < OPENING
        former_times.append(former.log_time(turn.when, former_times[-1], day_first) if opening else times[-1].time)
    for place, piece in messages(turns):
        draft.messages += dated([piece], times[place + 1])
        draft.former.messages.append(replace(draft.messages[-1], time=former_times[place + 1]))


def messages(turns: Iterable[Turn]) -> Iterator[tuple[int, Message]]:
    """Each message, undated, with the number of its turn."""
    seen: Counter[str] = Counter()
    for place, turn in enumerate(turns):
        role = SPEAKERS.get(turn.speaker.lower())
        if text := "\n".join(turn.lines).strip().removesuffix("\n---").rstrip():
            for piece in by_voice(Message(role=role or "user", name=None if role else turn.speaker, text=text)):
                key = fingerprint(piece.role, piece.name, gist(piece.text))
                seen[key] += 1
                yield place, replace(piece, source_id=fingerprint(key, seen[key]))


def _spelling(when: str | None, before: Dated, day_first: bool | None) -> str | None:
    """A label's time with its date in full. One ambiguous date refuses the log, as a neighbour's day is no better."""
    if not when or not TIME_LIKE.search(when):
        return None
    if is_clock(when):
        return before.time and f"{before.time[:10]} {when}"
    return year_first(when, day_first)
