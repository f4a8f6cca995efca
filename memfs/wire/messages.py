"""One message of any of the three APIs, told by its own shape, as its words, calls and results."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from memfs.errors import MemfsError
from memfs.records.events import Role
from memfs.text.unicode import encodable
from memfs.wire.content import (
    MEDIA_BLOCKS,
    SHAPE,
    THINKING_BLOCKS,
    UNSAID,
    blocks_of,
    is_block,
    json_text,
    kind_of,
    words_of,
)

Raw = dict[str, Any]
ROLES: dict[str, Role] = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "model", "bot", "gpt", "agent"), "assistant"),
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("tool", "function"), "tool"),
}


@dataclass(frozen=True, slots=True)
class Call:
    id: str | None
    tool: str | None
    arguments: str
    hosted: bool = False  # the provider runs it, and answers it in the same message


@dataclass(frozen=True, slots=True)
class Result:
    call_id: str | None
    tool: str | None
    content: Any
    text: str
    media: int
    failed: bool
    hosted: bool = False


@dataclass(frozen=True)
class Item:
    raw: Raw
    role: Role | None  # None for an item of Responses that is no message
    blocks: list[Any]  # its content, without calls and results
    acts: tuple[Call | Result, ...]
    unknown: bool = False  # of a type that is newer than memfs

    @cached_property
    def text(self) -> str:
        return words_of(self.blocks)

    @cached_property
    def calls(self) -> tuple[Call, ...]:
        """Those that the client must answer."""
        return tuple(act for act in self.acts if isinstance(act, Call) and not act.hosted)

    @cached_property
    def results(self) -> tuple[Result, ...]:
        return tuple(act for act in self.acts if isinstance(act, Result) and not act.hosted)

    @cached_property
    def side(self) -> Role:
        """A hosted tool's call belongs to the reasoning before it, and anything unknown to the system."""
        if self.results:
            return "tool"
        return self.role or ("assistant" if kind_of(self.raw).endswith(("_call", "reasoning")) else "system")

    @cached_property
    def thinking(self) -> str | None:
        """Set where the provider has signed the message, so that it must not change."""
        blocks = blocks_of(self.blocks, *THINKING_BLOCKS)
        signed = blocks or (not self.role and kind_of(self.raw) == "reasoning")
        return "\n".join(str(block.get("thinking") or "") for block in blocks) if signed else None

    @cached_property
    def media(self) -> int:
        """How many images and documents it holds."""
        return len(blocks_of(self.blocks, *MEDIA_BLOCKS)) + sum(result.media for result in self.results)

    @property
    def texts(self) -> tuple[str, ...]:
        return (self.text, self.thinking or "", *(c.arguments for c in self.calls), *(r.text for r in self.results))

    @property
    def mark(self) -> bytes:
        """The same for the same words, wherever a client has moved its cache breakpoints."""
        joined = "\x1f".join((self.side, self.text, *self.called, *self.answered, *self.texts[2:]))
        return hashlib.sha256(joined.encode("utf-8", "replace")).digest()

    @property
    def called(self) -> list[str]:
        """What ties each call to its result: its id, or in OpenAI's oldest shape the function's name."""
        return [call.id or call.tool or "" for call in self.calls]

    @property
    def answered(self) -> list[str]:
        return [result.call_id or result.tool or "" for result in self.results]


def history(messages: Sequence[Any]) -> list[Item]:
    """Messages that are about to be sent, so that each result must name its call."""
    if isinstance(messages, (str, bytes)) or not isinstance(messages, Sequence):
        raise MemfsError(f"The history is a {type(messages).__name__}, not a list of messages.", SHAPE)
    items = []
    for number, message in enumerate(messages, 1):
        try:
            items.append(parse(_plain(message)))
            if not all(items[-1].answered):
                raise MemfsError("Its result names no call.", SHAPE)
        except MemfsError as error:
            raise type(error)(f"Cannot read message {number}. {error.message}", error.hint) from error
    return items


def parse(message: Mapping[str, Any]) -> Item:
    raw = message if isinstance(message, dict) else dict(message)
    if raw.get("role") is None:
        return _response_item(raw)
    role = ROLES.get(str(raw["role"]).strip().lower())
    if role is None:
        hint = 'Use user, assistant, system or tool, and put a speaker\'s name in "name".'
        raise MemfsError(f"Unknown role {raw['role']!r:.60}.", hint)
    content = raw.get("content")
    if role == "tool":
        return Item(raw, role, [], (_result(raw, content, label(raw, "tool_call_id", "call_id")),))
    blocks = _blocks(raw.get("refusal") if content is None else content)
    acts = (*(_act(block) for block in blocks if _is_act(block)), *_calls(raw))
    return Item(raw, role, [block for block in blocks if not _is_act(block)], acts)


