"""A conversation as turns, read from its searchable texts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from memfs.english.prompts import is_errand, objects, terms
from memfs.records import Doc
from memfs.text.tokens import one_line
from memfs.wire.actions import Activity, action

FEWEST_TERMS = 3  # with fewer, a prompt can only be about what came before it
RESENT = 80  # characters that a prompt shares with one that was broken off
BRIEF_REPORT = 150  # characters
LONG_CODE = re.compile(r"```[^\n]*\n(?:(?!```)[^\n]*\n){9,400}```")
MARKUP = re.compile(r"```\w*|\*\*|^#+ |^[ |:-]{3,}$", re.M)


@dataclass
class Turn:
    """A prompt, and all that the assistant did about it."""

    prompt: Doc
    replies: list[Doc] = field(default_factory=list)
    calls: list[Doc] = field(default_factory=list)
    more: bool = False  # it is the last that was read, and the conversation goes on

    @cached_property
    def edits(self) -> bool:
        return self._does("edit")

    @cached_property
    def terms(self) -> set[str]:
        return {term for doc in (self.prompt, self.report) if doc for term in terms(doc.text)}

    @property
    def is_errand(self) -> bool:
        """Whether it only committed, pushed, reviewed or checked. That was wanted then, and says nothing now."""
        if self.objects:
            return False
        return is_errand(self.prompt.text) or (not self.edits and self._does("ship"))

    @property
    def is_brief(self) -> bool:
        return len(terms(self.prompt.text)) < FEWEST_TERMS

    @property
    def objects(self) -> bool:
        return objects(self.prompt.text)

    @property
    def report(self) -> Doc | None:
        """After "all tests pass", what was found stands in an earlier reply, and most likely in the longest."""
        if self.calls and not (self.replies and self.replies[-1].position > self.calls[-1].position):
            return None  # it was broken off
        if self.calls and len(self.replies[-1].text) < BRIEF_REPORT:
            return max(self.replies, key=lambda reply: len(reply.text))
        return self.replies[-1] if self.replies else None

    def _does(self, activity: Activity) -> bool:
        return any(_activity(call.title, call.text) == activity for call in self.calls)


@lru_cache(maxsize=1024)
def _activity(tool: str, arguments: str) -> Activity:
    return action(tool, arguments).activity


def turns_of(docs: Sequence[Doc]) -> list[Turn]:
    turns: list[Turn] = []
    for doc in docs:
        if doc.role == "user":
            if turns and not turns[-1].replies and doc.text.startswith(turns[-1].prompt.text.strip()[:RESENT]):
                turns.pop()
            turns.append(Turn(doc))
        elif turns and doc.role == "assistant":
            (turns[-1].calls if doc.kind == "tool_call" else turns[-1].replies).append(doc)
    return turns


def plain(text: str) -> str:
    """A reply without its markup, and without long blocks of code."""
    return one_line(MARKUP.sub("", LONG_CODE.sub("[code]", text[:20_000])))
