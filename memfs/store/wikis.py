"""A wiki as the ledger has it: the topic of each page, and its paragraphs with what they cite."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from memfs.index.tables import Index
from memfs.records import Record
from memfs.records.ledger import MASK
from memfs.store.gone import gone_names, recorded_as_gone
from memfs.text.ids import fingerprint, make_id

OVERVIEW, INDEX = "Overview", "Sources"


@dataclass(frozen=True, slots=True)
class Topic:
    id: str  # of its page
    project: str
    title: str
    about: str
    files: tuple[str, ...]  # or folders, which end in a slash
    words: str  # to search the rest by
    asked: str  # a hash of the person's question, if it is one


@dataclass(frozen=True, slots=True)
class Paragraph:
    """One wording of it. A rewrite keeps the id."""

    id: str
    record: Record
    text: str

    @property
    def heading(self) -> str:
        return str(self.record.body["heading"])

    @property
    def cites(self) -> list[str]:
        """The ids of excerpts, commits and facts."""
        return list(self.record.body["cites"])

    @property
    def is_disputed(self) -> bool:
        return bool(self.record.body.get("disputed"))


def wiki_id(project: str) -> str:
    """Stands for all of a project's wiki, as when it is shared."""
    return make_id("w", "wiki", project.casefold())


def page_id(project: str, title: str) -> str:
    return make_id("w", project.casefold(), title.casefold())


def topics(index: Index, project: str) -> list[Topic]:
    """In the order in which they were first planned. One whose title was purged has no page."""
    latest = {record.target: record.body for record in index.records.of_project("topic", project)}
    return [
        Topic(id, project, each["title"], each["about"], tuple(each["files"]), each["words"], each.get("asked", ""))
        for id, each in latest.items()
        if MASK not in each["title"]
    ]


def paragraphs(index: Index, topic: Topic) -> list[Paragraph]:
    """Those that have passed the check, under their headings in the order in which those came."""
    ids = (r.target for r in index.records.naming("paragraph", [topic.id]) if r.body.get("asked", "") == topic.asked)
    found = list(filter(None, (paragraph(index, id) for id in dict.fromkeys(ids))))
    headings = list(dict.fromkeys(["", *(each.heading for each in found)]))
    return sorted(found, key=lambda each: headings.index(each.heading))


def paragraph(index: Index, id: str) -> Paragraph | None:
    """Its latest wording that is no longer a draft. None if that was withdrawn or turned down, or any was purged."""
    records = index.records.about(id)
    if index.records.any_purged([record.id for record in records]):
        return None
    proofs = {record.body["of"]: record.body for record in records if record.type == "proof"}
    for record in (record for record in reversed(records) if record.type == "paragraph"):
        if (proof := proofs.get(record.id)) or not record.body["text"]:
            stands = proof and proof["verdict"] != "unsupported"
            found = Paragraph(id, record, record.body["text"])
            return replace(found, text=proof.get("text") or found.text) if proof and stands else None
    return None


def drafts(index: Index) -> list[Paragraph]:
    """Those that wait for the check, oldest first."""
    return [Paragraph(each.target, each, each.body["text"]) for each in index.records.unproved()]


def basis_of(index: Index, cites: Iterable[str]) -> str:
    """A hash of what the cited facts say. An excerpt or a commit never changes."""
    facts = (index.facts.holder(id) for id in cites if id[0] == "f")
    return fingerprint(*(fact and fact.text for fact in facts))


def is_stale(index: Index, paragraph: Paragraph) -> bool:
    cites = paragraph.cites
    return len(still_holding(index, cites)) < len(cites) or basis_of(index, cites) != paragraph.record.body.get("basis")


def still_holding(index: Index, cites: Sequence[str]) -> list[str]:
    def holds(id: str) -> bool:
        if id[0] != "f":
            return index.events.get(id) is not None and not recorded_as_gone(index, id)
        fact = index.facts.holder(id)
        return bool(fact and fact.status == "current" and not fact.questioned and not gone_names(index, fact))

    return list(filter(holds, cites))
