"""A LangGraph store whose items are notes in the vault, searched by memfs's recall."""

import asyncio
import json
import logging
import operator
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from memfs.errors import MemfsError
from memfs.integrations.notebook import Address, Document, Notebook
from memfs.memory import Memory
from memfs.store.capture import clean

try:
    from langgraph.store import base
except ImportError as error:
    raise ImportError("This adapter needs LangGraph. Install the extra: memfs-vault[langgraph].") from error

__all__ = ["MemfsStore"]

BUDGET = 20_000  # tokens of passages that a search ranks
OPERATORS = {
    "$eq": operator.eq, "$ne": operator.ne, "$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt,
    "$lte": operator.le,
}  # fmt: skip

log = logging.getLogger("memfs")


class MemfsStore(base.BaseStore):
    def __init__(self, memory: Memory, folder: str = "agents/langgraph") -> None:
        self._notes = Notebook(memory, folder, "json")

    def batch(self, ops: Iterable[base.Op]) -> list[base.Result]:
        return [self._run(op) for op in ops]

    async def abatch(self, ops: Iterable[base.Op]) -> list[base.Result]:
        return await asyncio.to_thread(self.batch, list(ops))

    def _run(self, op: base.Op) -> base.Result:
        if isinstance(op, base.GetOp):
            document = self._notes.get((*op.namespace, op.key))
            return base.Item(**_fields(document)) if document else None
        if isinstance(op, base.SearchOp):
            return self._search(op)
        if isinstance(op, base.ListNamespacesOp):
            return self._namespaces(op)
        self._put((*op.namespace, op.key), op.value)
        return None

    def _put(self, address: Address, value: Mapping[str, Any] | None) -> None:
        text = None if value is None else _as_json(value)
        with self._notes.locked():
            old = self._notes.get(address)
            if text is not None:
                self._notes.put(address, text, old)
            elif old:
                self._notes.delete([old])

    def _search(self, op: base.SearchOp) -> list[base.SearchItem]:
        """The matches, best first. As in LangGraph's own stores, the rest follow without a score."""
        wanted = op.filter or {}
        items = {path: item for path, item in self._items(op.namespace_prefix) if _fits(item.value, wanted)}
        if op.query and items:
            memory = self._notes.memory
            self._notes.workspace.embed()
            for hit in reversed(memory.recall(op.query, BUDGET, layer="note", session=list(items)).hits):
                items[hit.session].score = max(hit.score, items[hit.session].score or 0)
        ranked = sorted(items.values(), key=lambda item: (item.score or 0, item.updated_at), reverse=True)
        return ranked[op.offset : op.offset + op.limit]

    def _items(self, prefix: Address) -> Iterator[tuple[str, base.SearchItem]]:
        for document in self._notes.under(prefix):
            try:
                yield document.path, base.SearchItem(**_fields(document))
            except MemfsError as error:  # one bad edit must not hide every other item
                log.warning("%s", error)

    def _namespaces(self, op: base.ListNamespacesOp) -> list[Address]:
        spaces = {document.address[:-1] for document in self._notes.under(())}
        matching = (space for space in spaces if all(_matches(space, each) for each in op.match_conditions or ()))
        return sorted({space[: op.max_depth] for space in matching})[op.offset : op.offset + op.limit]


def _as_json(value: Mapping[str, Any]) -> str:
    try:
        plain = json.loads(json.dumps(dict(value)))
        return json.dumps(_redacted(plain), indent=2, ensure_ascii=False)
    except (TypeError, ValueError, RecursionError) as error:
        raise MemfsError(f"The value cannot be stored as JSON: {error}.", "Give a dict of plain data.") from error


def _redacted(value: Any) -> Any:
    """Text by text, since an escaped line break would hide a secret from redacting the whole."""
    if isinstance(value, dict):
        return {clean(key): _redacted(inner) for key, inner in value.items()}
    return list(map(_redacted, value)) if isinstance(value, list) else clean(value) if isinstance(value, str) else value


def _fields(document: Document) -> dict[str, Any]:
    try:
        if not isinstance(value := json.loads(document.text), dict):
            raise ValueError("it holds no JSON object")
    except (ValueError, RecursionError) as error:
        raise MemfsError(f"Cannot read {document.path}: {error}.", "Mend that note, or delete it.") from error
    times = {"created_at": document.created, "updated_at": document.updated}
    return {"namespace": document.address[:-1], "key": document.address[-1], "value": value, **times}


def _fits(value: Any, wanted: Any) -> bool:
    if not isinstance(wanted, Mapping):
        return bool(value == (list(wanted) if isinstance(wanted, tuple) else wanted))
    if any(key.startswith("$") for key in wanted):
        return all(_compares(value, name, other) for name, other in wanted.items())
    return isinstance(value, dict) and all(_fits(value.get(key), inner) for key, inner in wanted.items())


def _compares(value: Any, name: str, other: Any) -> bool:
    if name not in OPERATORS:
        raise MemfsError(f"Unknown filter operator `{name}`.", f"Choose from {', '.join(OPERATORS)}.")
    try:
        return bool(OPERATORS[name](value, other))
    except TypeError:  # the item lacks the field, or holds another type in it
        return False


def _matches(space: Address, condition: base.MatchCondition) -> bool:
    size = len(condition.path)
    end = space[:size] if condition.match_type == "prefix" else space[max(len(space) - size, 0) :]
    return len(end) == size and all(wanted in ("*", name) for wanted, name in zip(condition.path, end, strict=True))
