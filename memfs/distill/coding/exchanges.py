"""A conversation as exchanges: what the user said, what the agent did about it, and how it reported back."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from memfs.records import Event, Span
from memfs.records.facts import span_in
from memfs.wire.actions import Action, action, exit_code

TEST_PATH = re.compile(r"(?:^|[/\\_.-])(?:tests?|specs?)(?:[/\\_.-]|$)|[a-z](?:Tests?|Spec)\.\w+$")
DOCUMENT = (".md", ".rst", ".txt", ".adoc")


@dataclass(frozen=True, slots=True)
class Call:
    event: Event
    action: Action
    worked: bool
    result: Event | None

    def span_of(self, value: str) -> Span:
        """Where a piece of an argument stands in the call's text, which is usually JSON."""
        text = self.event.text
        for spelling in (json.dumps(value, ensure_ascii=False)[1:-1], json.dumps(value)[1:-1], value):
            if (start := text.find(spelling)) >= 0:
                return span_in(self.event, start, start + len(spelling))
        return span_in(self.event, 0, min(len(text), 500))


@dataclass(slots=True)
class Exchange:
    prompt: Event | None = None
    before: "Exchange | None" = field(default=None, repr=False)
    replies: list[Event] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    report: Event | None = None  # the reply that ended the turn

    @property
    def changed_product(self) -> bool:
        """Whether the agent changed more than tests and documents."""
        edits = (call.action for call in self.calls if call.action.activity == "edit" and call.worked)
        paths = ("/".join(path.split("/")[-3:]) for edit in edits for path in edit.files or [""])
        return any(not (TEST_PATH.search(path) or path.endswith(DOCUMENT)) for path in paths)


def exchanges(events: Sequence[Event]) -> list[Exchange]:
    results = {event.call_id: event for event in events if event.kind == "tool_result" and event.call_id}
    found = [Exchange()]
    for event in events:
        current = found[-1]
        if event.kind == "tool_call":
            result = results.get(event.call_id or "")
            code = result and exit_code(result.text)
            worked = result is not None and not result.failed and not (code and int(code[1]))
            current.calls.append(Call(event, action(event.tool or "", event.text), worked, result))
            current.report = None
        elif event.kind == "message" and event.role == "assistant":
            current.replies.append(event)
            current.report = event
        elif event.kind == "message" and event.role == "user":
            found.append(Exchange(event, current))
    return found
