"""What a person has called wrong, and memory must not volunteer again. `recall` still finds it when asked.

A `mute` record holds an id and no words, and the latest for an id counts. A vault's own facts are retracted instead.
"""

from memfs.index.tables import Index
from memfs.recall.results import Thing
from memfs.records import Record
from memfs.store import Store


def muted(index: Index) -> list[str]:
    """The latest first."""
    latest: dict[str, object] = {}
    for record in reversed(index.records.of_type("mute")):
        latest.setdefault(record.target, record.body.get("muted"))
    return [id for id, holds in latest.items() if holds]


def mute(store: Store, id: str, wanted: bool) -> None:
    with store.writing():
        if (id in muted(store.index)) != wanted:
            store.append([Record(type="mute", target=id, body={"muted": wanted})])


def disowned(index: Index, thing: Thing) -> bool:
    """Whether this vault turns down what another offers. Two that read one repository have the same ids for it."""
    ids = [hit.id for hit in thing.hits]
    taken_back = any(fact.status == "retracted" or fact.edited for fact in filter(None, map(index.facts.holder, ids)))
    return taken_back or not {*ids, *thing.ids}.isdisjoint(muted(index))
