"""What the writer is shown of a conversation: the person's words, each turn's last reply, commits and commands."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from memfs.distill.coding.commands import PART, commands_in
from memfs.distill.coding.commits import commit_message
from memfs.distill.coding.exchanges import Exchange, exchanges
from memfs.index.tables import Index
from memfs.markdown.blocks import fenced, lines_of
from memfs.records import Event
from memfs.records.events import SCRIPT
from memfs.text.commits import holds_a_reason, without_trailers
from memfs.text.passages import cut
from memfs.text.tags import is_tool_output
from memfs.text.tokens import estimate_tokens, one_line

STRETCH = 2000  # events in memory at once
LEAD_IN = 200  # events before them, among which the last reply is looked for
# Characters shown of each. The start of a text is kept whole, since its middle holds the causes.
SAID, PROMPT, REPORT, PROPOSAL, CHAT_REPLY, COMMIT = 12_000, 1500, 750, 1300, 200, 450
BRIEF_REPORT = 150
ANSWER = 120  # a message this short takes its meaning from the reply before
LOG_LINES = 4  # shown of a fenced block in a prompt
GAP = "[…]"
TABLE_RULE = re.compile(r"\s*\|?[-:| ]{3,}\s*")

Voice = Literal["person", "assistant", "document", "commit", "command"]


@dataclass(frozen=True, slots=True)
class Selection:
    """Which of the waiting conversations to read, and how."""

    between: tuple[str, str] = ("", "~")  # bounds on the time of a conversation's last event
    stored_from: str = ""  # a clock
    again: bool = False  # also what has been read
    calls: bool = True  # commits and commands too


EVERYTHING = Selection()


@dataclass(frozen=True, slots=True)
class Said:
    event: Event
    voice: Voice
    text: str


@dataclass(frozen=True, slots=True)
class Turn:
    """A message and all that the assistant did about it."""

    events: tuple[Event, ...]  # those that count as read after it
    said: tuple[Said, ...]
    before: tuple[Said, ...]  # the turn before, for a job that begins with this one
    calls: bool  # whether its commits and commands are shown

    @property
    def tokens(self) -> int:
        return sum(estimate_tokens(each.text) + 5 for each in self.said)


def unread_turns(index: Index, session: str, selection: Selection) -> Iterator[Turn]:
    unread = index.events.unread_of(session, selection.again, selection.stored_from)
    seen: set[str] = set()
    while unread:
        start = min(unread.values())
        events = _amended(index, index.events.of_session(session, start - LEAD_IN, start + STRETCH))
        for note in (event for event in events if event.kind == "note" and event.id in unread):
            yield Turn((note,), (Said(note, "document", _head(note.text, SAID)),), (), selection.calls)
        for commit in (event for event in events if event.kind == "commit" and event.id in unread and selection.calls):
            told = Said(commit, "commit", _head(without_trailers(commit.text), PROPOSAL))
            yield Turn((commit,), (told,) * holds_a_reason(commit.text), (), selection.calls)
        found, before = exchanges(events), tuple[Said, ...]()
        for exchange, following in zip(found, [*found[1:], None], strict=True):
            fresh = tuple(event for event in (exchange.prompt, *exchange.replies) if event and event.id in unread)
            until = following.prompt if following else None
            said = (*_said(exchange, until, seen if fresh else set()), *_plans(events, exchange, until))
            said = tuple(sorted(said, key=lambda each: each.event.position))
            if fresh:
                shown = tuple(each for each in said if selection.calls or each.event.kind != "tool_call")
                yield Turn(fresh, shown, before, selection.calls)
            before = tuple(each for each in said if each.voice in ("person", "assistant")) or before
        unread = {id: position for id, position in unread.items() if position >= start + STRETCH}


def speaker_of(event: Event, owner: str | None) -> str:
    if event.kind in ("note", "commit"):
        return "A document" if event.kind == "note" else "A commit"
    if event.name == SCRIPT:
        return "A script"
    return event.name or owner or "The user" if event.role == "user" else "The assistant"


def _amended(index: Index, events: Sequence[Event]) -> list[Event]:
    """Where a person has reworded a message, their wording is read. `amends` then names the event that holds it."""
    latest = {id: found[-1] for id, found in index.events.amendments(event.id for event in events).items()}
    return [replace(e, text=latest[e.id].text, amends=latest[e.id].id) if e.id in latest else e for e in events]


def _said(exchange: Exchange, following: Event | None, seen: set[str]) -> Iterator[Said]:
    prompt, report = exchange.prompt, exchange.report
    at_work = bool(exchange.calls) or any(event and event.project for event in (prompt, report))
    resent = prompt and following and not exchange.replies and following.text.startswith(prompt.text.strip())
    if prompt and prompt.text.strip() and not resent and not is_tool_output(prompt.text):
        text = _head(_without_logs(prompt.text, LOG_LINES), PROMPT) if at_work else _head(prompt.text, SAID)
        yield Said(prompt, "person", text)
    committed = False
    for call in (call for call in exchange.calls if call.worked):
        if message := without_trailers(commit_message(call)):
            committed = True
            yield Said(call.event, "commit", _head(message, COMMIT))
        for command in commands_in(call.action.command):
            if command not in seen and not PART.search(command):
                seen.add(command)
                yield Said(call.event, "command", command)
    # The report of a turn that only committed says again what the commit says.
    if report and not (committed and all(call.action.activity != "edit" for call in exchange.calls)):
        yield Said(report, "assistant", text := _reply(report.text, following, REPORT if at_work else CHAT_REPLY))
        # After "all tests pass", the cause stands in an earlier reply, and most likely in the longest.
        if exchange.calls and len(text) < BRIEF_REPORT and exchange.replies[:-1]:
            longest = max(exchange.replies[:-1], key=lambda reply: len(reply.text))
            yield Said(longest, "assistant", _head(_without_logs(longest.text, 0), REPORT - len(text)))


def _plans(events: Sequence[Event], exchange: Exchange, until: Event | None) -> Iterator[Said]:
    """A conversation may open with the assistant's plan or summary, in place of a prompt."""
    for event in events if not exchange.prompt else ():
        if event.kind == "summary" and not (until and event.position > until.position):
            yield Said(event, "assistant", _head(_without_logs(event.text, 0), PROPOSAL))


def _reply(text: str, following: Event | None, room: int) -> str:
    text = _without_logs(text, 0)
    if not following or len(following.text) > ANSWER or len(text) <= room or "?" not in text[-400:]:
        return _head(text, room)
    if len(text) <= PROPOSAL + 300:
        return one_line(text)
    return f"{_head(text, PROPOSAL)} {one_line(text[cut(text, 300)[-1][0] :])}"  # a "yes" answers its last lines


def _without_logs(text: str, kept: int) -> str:
    """Without code and pasted output, but for the first lines of each block."""
    text = text[: 8 * SAID]
    inside, lines, run = fenced(text), [], 0
    for number, line in enumerate(lines_of(text)):
        run = run + 1 if number in inside else 0
        if run <= kept and not TABLE_RULE.fullmatch(line):
            lines.append(line)
        elif run == kept + 1:
            lines.append(f"{GAP}\n")
    return "".join(lines)


def _head(text: str, room: int) -> str:
    end = cut(text, room, 0, min(len(text), 2 * room))[0][1]
    return one_line(text[:end]) + (f" {GAP}" if text[end:].strip() else "")
