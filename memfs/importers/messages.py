"""OpenAI chat messages, OpenAI Responses items and Anthropic messages, as `Message`s."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from memfs.errors import MemfsError, TooLargeError
from memfs.importers.dating import TIME_KEYS, dated, time_in
from memfs.importers.voices import by_voice, said_in_result
from memfs.records import Message
from memfs.records.events import GLOBAL_ID, Role
from memfs.text.ids import fingerprint
from memfs.text.times import Dated, read_time

ROLES: dict[str, Role] = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "model", "bot", "gpt", "agent"), "assistant"),
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("tool", "function"), "tool"),
}
UNSAID = frozenset({"thinking", "redacted_thinking", "reasoning", "compaction", "item_reference", "encrypted_content"})
DEEPEST = 20
SHAPE = 'Give a list like [{"role": "user", "content": "Hello"}].'

Item = Mapping[str, Any]
Tools = dict[str, str]  # the tool's name by call id: a result names only its call


def from_dicts(messages: Iterable[Any]) -> list[Message]:
    """Everything said and done in the messages, in order."""
    return [message for group in from_each(messages) for message in group]


def from_each(messages: Iterable[Any]) -> list[list[Message]]:
    """A list for each message, never empty. Its first entry stands for the message, and carries its `id`."""
    if isinstance(messages, (str, bytes, Mapping)) or not isinstance(messages, Iterable):
        raise MemfsError(f"Expected a list of messages, not {type(messages).__name__}.", SHAPE)
    tools: Tools = {}
    groups = []
    for number, item in enumerate(messages, 1):
        try:
            said = _mapping(item, "a message")
            groups.append(from_dict({**said, "time": time_in(said)}, tools))
        except MemfsError as error:
            raise type(error)(f"Message {number}: {error.message}", error.hint) from error
    return groups


def from_dict(item: Any, tools: Tools) -> list[Message]:
    """One message of a conversation whose earlier calls are in `tools`, which gains this one's."""
    item = _mapping(item, "a message")
    when = next((read_time(item[key]) for key in TIME_KEYS if item.get(key) not in (None, "")), Dated())
    pieces = pieces_of(item, tools, when) or dated([Message(role="assistant", kind="injected", text="")], when)
    return identified(pieces, _label(item, "id"))


def pieces_of(item: Item, tools: Tools, when: Dated) -> list[Message]:
    """A message split by voice and by call. It is empty for an item that holds only the model's reasoning."""
    pieces = []
    for found in _spoken(item) if item.get("role") is not None else _response_item(item):
        piece = replace(found, text=encodable(found.text))
        if piece.call_id and piece.tool:
            tools[piece.call_id] = piece.tool
        elif piece.call_id:
            piece = replace(piece, tool=tools.get(piece.call_id))
        pieces += [piece, *said_in_result(piece)] if piece.kind == "tool_result" else by_voice(piece)
    return dated(pieces, when)


def identified(pieces: list[Message], id: str | None) -> list[Message]:
    """Give each piece of one message an id of its own, as unique as the message's."""
    if not id:
        return pieces
    later = (f"{id}#{n}" if len(id) >= GLOBAL_ID else fingerprint(id, n) for n in range(1, len(pieces)))
    return [replace(piece, source_id=own) for piece, own in zip(pieces, (id, *later), strict=False)]


def text_of(content: Any, depth: int = 0) -> str:
    """The words in a string, a block or a list of blocks. Media leaves only a mark, such as `[image]`."""
    if depth > DEEPEST:
        raise TooLargeError(f"The content is nested more than {DEEPEST} deep.", SHAPE)
    if content is None or isinstance(content, str):
        return content or ""
    if isinstance(content, (list, tuple)) and all(isinstance(part, str) or _is_block(part) for part in content):
        return "\n".join(filter(None, (text_of(part, depth + 1) for part in content)))
    if not _is_block(content):
        return json_text(content)
    kind = str(content.get("type", "text"))
    if kind in UNSAID:
        return ""
    if medium := next((word for word in ("image", "audio", "video", "document", "file") if word in kind), None):
        return f"[{medium}]"
    words = next((content[key] for key in ("text", "refusal") if isinstance(content.get(key), str)), None)
    return json_text(content) if words is None and not kind.endswith("text") else words or ""


def json_text(value: Any) -> str:
    """A call's arguments, or a result that is data. Text stays as it is."""
    try:
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    except (RecursionError, ValueError, TypeError) as error:
        raise MemfsError(f"Cannot write a tool's data as JSON: {error}.", "Pass it as text.") from error


def encodable(text: str) -> str:
    """JSON can hold half a surrogate pair, as when a client cuts an emoji. UTF-8 cannot."""
    try:
        if not text.isascii():
            text.encode()
    except UnicodeEncodeError:
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text


