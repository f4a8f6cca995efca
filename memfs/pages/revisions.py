"""What each `memfs_rev` of a page showed. An edit is read against the revision that the person was looking at."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from memfs.markdown import frontmatter
from memfs.pages.outline import Bullet
from memfs.records import Record
from memfs.records.pages import TopicKey
from memfs.store import Store
from memfs.text.ids import fingerprint, make_id

EMPTY = "r0"
LONGEST_CHAIN = 50  # revisions stored as differences, between two that are stored whole


class Mark(NamedTuple):
    """A bullet in a revision, as hashes."""

    text: str
    heading: str
    link: str
    struck: str

    @classmethod
    def of(cls, bullet: Bullet) -> "Mark":
        link = bullet.said.link.block if bullet.said.link else ""
        return cls(hashed(bullet.said.text), hashed(bullet.heading, 4), hashed(link, 4), "~" * bullet.said.struck)

    @classmethod
    def read(cls, entry: str) -> "Mark":
        return cls(*f"{entry}...".split(".")[:4])

    def __str__(self) -> str:
        return ".".join(self).rstrip(".")


@dataclass(frozen=True, slots=True)
class Revision:
    """`entries` has a hash for each block id, and a key `#hash` for each heading that memfs wrote."""

    name: str = EMPTY
    entries: Mapping[str, str] = field(default_factory=dict)
    topic: TopicKey | None = None
    depth: int = LONGEST_CHAIN

    @property
    def blocks(self) -> dict[str, str]:
        """The entries without the headings."""
        return {id: entry for id, entry in self.entries.items() if id[0] != "#"}


def hashed(text: str, length: int = 6) -> str:
    return _short_hashed(text, length) if len(text) < 1000 else fingerprint(text, length=length)


@lru_cache(maxsize=4096)
def _short_hashed(text: str, length: int) -> str:
    return fingerprint(text, length=length)


def heading_key(heading: str) -> str:
    return f"#{hashed(heading, 4)}"


class Revisions:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._recent: dict[str, Revision] = {}

    def get(self, page: str, name: str | None) -> Revision | None:
        """None for a revision that this vault does not know."""
        if name == EMPTY:
            return Revision()
        recent = self._recent.get(page)
        if recent and recent.name == name and self._store.index.records.known([_id(page, name)]):
            return recent
        chain: list[Record] = []
        while name and len(chain) <= LONGEST_CHAIN:
            if not (record := self._store.index.records.get(_id(page, name))) or record.type != "rev":
                return None
            chain.append(record)
            name = record.body.get("parent")
        if name or not chain:
            return None
        entries: dict[str, str | None] = {}
        for record in reversed(chain):
            entries |= record.body["set"]
        kept = {id: entry for id, entry in entries.items() if isinstance(entry, str)}
        return Revision(chain[0].body["rev"], kept, chain[-1].body.get("topic"), len(chain))

    def shown_in(self, page: str, text: str) -> Mapping[str, str]:
        """The entries of the revision that a page's text names. None, if that has not arrived."""
        revision = self.get(page, frontmatter.prop(text, "memfs_rev"))
        return revision.entries if revision else {}

    def clock(self, page: str, name: str) -> str:
        """When a revision was written."""
        record = self._store.index.records.get(_id(page, name))
        return record.clock if record else ""

    def latest(self, page: str) -> Revision:
        record = self._store.index.records.last(page, "rev")
        return (self.get(page, record.body["rev"]) if record else None) or Revision()

    def record(self, page: str, entries: Mapping[str, str], topic: TopicKey | None = None) -> str:
        """The name of a revision with these entries, in the ledger on return. A name never comes round again."""
        last = self.latest(page)
        if last.entries == entries and last.topic == topic:
            return last.name
        name = "r" + fingerprint(page, last.name, topic, sorted(entries.items()), length=7)
        whole = last.depth >= LONGEST_CHAIN or last.topic != topic
        if whole:
            body = {"rev": name, "set": dict(entries)} | ({"topic": topic} if topic else {})
        else:
            changed = {
                id: entries.get(id) for id in {**last.entries, **entries} if entries.get(id) != last.entries.get(id)
            }
            body = {"rev": name, "parent": last.name, "set": changed}
        self._store.append([Record(id=_id(page, name), type="rev", target=page, body=body)])
        self._recent[page] = Revision(name, dict(entries), topic, 1 if whole else last.depth + 1)
        return name


def _id(page: str, name: str | None) -> str:
    return make_id("l", "rev", page, name)
