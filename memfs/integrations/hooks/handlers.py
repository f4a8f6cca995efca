"""What memfs does at each moment of a conversation."""

import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from memfs.errors import NotFoundError
from memfs.integrations import controls
from memfs.integrations.context import log
from memfs.integrations.context.blocks import Block, joined, notice
from memfs.integrations.hooks import outputs, sessions, worker
from memfs.integrations.hooks.protocol import Answer, Moment, Signal
from memfs.integrations.hooks.sessions import Session
from memfs.projects import attachments
from memfs.records import Message
from memfs.text.tags import tagged
from memfs.text.times import now
from memfs.text.tokens import clip

if TYPE_CHECKING:
    from memfs.integrations.context.instructions import Instructions
    from memfs.tasks import Task
    from memfs.workspace import Workspace

MOST_FOLDERS = 200
MOST_SHOWN = 2000
LONGEST_PROMPT = 20_000  # characters that are held for a quote
GUIDE = (
    "memfs holds the user's memory of earlier conversations; search it with its `recall` tool. When the user decides "
    "something, corrects you or states a lasting preference, call its `remember` tool with one sentence that stands "
    "alone and a `quote` of their exact words. Its `trace` tool opens any id (`memfs_trace` means the same). "
    "This conversation's `task` for its `canvas` tool is {task}."
)


def handle(root: Path, signal: Signal) -> Answer:
    session = _noted(root, signal)
    ends_unread = signal.moment == "end" or (signal.moment == "stop" and not signal.transcript)
    if signal.moment == "prompt" or ends_unread:
        attachments.note_turn(root, session.id, under_way=not ends_unread and _may_store(session))
    if signal.moment == "end" or (signal.moment == "stop" and signal.client == "cursor"):
        worker.wake(root)
    if signal.moment == "start" and attachments.attached(root):  # a pull may have come since the last turn
        worker.wake(root)
    if signal.moment not in HANDLERS or (signal.moment == "stop" and not signal.transcript):
        return Answer()
    from memfs.workspace import Workspace

    # Loading the embedder would take several times as long as all the rest, so a hook goes by words.
    with closing(Workspace(root, embedder=lambda _: None)) as workspace:
        return workspace.recovering(lambda: HANDLERS[signal.moment](workspace, session, signal))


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
    from memfs.integrations.context.briefing import briefing

    if signal.source == "resume" and session.shown:  # the first briefing is still in the conversation
        return Answer()
    kinds = controls.wanted() - {"recent"} if session.canvas_due else controls.wanted()  # the canvas needs the room
    guide = Block("guide", tagged("guide", GUIDE.format(task=clip(session.id, 200))), covers=[session.id])
    blocks = briefing(workspace, session.project, session.id, _instructions(session), kinds)
    return _telling(workspace, session, guide, *blocks, _canvas(workspace, session))


def _subagent(workspace: "Workspace", session: Session, signal: Signal) -> Answer:
    from memfs.integrations.context import rules

    # Not every kind of subagent is given `CLAUDE.md`, so nothing is taken as known.
    return _telling(workspace, session, rules.block(workspace, session.project, _instructions(None)))


def _prompt(workspace: "Workspace", session: Session, signal: Signal) -> Answer:
    from memfs.integrations.hooks import capture
    from memfs.store.capture import clean

    if _may_store(session) and signal.text.strip():
        said = Message(role="user", text=signal.text)
        with sessions.editing(workspace.path, session.id) as latest:
            held = signal.client != "cursor" and len(signal.text) <= LONGEST_PROMPT
            latest.prompt, latest.asked = clean(signal.text) if held else "", capture.mark(said)
            latest.scripted = held and capture.is_scripted(session)
        if signal.client == "cursor":
            capture.store_said(workspace, session, signal.turn, [said])
    return _telling(workspace, session, _recalled(workspace, session, signal.text), _canvas(workspace, session))


def _recalled(workspace: "Workspace", session: Session, prompt: str) -> Block | None:
    from memfs.integrations.context import prompting

    if "recall" not in controls.wanted() or not (query := prompting.query_of(prompt)):
        return None
    things = workspace.recaller.volunteer(
        query, prefer_project=session.project, exclude=session.shown,
        exclude_sessions=() if session.compacted else (session.id,),
    )  # fmt: skip
    known = _instructions(session if things else None)
    said = {id for thing in things if known.say(thing.hits[0].text) for id in thing.ids}
    return prompting.block(thing for thing in things if said.isdisjoint(thing.ids))


def _editing(workspace: "Workspace", session: Session, signal: Signal) -> Answer:
    return _telling(workspace, session, _trap(workspace, session, signal))


def _trap(workspace: "Workspace", session: Session, signal: Signal) -> Block | None:
    from memfs.integrations.hooks import traps

    return traps.block(workspace, signal, session.shown) if "trap" in controls.wanted() else None


