"""The hub, as a folder reaches it over HTTP. Nothing that it answers is trusted."""

import base64
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any, TypeVar

import httpx
from pydantic import TypeAdapter, ValidationError

from memfs.errors import ConflictError, MemfsError, NotFoundError
from memfs.text.hosts import is_loopback
from memfs.text.tokens import clip
from memfs.transfer.manifest import Entry, Manifest, digest, fault
from memfs.transfer.receiving import Change

MOST_WAITS = 10
LONGEST_WAIT = 60  # seconds

Shape = TypeVar("Shape")


@contextmanager
def connected(url: str, key: str) -> Iterator["Remote"]:
    try:
        address = httpx.URL(url)
    except httpx.InvalidURL:
        address = httpx.URL()
    if address.scheme not in ("http", "https") or not address.host or address.userinfo or address.query:
        raise MemfsError("That is not a hub's address.", "Give one such as https://memory.example.com, without a key.")
    plain = address.scheme == "http"
    if plain and not is_loopback(address.host):
        raise MemfsError(f"Plain http to {address.host} would show your key to the network.", "Use https.")
    if not (key.isascii() and key.isprintable() and key):
        raise MemfsError("MEMFS_KEY holds no key.", "Set it to the key that the hub's operator gave you.")
    headers, timeout = {"Authorization": f"Bearer {key}"}, httpx.Timeout(300, connect=10)
    # A proxy from the environment would carry plain http off this machine.
    with httpx.Client(base_url=address, headers=headers, timeout=timeout, trust_env=not plain) as client:
        yield Remote(url.rstrip("/"), client)


class Remote:
    def __init__(self, url: str, client: httpx.Client) -> None:
        self.url, self._client = url, client

    def manifest(self) -> tuple[str, dict[str, Entry]]:
        """The key's account, and its files by path."""
        entries: dict[str, Entry] = {}
        after = ""
        while True:
            page = self._parsed(Manifest, self._ask("GET", "files", params={"after": after}))
            for entry in page.items:
                if why := fault(entry.path) or ("it is listed twice" if entry.path in entries else None):
                    raise MemfsError(f"The hub's {clip(entry.path, 200)!r} is refused: {why}.", "Tell its operator.")
                entries[after := entry.path] = entry
            if not (page.more and page.items):
                return page.vault, entries

    def fetch(self, entry: Entry, start: bytes = b"") -> bytes | None:
        """The file as it was listed, or None if it has changed since. `start` is what it may begin with."""
        data = bytearray(start)
        try:
            while len(data) < entry.size:
                if not (more := self._ask("GET", "file", params={"path": entry.path, "offset": len(data)}).content):
                    break
                data += more
        except NotFoundError:
            return None
        if digest(whole := bytes(data[: entry.size])) == entry.digest:
            return whole
        return self.fetch(entry) if start else None

    def send(self, changes: Sequence[Change]) -> None:
        encoded = [asdict(c) | {"content": c.content if c.content is None else _base64(c.content)} for c in changes]
        self._parsed(dict[str, Any], self._ask("POST", "files", json={"changes": encoded}))

    def _ask(self, method: str, route: str, **options: Any) -> httpx.Response:
        for _ in range(MOST_WAITS):
            try:
                answer = self._client.request(method, f"api/{route}", **options)
            except httpx.HTTPError as error:
                cause = f"Cannot reach {self.url}: {str(error).rstrip('.') or type(error).__name__}."
                raise MemfsError(cause, "Nothing is lost; try again.") from error
            if answer.status_code != 429 or not (wait := answer.headers.get("retry-after", "")).isdecimal():
                break
            time.sleep(min(float(wait), LONGEST_WAIT))
        if answer.status_code == 200:
            return answer
        if answer.is_redirect:
            raise MemfsError(f"{self.url} redirects, and a key follows no redirect.", "Give the hub's own address.")
        problem = self._parsed(dict[str, str], answer)
        if answer.status_code == 401:
            raise MemfsError(f"The key in MEMFS_KEY is unknown to {self.url}, or revoked.", "Ask the hub's operator.")
        if answer.status_code == 404 and route == "files":
            raise MemfsError(f"{self.url} is not a hub that can be pulled.", "It must run `memfs serve --hub`.")
        kind = {404: NotFoundError, 409: ConflictError}.get(answer.status_code, MemfsError)
        raise kind(clip(problem.get("error", f"The hub answered {answer.status_code}."), 500), problem.get("hint", ""))

    def _parsed(self, shape: type[Shape], answer: httpx.Response) -> Shape:
        try:
            return TypeAdapter(shape).validate_json(answer.content)
        except ValidationError as error:
            cause = f"{self.url} does not answer as a hub does (status {answer.status_code})."
            raise MemfsError(cause, "Check the address, and that the hub is running.") from error


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()
