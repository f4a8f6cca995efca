"""Carrying a purge out, and again whenever a merge brings the words back. Call these under the vault's lock."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from memfs.errors import MemfsError, StorageError
from memfs.offload.drawing import draw_stale
from memfs.pages.shelf import ATTEMPTS, Pages
from memfs.purge.lines import Line, Tombstones
from memfs.purge.masking import Phrases, masked, words_of
from memfs.purge.pages import surviving_words, sweep_pages
from memfs.purge.plan import Plan, holder_of, widened
from memfs.records import Record
from memfs.store import Store
from memfs.store.reading import reread_events
from memfs.text.ids import ID, make_id
from memfs.vault import files, logs
from memfs.vault.scan import CONFLICT, LOG_FOLDERS, is_log

ID_BYTES = re.compile(ID.pattern.encode())


def purge(pages: Pages, plan: Plan) -> None:
    """The logs go last: until then they hold the words, so a purge that is cut short finds them again."""
    store = pages.store
    store.index.pages.mark("purge", ["scrub"])
    spans = [[name, start, end] for name, ranges in sorted(plan.spans.items()) for start, end in ranges]
    targets = [fact.id for fact in plan.facts] or sorted(plan.spans)[:1]
    bodies = [{"spans": spans if not at else []} for at in range(len(targets))]
    store.append(
        Record(id=make_id("l", "purge", target, body), type="purge", target=target, body=body)
        for target, body in zip(targets, bodies, strict=True)
    )
    tombstones, phrases = _tombstones(store), Phrases(plan.quotes)
    touched = (store.index.events.get(name) for name in tombstones.spans)
    sessions = {event.session for event in touched if event}
    sweep_pages(pages, phrases, sessions, plan.names)
    for ref in tombstones.refs():
        _rewrite(store.vault.file(store.refs.path(ref)), partial(_masked_ref, tombstones, ref))
    rewritten = []
    apply = partial(tombstones.apply, phrases=phrases, sessions=sessions, names=plan.names)
    for old in _logs(store):
        path = _renamed_log(old, phrases)
        _rewrite(path, lambda data: b"".join(_masked_lines(data, phrases, apply)))
        rewritten += [old, path]
    for leftover in store.vault.root.rglob(f"{files.TEMPORARY}*"):
        if leftover.parent != store.vault.root / store.vault.own("refs"):  # there, one may be a running command's
            leftover.unlink(missing_ok=True)
    paths = {path.relative_to(store.vault.root).as_posix() for path in rewritten}
    store.read_logs(sorted(path for path in paths if not CONFLICT.search(path)))
    # A mask in the middle of an output changes no line of any log.
    reread_events(
        store.vault, store.index, [e.id for ref in tombstones.refs() for e in store.index.events.with_ref(ref)]
    )
    for name in plan.names:
        store.index.pages.unmark("canvas", name)
    draw_stale(pages)


def enforce(pages: Pages) -> bool:
    """Apply the tombstones to whatever has come back, and return whether anything had."""
    store = pages.store
    tombstones = _tombstones(store)
    wanted = {name.encode() for name in (*tombstones.facts, *tombstones.spans, *tombstones.nodes())}
    words, facts = list(surviving_words(pages, tombstones)), set()
    for path in _logs(store):
        for raw in (files.read(path) or b"").splitlines():
            if wanted.intersection(ID_BYTES.findall(raw)) and (line := _parsed(raw)):
                words += (found := list(tombstones.survivors(line)))
                if found and line.get("type") == "fact" and tombstones.covers(line["body"]["spans"][0]):
                    facts.add(line["target"])
    for ref in tombstones.refs():
        with suppress(MemfsError):
            words += tombstones.survivors({"id": ref, "text": store.refs.read(ref)})
    if words:
        purge(pages, widened(store, facts, [], words))
    return bool(words)


def _tombstones(store: Store) -> Tombstones:
    records = store.index.records.of_type("purge")
    sources = {source for record in records for source, _, _ in record.body["spans"]}
    events = [
        e
        for s in sources
        for e in (store.index.events.with_ref(s) if s[0] == "r" else store.index.events.many([s]).values())
    ]
    return Tombstones(records, {event.node_id: holder_of(event) for event in events if event.node_id})


def _logs(store: Store) -> list[Path]:
    """Task logs first. A sync tool's conflict copy of a log is not indexed, and has the words all the same."""
    vault = store.vault
    found = (path for name in reversed(LOG_FOLDERS) for path in sorted(vault.file(vault.own(name)).rglob("*.jsonl")))
    return [path for path in found if not path.is_symlink() and is_log(vault, path.relative_to(vault.root).as_posix())]


def _rewrite(path: Path, change: Callable[[bytes], bytes]) -> None:
    for _ in range(ATTEMPTS):
        if (data := files.read(path)) is None or (new := change(data)) == data or files.replace(path, new, data):
            return
    raise StorageError(f"{path} keeps changing.", "Pause whatever syncs the vault, and run `memfs check`.")


def _masked_ref(tombstones: Tombstones, ref: str, data: bytes) -> bytes:
    return masked(data.decode("utf-8", "replace"), tombstones.spans[ref]).encode()


def _masked_lines(data: bytes, phrases: Phrases, apply: Callable[[Line], Line]) -> Iterator[bytes]:
    for raw in data.splitlines(keepends=True):
        if not (line := _parsed(raw)):  # torn or damaged
            text = raw.decode("utf-8", "surrogateescape")
            yield phrases.mask(f"{text}…")[:-1].encode("utf-8", "surrogateescape")
        elif (new := apply(json.loads(raw))) == line:
            yield raw
        else:
            yield json.dumps(new, ensure_ascii=False, separators=(",", ":")).encode("utf-8", "replace") + b"\n"


def _parsed(raw: bytes) -> Line | None:
    for decode in (logs.decode_event, logs.decode_record):
        with suppress(ValueError):
            decode(raw)
            line: Line = json.loads(raw)
            return line
    return None


def _renamed_log(path: Path, phrases: Phrases) -> Path:
    """Each line names its session, so a log's own name means nothing."""
    stem, _, rest = path.name.partition(".")
    telling = " ".join(word for word in words_of(stem) if len(word) > 3 or not word.isascii())
    if not rest.partition(".")[2] or phrases.mask_words(telling) == telling:
        return path
    new = path.with_name(f"{make_id('x', path.name)}.{rest}")
    with files.explained("rename", path):
        if new.exists():
            files.append(new, path.read_bytes())
            path.unlink()
        else:
            path.rename(new)
    return new
