"""A message's content: a string, a block, or a list of blocks."""

import json
from collections.abc import Mapping
from typing import Any

from memfs.errors import MemfsError, TooLargeError

TEXT_BLOCKS = ("text", "input_text", "output_text")
THINKING_BLOCKS = ("thinking", "redacted_thinking")
MEDIA_BLOCKS = ("image", "image_url", "input_image", "document", "file", "input_file", "input_audio")
UNSAID = frozenset({*THINKING_BLOCKS, "reasoning", "compaction", "item_reference", "encrypted_content"})
DEEPEST = 20
SHAPE = 'Give a list like [{"role": "user", "content": "Hello"}].'


def is_block(value: Any) -> bool:
    return isinstance(value, Mapping) and ("type" in value or set(value) == {"text"})


def kind_of(block: Any) -> str:
    return str(block.get("type")) if isinstance(block, Mapping) else "text"


def blocks_of(content: Any, *kinds: str) -> list[Any]:
    return [block for block in content if kind_of(block) in kinds] if isinstance(content, list) else []


def words_of(content: Any) -> str:
    """The text blocks alone, which are what `with_words` replaces."""
    if isinstance(content, list):
        return "\n".join(text_of(block) for block in blocks_of(content, *TEXT_BLOCKS))
    return "" if content is None else json_text(content)


def with_words(content: Any, text: str) -> Any:
    """The text takes the place of the last text block, which is where a cache mark would be."""
    if not isinstance(content, list):
        return text
    last = max(i for i, block in enumerate(content) if kind_of(block) in TEXT_BLOCKS)
    block = content[last] | {"text": text} if isinstance(content[last], dict) else text
    return [block if i == last else b for i, b in enumerate(content) if i == last or kind_of(b) not in TEXT_BLOCKS]


def text_of(content: Any, depth: int = 0) -> str:
    """All that is worth storing. Media leaves only a mark, such as `[image]`."""
    if depth > DEEPEST:
        raise TooLargeError(f"The content is nested more than {DEEPEST} deep.", SHAPE)
    if content is None or isinstance(content, str):
        return content or ""
    if isinstance(content, (list, tuple)) and all(isinstance(part, str) or is_block(part) for part in content):
        return "\n".join(filter(None, (text_of(part, depth + 1) for part in content)))
    if not is_block(content):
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
