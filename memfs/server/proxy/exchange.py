"""One request's work in the caller's vault. Each step that fails is left out, and the request goes on without it."""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Self

from memfs.errors import MemfsError
from memfs.importers.claude_code import SCRIPTED
from memfs.importers.titles import title_from
from memfs.importers.voices import without_own_calls
from memfs.index.database import DAMAGE
from memfs.integrations import controls
from memfs.records import Conversation, Message
from memfs.records.events import SCRIPT
from memfs.server.access import Access
from memfs.server.proxy import binding, context, conversations, rewriting
from memfs.server.proxy.conversations import Place
from memfs.server.proxy.history import Entry, History, reply_mark
from memfs.server.proxy.side import is_side_request
from memfs.server.proxy.turns import Turn, TurnLog, Unsaved
from memfs.store.capture import LONGEST_MESSAGE, clean, session_name
from memfs.tasks import Task, tools
from memfs.text.ids import fingerprint
from memfs.text.redact import redact
from memfs.vault import problems
from memfs.wire import sse
from memfs.wire.apis import Api, Reply
from memfs.wire.apis.base import TRACE
from memfs.wire.messages import Raw
from memfs.wire.thinking import thinking_from
from memfs.workspace import Workspace

PART = "proxy"
UNAIDED = "The request went without memory"
MOST_ROUNDS = 8  # in which the model may open steps, for one reply

log = logging.getLogger("memfs")

Tasks = Callable[[Workspace, str], Task]


@dataclass(frozen=True, slots=True)
class Wishes:
    """What a client says in its `X-Memfs-…` headers."""

    session: str | None
    project: str | None
    capture: bool | None
    recall: bool
    scripted: bool  # the client says that it runs without a person

    @classmethod
    def of(cls, headers: Mapping[str, str]) -> Self:
        def text(name: str) -> str | None:
            return headers.get(f"x-memfs-{name}", "").encode("latin-1").decode("utf-8", "replace").strip() or None

        def switch(name: str) -> bool | None:
            # Refused, since whoever misspells `off` must not be captured unawares.
            if (value := (text(name) or "").lower()) not in ("", "on", "off"):
                raise MemfsError(f"X-Memfs-{name.title()} is neither `on` nor `off`.", "Give one, or leave it out.")
            return value == "on" if value else None

        session = text("session")
        scripted = headers.get("originator") == "codex_exec" or f", {SCRIPTED}" in headers.get("user-agent", "")
        recall = switch("recall") is not False
        return cls(session and session_name(session), text("project"), switch("capture"), recall, scripted)


