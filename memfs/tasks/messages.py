"""Reading and rewriting messages of OpenAI chat, OpenAI Responses and Anthropic, each told by its own shape.

A rewrite copies the message and changes only text, so ids, images, signatures and cache marks stay as they were.
"""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from memfs.errors import MemfsError, TooLargeError

Raw = dict[str, Any]
Side = Literal["system", "user", "assistant", "tool"]
DEEPEST = 64
TEXT_BLOCKS = ("text", "input_text", "output_text")
THINKING_BLOCKS = ("thinking", "redacted_thinking")
MEDIA_BLOCKS = ("image", "image_url", "input_image", "document", "file", "input_file", "input_audio")
SHAPES = "Pass the messages of OpenAI chat, OpenAI Responses or Anthropic."


@dataclass(frozen=True, slots=True)
class Call:
    id: str
    tool: str
    arguments: str


@dataclass(frozen=True, slots=True)
class Result:
    call_id: str
    text: str
    failed: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Item:
    """One message, and what it holds."""

    raw: Raw
    side: Side
    text: str = ""
    calls: tuple[Call, ...] = ()
    results: tuple[Result, ...] = ()
    thinking: str | None = None  # set where the provider has signed the message, so it must not change
    media: int = 0  # images and documents

    @property
    def texts(self) -> tuple[str, ...]:
        return (self.text, self.thinking or "", *(c.arguments for c in self.calls), *(r.text for r in self.results))

    @property
    def mark(self) -> bytes:
        """The same for the same words, wherever a client has moved its cache breakpoints."""
        ids = (*(call.id for call in self.calls), *(result.call_id for result in self.results))
        joined = "\x1f".join((self.side, self.text, *ids, *self.texts[2:]))
        return hashlib.sha256(joined.encode("utf-8", "replace")).digest()


def read(messages: Sequence[Any]) -> list[Item]:
    if isinstance(messages, (str, bytes)) or not isinstance(messages, Sequence):
        raise MemfsError(f"The history is a {type(messages).__name__}, not a list of messages.", SHAPES)
    items = []
    for number, message in enumerate(messages, 1):
        try:
            items.append(read_one(_plain(message)))
        except RecursionError as error:
            raise TooLargeError(f"Message {number} is nested too deeply.", "Flatten its arguments.") from error
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else str(error)
            raise MemfsError(f"Cannot read message {number}: {cause}.", SHAPES) from error
    return items


def read_one(raw: Raw) -> Item:
    if "role" not in raw:
        return _responses_item(raw)
    role, content = raw["role"], raw.get("content")
    if role in ("tool", "function"):
        call_id = raw["tool_call_id"] if role == "tool" else raw["name"]
        return Item(raw=raw, side="tool", results=(Result(str(call_id), _text(content)),), media=_media(content))
    if role == "assistant":
        return Item(raw=raw, side=role, text=_text(content), calls=tuple(_calls(raw)), thinking=_thinking(raw))
    if role not in ("user", "system", "developer"):
        raise ValueError(f"its role is {str(role)[:40]!r}")
    blocks = _blocks(content, "tool_result")
    results = tuple(Result(str(b["tool_use_id"]), _text(b.get("content")), bool(b.get("is_error"))) for b in blocks)
    side: Side = "tool" if results else "user" if role == "user" else "system"
    media = _media(content) + sum(_media(block.get("content")) for block in blocks)
    return Item(raw=raw, side=side, text=_text(content), results=results, media=media)


def with_results(item: Item, texts: Sequence[str]) -> Raw:
    """The message with a new text for each of its results."""
    raw = item.raw
    if raw.get("role") != "user":
        field = "content" if "role" in raw else "output"
        return raw | {field: _with_text(raw.get(field), texts[0])}
    fresh = iter(zip(item.results, texts, strict=True))
    blocks = []
    for block in raw["content"]:
        if _kind(block) == "tool_result":
            result, text = next(fresh)
            block = block if text == result.text else block | {"content": _with_text(block.get("content"), text)}
        blocks.append(block)
    return raw | {"content": blocks}


def with_shorter(item: Item, prose: Callable[[str], str], argument: Callable[[Call, str], str]) -> Raw:
    """The assistant's message with its prose, and each string among its arguments, passed through a function."""
    raw = dict(item.raw)
    calls = iter(item.calls)

    def shorter(holder: Raw) -> Raw:
        call = next(calls)
        field = "arguments" if "arguments" in holder else "input"
        if field not in holder:
            return holder
        return holder | {field: _arguments_with(holder[field], lambda text: argument(call, text))}

    if "role" not in raw:
        return shorter(raw) if item.calls else raw
    if (text := prose(item.text)) != item.text:
        raw["content"] = _with_text(raw["content"], text)
    if raw.get("tool_calls"):
        raw["tool_calls"] = [call | {_body(call): shorter(call[_body(call)])} for call in raw["tool_calls"]]
    if raw.get("function_call"):
        raw["function_call"] = shorter(raw["function_call"])
    if isinstance(raw.get("content"), list):
        raw["content"] = [shorter(block) if _kind(block) == "tool_use" else block for block in raw["content"]]
    return raw


