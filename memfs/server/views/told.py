"""What a caller's agents were told unasked. The log holds only ids, so each line is read with today's rights."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, get_args

from memfs.errors import MemfsError, NotFoundError
from memfs.integrations.context import log, recent
from memfs.integrations.context.lines import LONGEST, Line, line_in
from memfs.recall import muting
from memfs.recall.turns import plain
from memfs.server.errors import passing_over
from memfs.server.views import SharedView, View, WholeView
from memfs.text.ids import ID
from memfs.text.tokens import clip

Kind = Literal["recall", "trap", "persona", "project", "recent", "rules"]  # the others hold no line of memory


@dataclass(frozen=True, slots=True)
class ToldLine:
    id: str
    vault: str | None  # None, with no text, if the caller can no longer read it
    text: str
    status: str  # a fact's; or current, muted or gone


@dataclass(frozen=True, slots=True)
class Told:
    time: str
    client: str
    kind: str
    lines: list[ToldLine]


def entries(own: WholeView, kind: Kind | None) -> list[log.Injection]:
    """The latest first."""
    kinds = [kind] if kind else get_args(Kind)
    return [each for each in reversed(log.read(own.workspace.path)) if each.ids and each.kind in kinds]


class Lines:
    """For one request. `others` are opened only if the caller's own vault lacks a line."""

    def __init__(self, own: WholeView, others: Iterable[View]) -> None:
        self._own, self._unopened, self._others = own, iter(others), list[View]()
        self.muted = dict.fromkeys(own.workspace.current(lambda: muting.muted(own.workspace.store.index)))
        self._accounts: dict[str, str] = {}

    def told(self, found: Sequence[log.Injection]) -> list[Told]:
        lines = {id: self.get(id) for id in {id for each in found for id in each.ids}}
        return [
            Told(each.time, each.client, each.kind, [self._as_told(lines[id], each.kind) for id in each.ids])
            for each in found
        ]

    def as_muted(self, ids: Iterable[str]) -> list[ToldLine]:
        """In the words in which each was called wrong."""
        stood = {id for each in entries(self._own, "recent") for id in each.ids}
        return [self._as_told(self.get(id), "recent" if id in stood else "recall") for id in ids]

    def get(self, id: str) -> ToldLine:
        view, line = self._found(id)
        if not (view and line):
            return ToldLine(id, None, "", "muted" if id in self.muted else "gone")
        text = plain(line.text) if line.id[0] == "e" else line.text
        return ToldLine(line.id, view.name, text, "muted" if line.id in self.muted else line.status)

    def mute(self, id: str, wanted: bool) -> ToldLine:
        line, workspace = self.get(id), self._own.workspace
        if line.status == "gone":
            raise NotFoundError(f"You can read no line with the id `{clip(id, 80)}`.", "Give a line's whole id.")
        if wanted and line.id[0] == "f" and line.vault == self._own.name:
            raise MemfsError(f"{line.id} is a fact of your own.", "Retract it or correct it.")
        if wanted and line.id[0] in "nr":
            raise MemfsError(f"{line.id} is a tool's output.", "Those are never told unasked.")
        workspace.current(lambda: muting.mute(workspace.store, line.id, wanted))
        self.muted = dict.fromkeys(muting.muted(workspace.store.index))
        return self.get(id)

    def _found(self, id: str) -> tuple[View | None, Line | None]:
        if ID.fullmatch(id):
            if line := _line(self._own, id):
                return self._own, line
            self._others += self._unopened
            for view in self._others:
                with passing_over():
                    if line := _line(view, id):
                        return view, line
        return None, None

    def _as_told(self, line: ToldLine, kind: str) -> ToldLine:
        """Where work stood is logged by its conversation's last message, which is not what was said of it."""
        if kind != "recent" or line.vault != self._own.name:
            return line
        if line.id not in self._accounts:
            store = self._own.workspace.store
            account = (event := store.index.events.get(line.id)) and recent.account_of(store, event.session)
            self._accounts[line.id] = account[0].removeprefix("- ") if account else line.text
        return replace(line, text=self._accounts[line.id])


def _line(view: View, id: str) -> Line | None:
    if not isinstance(view, SharedView):
        return view.workspace.current(lambda: line_in(view.workspace.store.index, id))
    if id[0] == "f":
        fact = view.fact(id)
        return Line(fact.id, fact.text, fact.status)
    return Line(id, clip("".join(view.pieces(id)), LONGEST)) if id[0] in "dk" else None
