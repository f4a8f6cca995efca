"""A vault's conversations and tasks, each with its date, its project and how it ended."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from memfs.english.normal import folded
from memfs.english.prompts import is_errand
from memfs.index.events import Extent
from memfs.index.tables import Index
from memfs.markdown.blocks import blocks
from memfs.recall.turns import plain
from memfs.records.ledger import MASK
from memfs.text.tokens import clip

if TYPE_CHECKING:
    from memfs.server.views.whole import WholeView

TITLE, OUTCOME = 80, 400  # characters
LAST_PROMPTS = 5  # among which one is looked for that was more than a chore


@dataclass(frozen=True, slots=True, kw_only=True)
class Story:
    session: str  # of a task, also its name
    id: str  # of its first turn
    title: str
    project: str | None
    started: str
    ended: str
    outcome: str
    task: bool


class Conversations:
    def __init__(self, view: "WholeView") -> None:
        self._view, self._index = view, view.workspace.store.index
        self._all = self._index.events.extents()

    @property
    def projects(self) -> list[str]:
        names = {each.project.casefold(): each.project for each in self._all if each.project}
        return [names[key] for key in sorted(names)]

    def chosen(self, project: str, since: str | None, until: str | None, tasks: bool) -> list[Extent]:
        """Those that went on at some time between the two."""
        return [
            each
            for each in self._all
            if project.casefold() in ("", (each.project or "").casefold())
            if each.ended >= (since or "") and (not until or each.started <= until)
            if not tasks or self._index.events.has_steps(each.session)
        ]

    def holding(self, words: Sequence[str], extents: Iterable[Extent]) -> Iterator[Story]:
        wanted = set(map(folded, words))
        for story in map(self.story, extents):
            shown = folded(f"{story.title} {story.project or ''} {story.outcome}")
            if all(word in shown for word in wanted):
                yield story

    def story(self, extent: Extent) -> Story:
        session, task = extent.session, self._index.events.has_steps(extent.session)
        outcome = self._as_noted(extent) or self._as_said(extent) or (self._view.drawn(session).status if task else "")
        return Story(
            session=session, id=extent.first, title=title_of(self._index, session), project=extent.project,
            started=extent.started, ended=extent.ended, outcome=clip(outcome, OUTCOME), task=task,
        )  # fmt: skip

    def _as_noted(self, extent: Extent) -> str:
        """By the agent, or else by the writer if it has read to the last message."""
        records, session = self._index.records, extent.session
        notes = [r.body.get("text") for r in records.about(session, "note") if r.body.get("kind") == "status"]
        account = record.body if (record := records.last(session, "account")) else {}
        if isinstance(upto := account.get("upto"), int) and not self._index.events.speaks_after(session, upto):
            notes.insert(0, account.get("outcome"))
        return next((text for text in reversed(notes) if isinstance(text, str) and text and MASK not in text), "")

    def _as_said(self, extent: Extent) -> str:
        """The last reply to the last request that was more than a chore, or else the last of all."""
        events, stop, replies = self._index.events, extent.last + 1, []
        for _ in range(LAST_PROMPTS):
            prompt = next(iter(events.prompt_before(extent.session, stop)), None)
            reply = events.last_reply(extent.session, prompt.position if prompt else 0, stop)
            replies += [reply] if reply else []
            if not prompt:
                break
            if reply and not is_errand(prompt.text):
                replies = [reply]
                break
            stop = prompt.position
        return _opening(self._index.events.wording(replies[0])) if replies else ""


def _opening(reply: str) -> str:
    """Headings, tables and code make no sense on one line."""
    start = reply[: 10 * OUTCOME]
    return plain("\n".join(block.text for block in blocks(start) if block.kind == "paragraph") or start)


def title_of(index: Index, session: str) -> str:
    """The writer's, the source's, or else the first words."""
    account = index.records.last(session, "account")
    if account and isinstance(written := account.body.get("title"), str) and written and MASK not in written:
        return written
    if given := index.events.title(session):
        return given
    first = index.events.first_prompt(session)
    return clip(index.events.wording(first), TITLE) if first else session
