"""Messages with shorter text.

A rewrite copies the message and changes only text, so ids, images, signatures and cache marks stay as they were.
"""

import json
from collections.abc import Callable, Sequence
from typing import Any

from memfs.wire.content import kind_of, with_words
from memfs.wire.messages import Call, Item, Raw

DEEPEST = 64


def with_results(item: Item, texts: Sequence[str]) -> Raw:
    """The message with a new text for each of its results."""
    raw = item.raw
    if item.role != "user":
        field = "content" if item.role else "output"
        return raw | {field: with_words(raw.get(field), texts[0])}
    fresh = iter(zip(item.results, texts, strict=True))
    blocks = []
    for block in raw["content"]:
        if kind_of(block) == "tool_result":
            result, text = next(fresh)
            block = block if text == result.text else block | {"content": with_words(block.get("content"), text)}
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

    if not item.role:
        return shorter(raw) if item.calls else raw
    if (text := prose(item.text)) != item.text:
        raw["content"] = with_words(raw["content"], text)
    if raw.get("tool_calls"):
        raw["tool_calls"] = [
            call | {key: shorter(call[key]) for key in ("function", "custom") if call.get(key)}
            for call in raw["tool_calls"]
        ]
    if raw.get("function_call"):
        raw["function_call"] = shorter(raw["function_call"])
    if isinstance(raw.get("content"), list):
        raw["content"] = [shorter(block) if kind_of(block) == "tool_use" else block for block in raw["content"]]
    return raw


def own_words(item: Item) -> Raw | None:
    """What a person sent along with Anthropic's tool results, as a message of its own."""
    if item.role != "user":
        return None
    blocks = [block for block in item.raw["content"] if kind_of(block) != "tool_result"]
    return item.raw | {"content": blocks} if blocks else None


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
