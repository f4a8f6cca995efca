"""What the model is shown: the words of people and of the assistant, a few pages at a time, and no tool's output."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from memfs.records import Event, Window
from memfs.text.passages import cut
from memfs.text.tokens import CHARS_PER_TOKEN, estimate_tokens, one_line

BATCH_TOKENS = 1500
PASSAGE = 3000  # characters
LONGEST_MESSAGE = 24_000  # characters read of one message: beyond that it is a pasted log
LEAD_IN = 1200  # characters shown of the message before, which a "yes" may answer
UNNAMED = "The user"


@dataclass(frozen=True, slots=True)
class Passage:
    event: Event
    start: int
    end: int
    speaker: str
    before: "Passage | None" = None  # the end of the message before

    @property
    def text(self) -> str:
        return self.event.text[self.start : self.end]


def passages(window: Window) -> Iterator[Passage]:
    before = None
    for event in window.events:
        if event.kind not in ("message", "summary", "note") or event.role not in ("user", "assistant"):
            continue
        speaker = one_line(event.name or window.owner or UNNAMED) if event.role == "user" else "The assistant"
        if event.id in window.fresh and event.text.strip():
            for start, end in cut(event.text, PASSAGE, 0, min(len(event.text), LONGEST_MESSAGE)):
                yield Passage(event, start, end, speaker, None if start else before)
        before = Passage(event, max(0, len(event.text) - LEAD_IN), len(event.text), speaker)


def batches(window: Window) -> Iterator[Sequence[Passage]]:
    batch: list[Passage] = []
    tokens = 0
    for passage in passages(window):
        cost = estimate_tokens(passage.text) + len(passage.speaker) // CHARS_PER_TOKEN + 4
        if batch and tokens + cost > BATCH_TOKENS:
            yield batch
            batch, tokens = [], 0
        batch.append(passage)
        tokens += cost
    if batch:
        yield batch
