"""What memfs does at each moment of a conversation."""

import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from memfs.errors import NotFoundError
from memfs.integrations import controls
from memfs.integrations.hooks import outputs, sessions, worker
from memfs.integrations.hooks.protocol import Answer, Moment, Signal
from memfs.integrations.hooks.sessions import Session
from memfs.records import Message
from memfs.text.times import now

if TYPE_CHECKING:
    from memfs.tasks import Task
    from memfs.workspace import Workspace

MOST_FOLDERS = 200
MOST_SHOWN = 2000
LONGEST_PROMPT = 20_000  # characters that are held for a quote


def handle(root: Path, signal: Signal) -> Answer:
    session = _noted(root, signal)
    if signal.moment == "end" or (signal.moment == "stop" and signal.client == "cursor"):
        worker.wake(root)
    if signal.moment not in HANDLERS or (signal.moment == "stop" and not signal.transcript):
        return Answer()
    from memfs.workspace import Workspace

    # Loading the embedder would take several times as long as all the rest, so a hook recalls by words.
    with closing(Workspace(root, embedder=lambda _: None)) as workspace:
        return HANDLERS[signal.moment](workspace, session, signal)


def _noted(root: Path, signal: Signal) -> Session:
    with sessions.editing(root, signal.session) as session:
        session.client, session.seen, session.ended = signal.client, time.time(), signal.moment == "end"
        session.started = session.started or now()
        session.off = session.off or controls.switched_off()
        session.transcript = signal.transcript or session.transcript
        session.folders = list(dict.fromkeys([*session.folders, *signal.folders]))[:MOST_FOLDERS]
        if signal.moment == "compacting" or signal.source == "compact":
            session.compacted, session.canvas_due, session.shown = True, True, []
        if signal.moment in ("stop", "end"):
            session.prompt = ""
    return session


def _start(workspace: "Workspace", session: Session, signal: Signal) -> Answer:
    from memfs.integrations.hooks import context

    if signal.source == "resume" and session.shown:  # the first greeting is still in the conversation
        return Answer()
    text, ids = context.greeting(workspace, session)
    _show(workspace, session, [session.id, *ids])  # its own id stands for the guide
    return Answer(context.joined(text, _canvas(workspace, session)))


def _prompt(workspace: "Workspace", session: Session, signal: Signal) -> Answer:
    from memfs.integrations.hooks import capture, context
    from memfs.store.capture import clean

    if _may_store(session) and signal.text.strip():
        if signal.client == "cursor":
            capture.store_said(workspace, session, signal.turn, [Message(role="user", text=signal.text)])
        else:
            with sessions.editing(workspace.path, session.id) as latest:
                latest.prompt = clean(signal.text) if len(signal.text) <= LONGEST_PROMPT else ""
    text, ids = context.recalled(workspace, session, signal.text)
    _show(workspace, session, ids)
    return Answer(context.joined(text, _canvas(workspace, session)))


def _result(workspace: "Workspace", session: Session, signal: Signal) -> Answer:
    from memfs.integrations.hooks import capture
    from memfs.wire.content import json_text

    if not _may_store(session):
        return Answer()
    tool, call_id = signal.tool or "tool", signal.call_id or f"{session.seen:.6f}"
    call = Message(role="assistant", kind="tool_call", text=json_text(signal.arguments), tool=tool, call_id=call_id)
    text, failed = outputs.text_of(signal), outputs.has_failed(signal)
    result = Message(role="tool", kind="tool_result", text=text, tool=tool, call_id=call_id, failed=failed)
    if not outputs.is_large(signal):
        capture.store_said(workspace, session, call_id, [call, result])
        return Answer(_canvas(workspace, session))
    capture.catch_up(workspace, session)  # so that the step stands after the words that led to it
    called = any(event.call_id == call_id for event in workspace.store.index.events.of_session(session.id))
    capture.store_early(workspace, session, [result] if called else [call, result])
    digest = _task(workspace, session).offload(text, tool, call_id=call_id, failed=failed)
    return Answer(_canvas(workspace, session), outputs.with_digest(signal, digest))


def _reply(workspace: "Workspace", session: Session, signal: Signal) -> Answer:
    from memfs.integrations.hooks import capture

    if _may_store(session) and signal.text.strip():
        capture.store_said(workspace, session, signal.turn, [Message(role="assistant", text=signal.text)])
    return Answer()


def _stop(workspace: "Workspace", session: Session, signal: Signal) -> Answer:
    from memfs.integrations.hooks import capture

    capture.catch_up(workspace, session)
    worker.wake(workspace.path)
    if not Path(signal.transcript or "").expanduser().is_file():
        raise NotFoundError(f"The transcript {signal.transcript} is missing.", "Nothing is captured without it.")
    return Answer()


def _canvas(workspace: "Workspace", session: Session) -> str:
    """Once after each compaction."""
    if not session.canvas_due:
        return ""
    from memfs.integrations.hooks import capture

    capture.catch_up(workspace, session)
    canvas = _task(workspace, session).canvas()
    with sessions.editing(workspace.path, session.id) as latest:
        latest.canvas_due = False
    return canvas.prompt if canvas.steps or canvas.findings or canvas.path else ""


def _task(workspace: "Workspace", session: Session) -> "Task":
    from memfs.memory import Memory

    return Memory(workspace).task(session.id)


def _show(workspace: "Workspace", session: Session, ids: list[str]) -> None:
    if ids:
        with sessions.editing(workspace.path, session.id) as latest:
            latest.shown = [*latest.shown, *ids][-MOST_SHOWN:]


def _may_store(session: Session) -> bool:
    return not session.off and not controls.load().refusal(session.id, session.folders)


HANDLERS: dict[Moment, Callable[["Workspace", Session, Signal], Answer]] = {
    "start": _start, "prompt": _prompt, "result": _result, "reply": _reply, "stop": _stop,
}  # fmt: skip
