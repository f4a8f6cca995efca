"""Server-sent events, cut into frames that keep their exact bytes."""

import json
import re
from collections.abc import AsyncIterator
from typing import Any

END = re.compile(rb"\r\n\r\n|\n\r?\n|\r\r")
LONGEST_FRAME = 64 << 20  # a longer one is passed on in pieces, unread


async def frames(chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """Each event as soon as it is whole. Joined, the frames are the stream."""
    buffer = bytearray()
    async for chunk in chunks:
        searched, done = max(len(buffer) - 3, 0), 0
        buffer += chunk
        for end in [found.end() for found in END.finditer(buffer, searched)]:
            yield bytes(buffer[done:end])
            done = end
        del buffer[:done]
        if len(buffer) > LONGEST_FRAME:
            yield bytes(buffer)
            buffer.clear()
    if buffer:
        yield bytes(buffer)


def data_of(frame: bytes) -> dict[str, Any] | None:
    return parsed(b"\n".join(line[5:] for line in frame.splitlines() if line.startswith(b"data:")))


def is_done(frame: bytes) -> bool:
    return frame.replace(b" ", b"").strip() == b"data:[DONE]"


def with_data(frame: bytes, data: dict[str, Any]) -> bytes:
    others = [line for line in frame.splitlines() if line and not line.startswith(b"data:")]
    return b"\n".join([*others, b"data: " + encoded(data), b"", b""])


def parsed(text: bytes) -> dict[str, Any] | None:
    """None for anything but a JSON object."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def encoded(value: object) -> bytes:
    """Half a surrogate pair leaves as the escape that it came as."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode("utf-8", "backslashreplace")
