"""Each client's hook protocol: what its input means, and how an answer is spelt."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from memfs.errors import MemfsError
from memfs.text.paths import native

Moment = Literal["start", "prompt", "editing", "result", "failure", "subagent", "reply", "compacting", "stop", "end"]

SHARED: dict[str, Moment] = {
    "SessionStart": "start", "UserPromptSubmit": "prompt", "PostToolUse": "result", "Stop": "stop", "SessionEnd": "end",
    "SubagentStart": "subagent", "PreToolUse": "editing",
}  # fmt: skip
CURSOR: dict[str, Moment] = {
    "sessionStart": "start", "beforeSubmitPrompt": "prompt", "postToolUse": "result", "postToolUseFailure": "result",
    "afterAgentResponse": "reply", "preCompact": "compacting", "stop": "stop",
}  # fmt: skip
EVENTS: dict[str, dict[str, Moment]] = {
    "claude-code": SHARED | {"PostToolUseFailure": "failure"},
    "codex": SHARED,
    "cursor": CURSOR,
}
OUTPUTS = ("tool_response", "tool_output", "error_message", "error")


class Signal(NamedTuple):
    """One call of a hook."""

    client: str
    event: str  # as the client names it
    moment: Moment
    session: str
    folders: tuple[str, ...]
    transcript: str | None  # None where the hooks themselves must carry the conversation
    source: str  # why a conversation starts: startup, resume, clear or compact
    turn: str
    text: str  # the prompt or the reply
    tool: str
    call_id: str
    arguments: Any
    output: Any
    agent: str = ""  # of a subagent


class Answer(NamedTuple):
    context: str = ""
    output: Any = None  # stands in for the tool's own, in the same shape
    notice: str = ""  # for the person


def read_signal(client: str, payload: object) -> Signal | None:
    """None for a call that is no business of memfs."""
    if client not in EVENTS:
        raise MemfsError(f"`{client:.40}` has no hooks.", "Run `memfs connect` again.")
    if not isinstance(payload, Mapping) or not (event := _text(payload, "hook_event_name")):
        raise MemfsError("The hook's input names no event.", "Only the client should run this command.")
    # Cursor also runs Claude Code's hooks, and a subagent's work is read from its transcript.
    inside = payload.get("agent_id") and event not in ("SubagentStart", "PreToolUse")
    foreign = client != "cursor" and ("cursor_version" in payload or inside)
    if foreign or event not in EVENTS[client]:
        return None
    if not (session := _text(payload, "conversation_id", "session_id")):
        raise MemfsError("The hook's input names no conversation.", "Check the client's version.")
    roots = payload.get("workspace_roots")
    folders = [*(roots if isinstance(roots, list) else ()), payload.get("cwd")]
    return Signal(
        client=client,
        event=event,
        moment=EVENTS[client][event],
        session=session,
        folders=tuple(native(folder) for folder in folders if folder and isinstance(folder, str)),
        transcript=None if client == "cursor" or payload.get("agent_id") else _text(payload, "transcript_path") or None,
        source=_text(payload, "source"),
        turn=_text(payload, "generation_id", "turn_id"),
        text=_text(payload, "prompt", "text"),
        tool=_text(payload, "tool_name"),
        call_id=_text(payload, "tool_use_id"),
        arguments=payload.get("tool_input"),
        output=next((payload[key] for key in OUTPUTS if key in payload), ""),
        agent=_text(payload, "agent_id"),
    )


def spell(signal: Signal, answer: Answer) -> dict[str, Any]:
    """The JSON for standard output."""
    if signal.client == "cursor":
        fields = {"additional_context": answer.context, "updated_mcp_tool_output": answer.output}
        return {name: value for name, value in (fields | {"continue": signal.moment == "prompt"}).items() if value}
    if signal.client == "codex" and answer.output:
        # After a tool, this does not end the turn: Codex gives the model `reason` in place of the result.
        return {"continue": False, "stopReason": "memfs stored this output", "reason": answer.output}
    fields = {"additionalContext": answer.context, "updatedToolOutput": answer.output}
    given = {name: value for name, value in fields.items() if value}
    spelt = {"hookSpecificOutput": given and {"hookEventName": signal.event, **given}, "systemMessage": answer.notice}
    return {name: value for name, value in spelt.items() if value}


def _text(payload: Mapping[str, Any], *keys: str) -> str:
    return next((value for key in keys if (value := payload.get(key)) and isinstance(value, str)), "")