class Exchange:
    """`prepare`, `answer` and `save` block. `close` does not."""

    def __init__(self, access: Access, turn_log: TurnLog, api: Api, wishes: Wishes, tasks: Tasks | None) -> None:
        self._access, self._turn_log, self._api, self._wishes, self._tasks = access, turn_log, api, wishes, tasks
        self.turn: Turn | None = None
        self.offers_tool = False
        self._side = self._counting = self._compacted = self._failed = self._closed = False
        self._answers: list[list[str]] = []
        self._sealed: list[Raw] = []

    def prepare(self, given: bytes, counting: bool = False) -> bytes:
        """The body to send upstream. One whose tokens are only counted is changed alike, and is no turn."""
        self._side = self._counting = counting
        with self.guarded(UNAIDED):
            body = sse.parsed(given)
            messages = self._api.history(body) if body else None
            if not (body and isinstance(messages, list) and all(isinstance(each, dict) for each in messages)):
                return given  # the upstream tells the client what is wrong with it
            self._history = History(messages)
            if not self._history.asks:
                return given
            self._body = self._rewritten(body)
            return given if self._body is body else sse.encoded(self._body)
        self.offers_tool = False
        # A seal that fits nothing, so that the next request keeps none of this reply's thinking.
        self.turn = self.turn and replace(self.turn, seal=UNAIDED)
        return binding.unaided(given)

    def answer(self, reply: Reply) -> bytes | None:
        """Answer this round's calls to the proxy's tool. Return the next request, if the model waits for no more."""
        calls = reply.own_calls
        self._answers.append([self._opened(call) for call in calls])
        if not reply.continues:
            return None
        results = self._api.results(calls, self._answers[-1])
        self._body = self._api.follow_up(self._body, reply, results)
        if self.turn and self.turn.seal:
            self._seal([*self._sealed, *self._api.said(reply.parts), *results])
        reply.next_round()
        reply.last_round = len(reply.rounds) > MOST_ROUNDS
        return sse.encoded(self._body | {"tool_choice": self._api.no_tools} if reply.last_round else self._body)

    def close(self, reply: Reply | None) -> bool:
        """End the turn, with no reply if the upstream refused it. Return whether there is something to save."""
        turn, closed, self._closed = self.turn, self._closed, True
        if not turn or closed:
            return False
        # What is private is marked even so, or it would be captured when it comes again as history.
        served = reply if not self._side else None
        try:
            if served or not self._captures:
                self._turn_log.add(self._finished(turn, served or self._api.reply(False)))
        finally:
            untold = self._turn_log.end(turn)
        return bool(served) or not self._captures or untold

    def save(self) -> None:
        with self.guarded("A turn is not stored yet"):
            self._turn_log.save(self._workspace)
            self._access.changed()
        if not self._failed:
            problems.clear(self._access.root, PART)

    def report(self, outcome: str, cause: object) -> None:
        self._failed = True
        text = f"{outcome}: {cause if isinstance(cause, MemfsError | str) else f'{type(cause).__name__}: {cause}'}"
        log.warning("%s", redact(text))
        problems.record(self._access.root, PART, text)

    @contextmanager
    def guarded(self, outcome: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # noqa: BLE001  (no fault of memory may cost the client its answer)
            self.report(outcome, error)

    def _rewritten(self, body: Raw) -> Raw:
        self._workspace, history = self._access.own().workspace, self._history
        self._side |= self._wishes.capture is not True and is_side_request(body, history)
        self._held = bool(body.get("previous_response_id") or body.get("conversation"))
        try:
            place, turn = self._placed(body)
        except DAMAGE:
            self._workspace.store.recover()
            place, turn = self._placed(body)
        self._place = place
        self.turn = turn = self._informed(turn)
        # Where the upstream holds the history, it holds the persona too.
        persona = turn.persona or ("" if self._held or not place.lineage else place.lineage[0].persona)
        added = rewriting.additions(history, persona, {**place.in_view, history.asks[-1]: turn})
        lines = self._offloaded(body) or list(enumerate(history.messages))
        messages = rewriting.rewritten(self._api, lines, added)
        changes: Raw = {}
        if self._held and place.parent:
            messages = [*rewriting.owed_results(self._api, place.parent), *messages]
            if place.parent.upstream_response and body.get("previous_response_id"):
                changes["previous_response_id"] = place.parent.upstream_response
        if self._api.binds_thinking:
            start = binding.first_bound(history, place, messages, self.offers_tool)
            if start or self.offers_tool or messages != history.messages:
                self.turn = replace(turn, thinking_from=start)
                self._seal(messages)
                messages = thinking_from(messages, start)
        if messages != history.messages:
            changes[self._api.field] = messages
        body = body | changes if changes else body
        return self._api.with_tool(body, tools.definitions(self._api.name)[0]) if self.offers_tool else body

    def _seal(self, messages: list[Raw]) -> None:
        assert self.turn
        self._sealed = messages
        self.turn = replace(self.turn, seal=binding.seal(messages, self.offers_tool), sent=len(messages))

    def _placed(self, body: Raw) -> tuple[Place, Turn]:
        history, now, named = self._history, self._workspace.store.now(), self._wishes.session
        with self._turn_log.placing():
            turns = self._turn_log.reader(lambda: self._access.own().workspace)
            if conversation := body.get("conversation"):
                id = conversation.get("id") if isinstance(conversation, dict) else conversation
                place = conversations.place_held(turns, history, named or f"proxy-{fingerprint(id)}", None)
            elif self._held:
                place = conversations.place_held(turns, history, named, str(body["previous_response_id"]))
            else:
                place = conversations.place(turns, history, now, named)
            parent = place.parent
            self._captures = self._may_capture(place.session)
            self._repeatable = not conversation and bool(parent or place.repeat or self._held)
            self.turn = Turn(
                session=place.session, time=now, parent=parent.id if parent else "",
                number=parent.number + 1 if parent else 0, ask=history.ask.mark, path=history.ask.path,
                private=not self._captures or bool(parent and parent.private),
            )  # fmt: skip
            if not self._side:
                self._turn_log.begin(self.turn)
        return place, self.turn

    def _may_capture(self, session: str) -> bool:
        if self._wishes.capture is False:
            return False
        with self.guarded("The turn was not captured"):
            if self._access.site.hub:  # this machine's controls are its operator's, not the caller's
                self._access.growing()
                return True
            return not (controls.switched_off() or controls.load().refusal(session, ()))
        return False

    def _informed(self, turn: Turn) -> Turn:
        place = self._place
        if earlier := place.repeat:
            return replace(turn, persona=earlier.persona, recall=earlier.recall, shown=earlier.shown)
        if self._side or not self._wishes.recall:
            return turn
        with self.guarded("Nothing was recalled"):
            project = self._wishes.project
            if not place.lineage:
                turn = replace(turn, persona=clean(context.opening(self._access, turn.session, project)))
            seen = place.lineage if self._held else list(place.in_view.values())
            # A client that has dropped the start of its history is reminded of it like of any other conversation.
            whole = bool(place.lineage) and any(each.id == place.lineage[0].id for each in seen)
            text, ids = context.recalled(
                self._access, self._history, (place.lineage[0] if place.lineage else turn).persona,
                [id for each in seen for id in each.shown], turn.session,
                prefer_project=project, exclude_sessions=[place.session] * whole,
            )  # fmt: skip
            return replace(turn, recall=clean(text), shown=ids)
        return turn

    def _offloaded(self, body: Raw) -> list[rewriting.Line] | None:
        """Compacting stores the whole history, so it is not for one that holds anything private."""
        history, turn = self._history, self.turn
        if not (self._tasks and turn and not turn.private and _can_open_steps(self._api, body)):
            return None
        if history.entries[-1].by_model and not self._counting:  # a reply that the client has begun
            return None
        self.offers_tool = True  # from the first request on, since a prompt cache begins with the tools
        stored = history.entries[: self._place.new_from] if self._side else history.entries
        if any(piece.kind == "tool_result" for entry in stored for piece in entry.pieces):
            with self.guarded("The history went uncompacted"):
                end = stored[-1].index + 1 if self._side else len(history.messages)
                task = self._tasks(self._workspace, turn.session)
                lines = rewriting.compacted(
                    history.messages, end, task.compact, SCRIPT if self._wishes.scripted else None
                )
                self._compacted = True
                return lines
        return None

    def _opened(self, call: Raw) -> str:
        with self.guarded("A step could not be opened"):
            if self._tasks and self.turn and (named := self._api.call(call)):
                return self._tasks(self._workspace, self.turn.session).answer(*named) or ""
        return "Error: the stored output cannot be read just now."

    def _finished(self, turn: Turn, reply: Reply) -> Unsaved:
        history, whole = self._history, reply.complete and not reply.continues
        said = History(self._api.said(reply.visible())).entries if whole else []
        answers = self._answers if reply.own_calls else [*self._answers, []]
        answered = whole and reply.hiding and len(answers) == len(reply.rounds)
        turn = replace(
            turn, reply=reply_mark(said), rounds=rewriting.rounds_of(reply, answers) if answered else (),
            response=reply.id if reply.upstream_id else "",
            upstream_response=reply.upstream_id if reply.upstream_id != reply.id else "",
        )  # fmt: skip
        asked = _evidence(history.entries[self._place.new_from : history.asks[-1] + 1]) if self._captures else ()
        if self._wishes.scripted:
            asked = tuple(replace(m, name=SCRIPT) if m.role == "user" else m for m in asked)
        conversation = Conversation(
            session=turn.session, messages=() if self._compacted else asked, title=title_from(asked),
            project=self._wishes.project,
        )  # fmt: skip
        return Unsaved(turn, conversation, _evidence(said) if self._captures else (), self._repeatable)


def _can_open_steps(api: Api, body: Raw) -> bool:
    """Nothing is hidden from a model that the proxy could not give it back to."""
    given = api.tools(body)
    if not given or body.get("n") not in (None, 1) or body.get("background"):
        return False
    return TRACE not in {(tool.get("function") or tool).get("name") for tool in given if isinstance(tool, dict)}


def _evidence(entries: list[Entry]) -> tuple[Message, ...]:
    """Without what memfs itself has said through its other doors."""
    pieces = tuple(piece for entry in entries for piece in entry.pieces)
    kept = (m for m in without_own_calls(pieces) if m.kind != "injected")
    return tuple(m if m.kind == "tool_result" else replace(m, text=m.text[:LONGEST_MESSAGE]) for m in kept)
