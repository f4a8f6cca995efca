"""Taking the hub key out of a request before any route sees it, so that no route can pass it on.

It may stand in `X-Memfs-Key`, or where a client puts its API key. A client with room for only one key sends
`HUBKEY+UPSTREAMKEY`, and what is left is that client's request with its upstream key alone.
"""

import re
from collections.abc import Iterable

from memfs.server.hub.keys import KEY

OWN_HEADER = b"x-memfs-key"
KEY_HEADERS = (OWN_HEADER, b"authorization", b"x-api-key", b"api-key", b"x-goog-api-key")
IN_A_BODY = re.compile(KEY.pattern.encode())

Headers = list[tuple[bytes, bytes]]


def without_key(headers: Iterable[tuple[bytes, bytes]]) -> tuple[str | None, Headers]:
    """The hub key, and the headers without any trace of one."""
    found: dict[bytes, str] = {}
    kept: Headers = []
    for name, value in headers:
        text = value.decode("latin-1")
        if not (key := KEY.search(text)):
            kept += [] if name == OWN_HEADER else [(name, value)]
        elif name in KEY_HEADERS:
            found.setdefault(name, key[0])
            rest = text[key.end() :]
            if name != OWN_HEADER and rest.startswith("+") and rest[1:].strip() and not KEY.search(rest):
                kept.append((name, (text[: key.start()] + rest[1:]).encode("latin-1")))
    return next((found[name] for name in KEY_HEADERS if name in found), None), kept


def masked(body: bytes) -> bytes:
    """A key turns up in a prompt when an agent reads its own settings. The length stays, as the headers state it."""
    return IN_A_BODY.sub(lambda key: b"[redacted:api-key]".ljust(len(key[0])), body)
