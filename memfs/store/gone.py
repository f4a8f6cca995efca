"""What has gone from an attached folder: a name that a fact uses, or the words that an excerpt copied."""

from collections.abc import Iterable, Sequence

from memfs.index.tables import Index
from memfs.records import Fact, Record


def gone_record(project: str, target: str, names: Iterable[str]) -> Record:
    """The latest one counts, so one with no names says that all is back."""
    return Record(type="gone", target=target, body={"project": project, "names": sorted(names)})


def recorded_as_gone(index: Index, target: str) -> list[str]:
    return _names(index, index.records.last(target, "gone"))


def gone_names(index: Index, fact: Fact) -> list[str]:
    """None once a person has vouched for the fact all the same."""
    record = index.records.last(fact.id, "gone") if fact.project and fact.status == "current" else None
    if not record or (fact.confirmed_at or "") > record.time:
        return []
    return [name for name in _names(index, record) if name in fact.text]


def told_of(names: Sequence[str]) -> str:
    return f"{' and '.join(f'`{name}`' for name in names[:2])} {'are' if names[1:] else 'is'} gone from the code"


def _names(index: Index, record: Record | None) -> list[str]:
    return record.body["names"] if record and not index.records.is_detached(record.body["project"]) else []