def own_words(item: Item) -> Raw | None:
    """What a person sent along with Anthropic's tool results, as a message of its own."""
    if item.raw.get("role") != "user":
        return None
    blocks = [block for block in item.raw["content"] if _kind(block) != "tool_result"]
    return item.raw | {"content": blocks} if blocks else None


def _responses_item(raw: Raw) -> Item:
    kind = raw.get("type")
    if not isinstance(kind, str):
        raise ValueError("it has neither a role nor a type")
    if kind.endswith("_output") and "call_id" in raw:
        output = raw.get("output")
        if isinstance(output, Mapping):  # a screenshot
            return Item(raw=raw, side="tool", results=(Result(str(raw["call_id"]), ""),), media=1)
        return Item(raw=raw, side="tool", results=(Result(str(raw["call_id"]), _text(output)),), media=_media(output))
    if kind.endswith("_call") and "call_id" in raw:
        arguments = raw.get("arguments", raw.get("input", raw.get("action")))
        call = Call(str(raw["call_id"]), str(raw.get("name") or kind.removesuffix("_call")), _spelt(arguments))
        return Item(raw=raw, side="assistant", calls=(call,))
    if kind == "reasoning":
        return Item(raw=raw, side="assistant", thinking="")
    # A hosted tool's call belongs to the reasoning before it. Anything unknown is never folded.
    return Item(raw=raw, side="assistant" if kind.endswith("_call") else "system")


def _plain(message: Any) -> Raw:
    """Agent loops append the SDK's own objects to their history."""
    raw = _dumped(message)
    if not isinstance(raw, Mapping):
        raise TypeError(f"it is a {type(message).__name__}")
    lists = {key: raw[key] for key in ("content", "tool_calls") if isinstance(raw.get(key), (list, tuple))}
    return dict(raw) | {key: [_dumped(part) for part in parts] for key, parts in lists.items()}


def _dumped(value: Any) -> Any:
    return value.model_dump(exclude_none=True, by_alias=True) if hasattr(value, "model_dump") else value


def _kind(block: Any) -> Any:
    return block.get("type") if isinstance(block, dict) else "text"


def _blocks(content: Any, *kinds: str) -> list[Any]:
    return [block for block in content if _kind(block) in kinds] if isinstance(content, list) else []


def _media(content: Any) -> int:
    return len(_blocks(content, *MEDIA_BLOCKS))


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(b["text"] if isinstance(b, dict) else b for b in _blocks(content, *TEXT_BLOCKS))
    return _spelt(content)


def _spelt(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False, default=str)


def _body(call: Raw) -> str:
    return "custom" if "custom" in call else "function"


def _calls(raw: Raw) -> Iterator[Call]:
    for call in raw.get("tool_calls") or ():
        body = call[_body(call)]
        yield Call(str(call["id"]), str(body["name"]), _spelt(body.get("arguments", body.get("input"))))
    if legacy := raw.get("function_call"):
        yield Call(str(legacy["name"]), str(legacy["name"]), _spelt(legacy.get("arguments")))
    for block in _blocks(raw.get("content"), "tool_use"):
        yield Call(str(block["id"]), str(block["name"]), _spelt(block.get("input")))


def _thinking(raw: Raw) -> str | None:
    if blocks := _blocks(raw.get("content"), *THINKING_BLOCKS):
        return "\n".join(block.get("thinking") or "" for block in blocks)
    return None


def _with_text(content: Any, text: str) -> Any:
    """The text takes the place of the last text block, which is where a cache mark would be."""
    if not isinstance(content, list):
        return text
    last = max(i for i, block in enumerate(content) if _kind(block) in TEXT_BLOCKS)
    block = content[last] | {"text": text} if isinstance(content[last], dict) else text
    return [block if i == last else b for i, b in enumerate(content) if i == last or _kind(b) not in TEXT_BLOCKS]


def _arguments_with(arguments: Any, change: Callable[[str], str]) -> Any:
    if not isinstance(arguments, str):
        return _strings_with(arguments, change, DEEPEST)
    try:
        value = json.loads(arguments)
    except (ValueError, RecursionError):
        return change(arguments)
    changed = _strings_with(value, change, DEEPEST)
    return arguments if changed == value else json.dumps(changed, ensure_ascii=False)


def _strings_with(value: Any, change: Callable[[str], str], depth: int) -> Any:
    if isinstance(value, str):
        return change(value)
    if depth and isinstance(value, dict):
        return {key: _strings_with(item, change, depth - 1) for key, item in value.items()}
    if depth and isinstance(value, list):
        return [_strings_with(item, change, depth - 1) for item in value]
    return value