def _spoken(item: Item) -> Iterator[Message]:
    role = ROLES.get(str(item["role"]).strip().lower())
    if role is None:
        hint = 'Use user, assistant, system or tool, and put a speaker\'s name in "name".'
        raise MemfsError(f"Unknown role {item['role']!r:.60}.", hint)
    if not any(key in item for key in ("content", "tool_calls", "function_call", "refusal", "audio")):
        raise MemfsError('It has no "content".', SHAPE)
    content, name = item.get("content"), _label(item, "name")
    if role == "tool":
        yield _result(item, content, _label(item, "tool_call_id", "call_id"))
        return
    blocks = _blocks(item.get("refusal") if content is None else content)
    acts = [*filter(None, map(_act, blocks)), *_calls(item)]
    text = text_of([block for block in blocks if not _is_act(block)])
    words = [Message(role=role, text=text, name=name)] if text.strip() or not (acts or _only_thinks(blocks)) else []
    # A user's turn answers the calls before it says anything new; an assistant speaks and then calls.
    yield from [*acts, *words] if role == "user" else [*words, *acts]


def _blocks(content: Any) -> list[Any]:
    if content is None or isinstance(content, str):
        return [content or ""]
    parts = content if isinstance(content, (list, tuple)) else [content]
    blocks = [part if isinstance(part, str) else _mapping(part, "text or a content block") for part in parts]
    if not all(isinstance(block, str) or _is_block(block) for block in blocks):
        raise MemfsError('A content block has neither "type" nor "text".', SHAPE)
    return blocks


def _only_thinks(blocks: list[Any]) -> bool:
    return bool(blocks) and all(_is_block(block) and str(block.get("type")) in UNSAID for block in blocks)


def _is_block(value: Any) -> bool:
    return isinstance(value, Mapping) and ("type" in value or set(value) == {"text"})


def _is_act(block: Any) -> bool:
    return _is_block(block) and str(block.get("type")).endswith(("tool_use", "tool_result"))


def _act(block: Any) -> Message | None:
    if not _is_act(block):
        return None
    if block["type"].endswith("tool_use"):
        return _call(_label(block, "name"), block.get("input", {}), _label(block, "id"))
    return _result(block, block.get("content"), _label(block, "tool_use_id"))


def _calls(item: Item) -> Iterator[Message]:
    calls = item.get("tool_calls") or ([item["function_call"]] if item.get("function_call") else [])
    if not isinstance(calls, (list, tuple)):
        raise MemfsError('"tool_calls" is not a list.', SHAPE)
    for entry in calls:
        call = _mapping(entry, "a tool call")
        body = _mapping(call.get("function") or call.get("custom") or call, "a function")
        yield _call(_label(body, "name"), _first(body, "arguments", "input", "args"), _label(call, "id"))


def _response_item(item: Item) -> Iterator[Message]:
    kind = item.get("type")
    if not isinstance(kind, str):
        raise MemfsError('It has no "role".', SHAPE)
    call_id = _label(item, "call_id", "id")
    if kind.endswith("_call"):
        arguments = _first(item, "arguments", "input", "action", "operation", "code", "queries", "revised_prompt")
        yield _call(_label(item, "name") or kind.removesuffix("_call"), arguments, call_id)
        if item.get("output") is not None:  # a call that the provider ran itself
            yield _result(item, item["output"], call_id)
    elif kind.endswith("_output"):
        yield _result(item, _first(item, "output", "tools"), call_id)
    elif kind not in UNSAID and not kind.startswith("mcp_"):
        raise MemfsError(f'It has no "role", and its type {kind!r:.60} is no call or output.', SHAPE)


def _call(tool: str | None, arguments: Any, call_id: str | None) -> Message:
    return Message(role="assistant", kind="tool_call", text=json_text(arguments), tool=tool, call_id=call_id)


def _result(item: Item, output: Any, call_id: str | None) -> Message:
    failed = item.get("is_error") in (True, "true") or item.get("status") in ("error", "failed")
    tool = _label(item, "name")
    return Message(role="tool", kind="tool_result", text=text_of(output), tool=tool, call_id=call_id, failed=failed)


def _first(item: Item, *keys: str) -> Any:
    return next((item[key] for key in keys if item.get(key) is not None), "")


def _label(item: Item, *keys: str) -> str | None:
    value = _first(item, *keys)
    if isinstance(value, (Mapping, list, tuple)):
        raise MemfsError(f'"{keys[0]}" is not text.', SHAPE)
    return encodable(str(value)).strip() or None


def _mapping(value: Any, expected: str) -> Item:
    if callable(dump := getattr(value, "model_dump", None)):  # a reply as an SDK returns it
        value = dump(exclude_unset=True)
    if not isinstance(value, Mapping):
        raise MemfsError(f"Expected {expected}, not {type(value).__name__}.", SHAPE)
    return value
