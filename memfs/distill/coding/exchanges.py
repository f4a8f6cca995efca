"""A conversation as exchanges: what the user said, what the agent did about it, and how it reported back."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from memfs.records import Claim, Event, Span

LONGEST_ARGUMENTS = 200_000
EDIT_TOOL = re.compile(r"edit|write(?!_stdin)|patch|replace|create_file", re.I)
NOT_AN_EDIT = re.compile(r"todo|memory", re.I)
EDITED_PATH = re.compile(r'"(?:file_?path|path|target_file)": ?"([^"]{1,400})"|\*\*\* \w+ File: ([^\n\\]{1,400})', re.I)
SHELL_EDIT = re.compile(r"\bapply_patch\b|\bsed -i\b|\bgit rm\b|\bmv |\b(?:cat|tee)\b[^|&;\n>]{0,30}> ?(?!/tmp|/dev|&)")
TEST_PATH = re.compile(r"(?:^|[/\\_.-])(?:tests?|specs?)(?:[/\\_.-]|$)|[a-z](?:Tests?|Spec)\.\w+$")
EXIT_CODE = re.compile(r'(?:^exit code:?|^process exited with code|"exit_code":|<returncode>) ?(-?\d+)', re.I | re.M)
PLAN = re.compile(r"\s*(?:please )?implement (?:the following|this) plan\b[^\n]{0,20}\n", re.I)
CONCEDES = re.compile(
    r"\b(?:you['’]re (?:\w+ )?(?:right|correct)|(?:good|great|fair|excellent) (?:point|catch|call)|i apologi[sz]e)\b"
    r"|^(?:understood|agreed|got it|makes sense|noted|my mistake|sorry)\b",
    re.I,
)
NOTES = re.compile(r"(?:understood|got it|noted|will do|good to know|i['’]ll (?:remember|keep that))\b", re.I)
INTERRUPTION = re.compile(r"\s*\[Request interrupted")


@dataclass(frozen=True, slots=True)
class Call:
    event: Event
    arguments: dict[str, Any]
    result: Event | None

    @property
    def command(self) -> str:
        """The shell command, however the agent spells the call; empty for other tools."""
        command = self.arguments.get("command") or self.arguments.get("cmd")
        if isinstance(command, list) and all(isinstance(word, str) for word in command):
            return command[-1] if len(command) == 3 and command[1] in ("-c", "-lc") else " ".join(command)
        return command if isinstance(command, str) and not EDIT_TOOL.search(self.event.tool or "") else ""

    @property
    def failed(self) -> bool:
        if not self.result:
            return False
        code = EXIT_CODE.search(self.result.text[:300])
        return self.result.failed or bool(code and code[1] != "0")

    @property
    def edited(self) -> list[str]:
        """The files that it changed; one unknown file is the empty path."""
        tool = self.event.tool or ""
        if not ((EDIT_TOOL.search(tool) and not NOT_AN_EDIT.search(tool)) or SHELL_EDIT.search(self.command[:2000])):
            return []
        paths = [key or patch for key, patch in EDITED_PATH.findall(self.event.text[:LONGEST_ARGUMENTS])]
        return [] if self.failed else paths or [""]

    def span_of(self, value: str) -> Span:
        """Where a piece of an argument stands in the call's text, which is usually JSON."""
        text = self.event.text
        for spelling in (json.dumps(value, ensure_ascii=False)[1:-1], json.dumps(value)[1:-1], value):
            if (start := text.find(spelling)) >= 0:
                return span(self.event, start, start + len(spelling))
        return span(self.event, 0, min(len(text), 500))


@dataclass(slots=True)
class Exchange:
    prompt: Event | None = None
    replies: list[Event] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    report: Event | None = None  # the reply that ended the turn
    edited: list[str] = field(default_factory=list)
    previous: "Exchange | None" = field(default=None, repr=False)
    next: "Exchange | None" = field(default=None, repr=False)

    @property
    def proposal(self) -> Event | None:
        """The agent's words that the prompt answers."""
        return self.previous.report if self.previous else None

    @property
    def conceded(self) -> bool:
        """Whether the agent's first words show that it has just been told something."""
        return bool(self.replies and CONCEDES.search(self.replies[0].text[:60]))

    @property
    def noted(self) -> bool:
        """Whether the agent only took note, so that the prompt told it something rather than set a task."""
        return bool(not self.calls and self.report and len(self.report.text) < 200 and NOTES.match(self.report.text))

    @property
    def changed_only_documents(self) -> bool:
        return all(path.endswith((".md", ".rst", ".txt", ".adoc")) for path in self.edited)

    @property
    def changed_product(self) -> bool:
        """Whether the agent changed more than tests."""
        return any(not TEST_PATH.search("/".join(path.split("/")[-3:])) for path in self.edited)


def exchanges(events: Sequence[Event]) -> list[Exchange]:
    results = {event.call_id: event for event in events if event.kind == "tool_result" and event.call_id}
    found = [Exchange()]
    for event in events:
        current = found[-1]
        if event.kind == "tool_call":
            call = Call(event, _arguments(event.text), results.get(event.call_id or ""))
            current.calls.append(call)
            current.edited += call.edited
            current.report = None
        elif event.kind == "message" and event.role == "assistant":
            current.replies.append(event)
            current.report = event
        elif _opens_turn(event):
            current.next = Exchange(event, previous=current)
            found.append(current.next)
    return found


def _opens_turn(event: Event) -> bool:
    if event.kind == "summary":
        return bool(PLAN.match(event.text))
    return event.kind == "message" and event.role == "user" and not INTERRUPTION.match(event.text)


def span(event: Event, start: int, end: int) -> Span:
    return Span(event.id, start, end, event.text[start:end])


def distinct(claims: Iterable[Claim]) -> list[Claim]:
    """The weightiest claim for each first span, which fixes a fact's id."""
    best: dict[Span, Claim] = {}
    for claim in claims:
        if claim.spans[0] not in best or claim.weight > best[claim.spans[0]].weight:
            best[claim.spans[0]] = claim
    return list(best.values())


def _arguments(text: str) -> dict[str, Any]:
    try:
        arguments = json.loads(text) if len(text) <= LONGEST_ARGUMENTS else {}
    except (ValueError, RecursionError):
        return {}
    return arguments if isinstance(arguments, dict) else {}
