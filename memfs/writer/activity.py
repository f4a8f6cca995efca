"""What the writer did lately, read from the ledger. It keeps no copy, so a purge has nothing more to remove."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from memfs.index.tables import Index
from memfs.records import Fact, Record
from memfs.records.facts import WITHDRAWN
from memfs.records.ledger import WRITER
from memfs.store import wikis
from memfs.writer.checking import REJECTING

LATEST = 50  # lines of each list
PASSED, REJECTED, OWN = ("verdict", ("supported", "softer", "unsure")), ("verdict", REJECTING), ("by", (WRITER,))
# Filing, ranking and archiving what the rules made come by the hundred, and change no line's words or truth.
CHANGES = {"check": PASSED, "proof": PASSED, "change": OWN, "question": OWN}
ACTED = {"change": "Replaced by later words", "question": "Put in question by a request to forget"}
CAUSES = {
    "unsupported": "Its sources do not support it",
    "overtaken": "A later change, or your own word, overtook it",
    "repeats": "It nearly repeats a known fact, and overstates its source",
    "wording": "It overstates its sources, and the softer wording did not hold either",
    "untrusted": "The model that checked it also misjudged lines whose verdict is known",
}


@dataclass(frozen=True, slots=True)
class WrittenLine:
    id: str  # of a rejected line, which counts for nothing, the first thing that it cites
    time: str
    text: str
    status: str  # as it stands now
    note: str  # what was done, or why it was rejected


def changes(index: Index) -> list[WrittenLine]:
    """The latest first, each line once."""
    found: dict[str, WrittenLine] = {}
    for record in _latest(index, CHANGES):
        if line := _paragraph(index, record) if record.type == "proof" else _fact(index, record):
            found.setdefault(line.id, line)
    return list(found.values())[:LATEST]


def rejections(index: Index) -> list[WrittenLine]:
    """The latest first."""
    records = _latest(index, {"check": REJECTED, "proof": REJECTED})
    return [line for record in records for line in _rejected(index, record)][:LATEST]


def _latest(index: Index, wanted: Mapping[str, tuple[str, Sequence[str]]]) -> list[Record]:
    found = (record for type, test in wanted.items() for record in index.records.newest(type, *test, LATEST))
    return sorted(found, key=lambda record: record.clock, reverse=True)


def _fact(index: Index, record: Record) -> WrittenLine | None:
    fact = index.facts.get(record.target)
    # A summary that was written again, or a line that gave way to a merge, is told by what took its place.
    if not fact or fact.kind == WITHDRAWN or fact.status == "merged" or (fact.is_summary and fact.status == "archived"):
        return None
    return WrittenLine(fact.id, record.time, fact.text, fact.status, ACTED.get(record.type) or _how(fact, record))


def _how(fact: Fact, check: Record) -> str:
    done = f"Summed up {fact.topic}" if fact.is_summary else "Written from other lines" if fact.cites else "Added"
    return f"{done}, in the check's softer words" if check.body["verdict"] == "softer" else done


def _paragraph(index: Index, proof: Record) -> WrittenLine | None:
    found = wikis.paragraph(index, proof.target)
    note = f"Written in the wiki of {proof.body['project']}"
    return WrittenLine(found.id, proof.time, found.text, "current", note) if found else None


def _rejected(index: Index, verdict: Record) -> Iterator[WrittenLine]:
    note = CAUSES.get(str(verdict.body.get("why"))) or CAUSES[verdict.body["verdict"]]
    if verdict.type == "check":
        if (fact := index.facts.get(verdict.target)) and fact.kind != WITHDRAWN:
            yield WrittenLine(fact.sources[0], verdict.time, fact.text, "rejected", note)
    elif (draft := index.records.get(verdict.body["of"])) and not index.records.any_purged([draft.id]):
        for source in draft.body["cites"][:1] if draft.type == "paragraph" else ():
            yield WrittenLine(source, verdict.time, draft.body["text"], "rejected", note)
