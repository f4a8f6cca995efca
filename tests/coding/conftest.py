"""Fictional coding conversations, written as short scripts."""

import json

import pytest

from memfs.distill.coding import extract
from memfs.records import Event, Window


class Session:
    def __init__(self, project="ferry"):
        self.project = project
        self.events = []

    def add(self, role, text, **more):
        place = len(self.events)
        time = "2026-03-02T09:00:00.000Z"
        self.events.append(
            Event(
                id=f"e-{place}",
                session="s",
                position=place,
                time=time,
                role=role,
                text=text,
                project=self.project,
                **more,
            )
        )
        return self

    def user(self, text):
        return self.add("user", text)

    def agent(self, text):
        return self.add("assistant", text)

    def summary(self, text):
        return self.add("assistant", text, kind="summary")

    def call(self, tool, arguments, output="ok", failed=False):
        call = f"call-{len(self.events)}"
        self.add("assistant", json.dumps(arguments), kind="tool_call", tool=tool, call_id=call)
        return self.add("tool", output, kind="tool_result", call_id=call, failed=failed, node_id=f"n-{call}")

    def run(self, command, output="ok", failed=False, **more):
        return self.call("Bash", {"command": command, **more}, output, failed)

    def edit(self, path="src/booking.ts"):
        return self.call("Edit", {"file_path": path, "old_string": "a", "new_string": "b"})

    def extraction(self, since=0):
        fresh = frozenset(event.id for event in self.events[since:])
        return extract(Window(events=tuple(self.events), fresh=fresh))

    def claims(self, since=0):
        return self.extraction(since).claims

    def page(self):
        """The claims that are heavy enough for a page."""
        return [claim for claim in self.claims() if claim.weight >= 0.5]


@pytest.fixture
def session():
    return Session()


@pytest.fixture
def new_session():
    return Session