def label(item: Mapping[str, Any], *keys: str) -> str | None:
    value = _first(item, *keys)
    if isinstance(value, (Mapping, list, tuple)):
        raise MemfsError(f'"{keys[0]}" is not text.', SHAPE)
    return encodable(str(value)).strip() or None


def mapping(value: Any, expected: str) -> Mapping[str, Any]:
    if callable(dump := getattr(value, "model_dump", None)):  # a reply as an SDK returns it
        value = dump(exclude_unset=True)
    if not isinstance(value, Mapping):
        raise MemfsError(f"Expected {expected}, not {type(value).__name__}.", SHAPE)
    return value


def _plain(message: Any) -> Raw:
    """Agent loops append the SDK's own objects to their history. What is sent on must be as the API spells it."""

    def dumped(value: Any) -> Any:
        return value.model_dump(exclude_none=True, by_alias=True) if hasattr(value, "model_dump") else value

    raw = mapping(dumped(message), "a message")
    lists = {key: raw[key] for key in ("content", "tool_calls") if isinstance(raw.get(key), (list, tuple))}
    return dict(raw) | {key: [dumped(part) for part in parts] for key, parts in lists.items()}


def _blocks(content: Any) -> list[Any]:
    if content is None or isinstance(content, str):
        return [content or ""]
    parts = content if isinstance(content, (list, tuple)) else [content]
    blocks = [part if isinstance(part, str) else mapping(part, "text or a content block") for part in parts]
    if not all(isinstance(block, str) or is_block(block) for block in blocks):
        raise MemfsError('A content block has neither "type" nor "text".', SHAPE)
    return blocks


def _is_act(block: Any) -> bool:
    return kind_of(block).endswith(("tool_use", "tool_result"))


def _act(block: Mapping[str, Any]) -> Call | Result:
    hosted = block["type"] not in ("tool_use", "tool_result")
    if block["type"].endswith("tool_use"):
        return Call(label(block, "id"), label(block, "name"), json_text(block.get("input", {})), hosted)
    return _result(block, block.get("content"), label(block, "tool_use_id"), hosted)


def _calls(raw: Raw) -> Iterator[Call]:
    calls = raw.get("tool_calls") or ([raw["function_call"]] if raw.get("function_call") else [])
    if not isinstance(calls, (list, tuple)):
        raise MemfsError('"tool_calls" is not a list.', SHAPE)
    for entry in calls:
        call = mapping(entry, "a tool call")
        body = mapping(call.get("function") or call.get("custom") or call, "a function")
        yield Call(label(call, "id"), label(body, "name"), json_text(_first(body, "arguments", "input", "args")))


def _response_item(raw: Raw) -> Item:
    kind = raw.get("type")
    if not isinstance(kind, str):
        raise MemfsError('It has no "role".', SHAPE)
    id, hosted, acts = label(raw, "call_id", "id"), "call_id" not in raw, list[Call | Result]()
    if kind.endswith("_call"):
        arguments = _first(raw, "arguments", "input", "action", "operation", "code", "queries", "revised_prompt")
        acts.append(Call(id, label(raw, "name") or kind.removesuffix("_call"), json_text(arguments), hosted))
        if raw.get("output") is not None:
            acts.append(_result(raw, raw["output"], id, hosted=True))
    elif kind.endswith("_output"):
        acts.append(_result(raw, _first(raw, "output", "tools"), id, hosted))
    return Item(raw, None, [], tuple(acts), unknown=not (acts or kind in UNSAID or kind.startswith("mcp_")))


def _result(holder: Mapping[str, Any], content: Any, call_id: str | None, hosted: bool = False) -> Result:
    failed = holder.get("is_error") in (True, "true") or holder.get("status") in ("error", "failed")
    screenshot = holder.get("role") is None and "tool_use_id" not in holder and isinstance(content, Mapping)
    text, media = ("", 1) if screenshot else (words_of(content), len(blocks_of(content, *MEDIA_BLOCKS)))
    return Result(call_id, label(holder, "name"), content, text, media, failed, hosted)


def _first(item: Mapping[str, Any], *keys: str) -> Any:
    return next((item[key] for key in keys if item.get(key) is not None), "")