def _result(workspace: "Workspace", session: Session, signal: Signal) -> Answer:
    from memfs.integrations.hooks import capture

    if not _may_store(session):
        return Answer()
    if not (outputs.is_large(signal) and "output" in controls.wanted()):
        if signal.client == "cursor":
            step = capture.step_of(session, signal, outputs.text_of(signal))
            capture.store_said(workspace, session, step[0].call_id or "", step)
        trap = _trap(workspace, session, signal) if signal.client == "cursor" else None  # it has no earlier chance
        return _telling(workspace, session, trap, _canvas(workspace, session))
    if not (digest := _offloaded(workspace, session, signal)):
        return Answer()
    log.record(workspace.path, session.client, session.id, [digest])
    answer = _telling(workspace, session, _canvas(workspace, session))
    return answer._replace(output=outputs.with_digest(signal, digest.text))


def _failure(workspace: "Workspace", session: Session, signal: Signal) -> Answer:
    """No hook may replace a failed command's output. What the model misses of it goes beside it."""
    if not _may_store(session) or "output" not in controls.wanted():
        return Answer()
    if outputs.CUT.search(outputs.text_of(signal)):  # the hook misses it too
        return _telling(workspace, session, Block("output", tagged("note", outputs.RUN_AGAIN)))
    return _telling(workspace, session, _offloaded(workspace, session, signal))


def _offloaded(workspace: "Workspace", session: Session, signal: Signal) -> Block | None:
    """Store a result whole, and return its digest. What memfs itself answered is no evidence, and stays as it is."""
    from memfs.importers.voices import is_own_call
    from memfs.integrations.hooks import capture
    from memfs.tasks.digest import digested

    if (text := outputs.whole_text(signal)) is None:
        return None
    call, result = capture.step_of(session, signal, text)
    if is_own_call(call):
        return None
    capture.catch_up(workspace, session)  # so that the step stands after the words that led to it
    called = any(event.call_id == call.call_id for event in workspace.store.index.events.of_session(session.id))
    capture.store_early(workspace, session, [result] if called else [call, result])
    digest = _task(workspace, session).offload(text, result.tool or "", call_id=result.call_id, failed=result.failed)
    return Block("output", digest, shown=(digested(digest) or ())[:1])


def _reply(workspace: "Workspace", session: Session, signal: Signal) -> Answer:
    from memfs.integrations.hooks import capture

    if _may_store(session) and signal.text.strip():
        capture.store_said(workspace, session, signal.turn, [Message(role="assistant", text=signal.text)])
    return Answer()


def _stop(workspace: "Workspace", session: Session, signal: Signal) -> Answer:
    from memfs.integrations.hooks import capture

    capture.catch_up(workspace, session)
    attachments.note_turn(workspace.path, session.id, under_way=False)
    worker.wake(workspace.path)
    if not Path(signal.transcript or "").expanduser().is_file():
        raise NotFoundError(f"The transcript {signal.transcript} is missing.", "Nothing is captured without it.")
    return Answer()


def _canvas(workspace: "Workspace", session: Session) -> Block | None:
    """Once after each compaction."""
    if not session.canvas_due:
        return None
    from memfs.integrations.hooks import capture

    capture.catch_up(workspace, session)
    canvas = _task(workspace, session).canvas()
    with sessions.editing(workspace.path, session.id) as latest:
        latest.canvas_due = False
    says_something = canvas.steps or canvas.findings or canvas.path
    return Block("canvas", canvas.prompt, "this conversation's canvas") if says_something else None


def _task(workspace: "Workspace", session: Session) -> "Task":
    from memfs.memory import Memory

    return Memory(workspace).task(session.id)


def _telling(workspace: "Workspace", session: Session, *offered: Block | None) -> Answer:
    """The answer with those blocks that the person has not switched off."""
    kinds = controls.wanted()
    blocks = [block for block in offered if block and block.kind in kinds]
    log.record(workspace.path, session.client, session.id, blocks)
    # A subagent's rules are not in the conversation's view, and a recent conversation is only pointed to.
    whole = (block for block in blocks if block.kind not in ("rules", "recent"))
    if ids := [id for block in whole for id in (*(block.shown if block.kind != "trap" else ()), *block.covers)]:
        with sessions.editing(workspace.path, session.id) as latest:
            latest.shown = [*latest.shown, *ids][-MOST_SHOWN:]
    return Answer(joined(block.text for block in blocks), notice=notice(blocks) if "notice" in kinds else "")


def _instructions(session: Session | None) -> "Instructions":
    from memfs.integrations.context.instructions import Instructions

    return Instructions.of(session.client, session.folders) if session else Instructions(())


def _may_store(session: Session) -> bool:
    return not session.off and not controls.load().refusal(session.id, session.folders)


HANDLERS: dict[Moment, Callable[["Workspace", Session, Signal], Answer]] = {
    "start": _start, "prompt": _prompt, "result": _result, "reply": _reply, "stop": _stop,
    "failure": _failure, "subagent": _subagent, "editing": _editing,
}  # fmt: skip
