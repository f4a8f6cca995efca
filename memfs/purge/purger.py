"""Carrying a purge out, and again whenever a merge brings the words back. Call these under the vault's lock."""

import json
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from memfs.errors import MemfsError
from memfs.pages.files import Pages
from memfs.purge import logs, names
from memfs.purge.masking import masked
from memfs.purge.pages import Sweep, surviving_words
from memfs.purge.plan import Purge, masked_damage
from memfs.purge.sought import Sought
from memfs.purge.tombstones import Survivor, Tombstones
from memfs.records import Record
from memfs.records.pages import transcript_key
from memfs.store import Store
from memfs.store.capture import purged_name, stored_name
from memfs.store.indexer import reread_events
from memfs.tasks.drawing import draw_stale, task_names
from memfs.tasks.skills import redraft
from memfs.text.ids import make_id
from memfs.vault import files
from memfs.vault.names import slug
from memfs.vault.scan import CONFLICT


def purge(pages: Pages, plan: Purge) -> None:
    """The tombstones go first, so a purge that is cut short ends when the vault is next opened."""
    store = pages.store
    store.index.work.purges.add(["scrub"])
    store.append(plan.tombstones)
    _mask(pages, Tombstones(store.index, plan.tombstones), plan.sought)


def enforce(pages: Pages) -> bool:
    """Apply the tombstones to whatever has come back, and return whether anything had. No other evidence changes."""
    store = pages.store
    tombstones = _all_tombstones(store)
    survivors, drawn = list(surviving_words(pages, tombstones)), set[str]()
    for raw in (raw for path in logs.log_files(store.vault) for raw in logs.raw_lines(path)):
        if tombstones.bear_on(raw) and (line := logs.parsed(raw)):
            survivors += tombstones.survivors(line)
            drawn |= {line["target"]} - tombstones.facts if tombstones.has_drawn(line) else set()
    for ref in tombstones.refs():
        with suppress(MemfsError):
            survivors += tombstones.survivors({"id": ref, "position": 0, "text": store.refs.read(ref)})
    survivors += [Survivor() for _ in _renamed(pages, tombstones)]
    if survivors:
        store.index.work.purges.add(["scrub"])
        store.append(Record(id=make_id("l", "purge", id), type="purge", target=id, body={"spans": []}) for id in drawn)
        texts, strings = ([each.text for each in survivors if each.is_string == kind] for kind in (False, True))
        sought, tombstones = Sought(texts, texts, strings), _all_tombstones(store)
        sought.orphans = names.orphans(store, sought, _sessions(store, tombstones), tombstones.spans)
        _mask(pages, tombstones, sought)
    for leftover in files.leftovers(store.vault.root):
        with files.explained("remove", leftover):
            leftover.unlink(missing_ok=True)
    return _redraw(pages, tombstones) or bool(survivors)


def _all_tombstones(store: Store) -> Tombstones:
    tombstones = Tombstones(store.index, store.index.records.of_type("purge"))
    tombstones.renamed.update(name for name in store.index.events.sessions() if name.startswith("purged-"))
    return tombstones


def _sessions(store: Store, tombstones: Tombstones) -> set[str]:
    noted = (record for id in tombstones.places if (record := store.index.records.get(id)))
    return {*(event.session for event in tombstones.events.values()), *(r.target for r in noted if r.type == "note")}


def _renamed(pages: Pages, tombstones: Tombstones) -> list[str]:
    """Those that still have their old names."""
    named = {*pages.store.index.events.sessions(), *task_names(pages)} if tombstones.renamed else set()
    return sorted(name for name in named if purged_name(name) in tombstones.renamed)


def _mask(pages: Pages, tombstones: Tombstones, sought: Sought) -> None:
    """Events and outputs go last: until then they hold the words, by which the pages are searched."""
    store, renamed = pages.store, _renamed(pages, tombstones)
    sessions = {*_sessions(store, tombstones), *renamed}
    Sweep(pages, sought, tombstones, sessions, renamed).run()
    store.index.work.canvases.add(sessions)
    paths = []
    for old in logs.log_files(store.vault):
        path = _renamed_log(old, renamed)
        logs.rewrite(path, lambda data: b"".join(_masked_lines(data, tombstones, sought)))
        paths += [each.relative_to(store.vault.root).as_posix() for each in (old, path)]
    for ref in tombstones.refs():
        logs.rewrite(store.vault.file(store.refs.path(ref)), partial(_masked_ref, tombstones, ref))
    store.read_logs(sorted({path for path in paths if not CONFLICT.search(path)}))
    # A mask in mid-output changes no line of a log, and a passage is searched under its document's title.
    titled = {event.session for event in tombstones.events.values() if event.title}
    passages = (e.id for name in titled for e in store.index.events.of_session(name) if e.kind == "note")
    reread_events(store.vault, store.index, [*tombstones.events, *passages])
    keys = {transcript_key(stored_name(store.index, e.session), e.position) for e in tombstones.events.values()}
    store.index.work.transcripts.add(keys)
    for name in renamed:
        store.index.work.canvases.done(name)


def _redraw(pages: Pages, tombstones: Tombstones) -> bool:
    """Canvases and untouched skills are made again from the masked logs. Return whether one had changed."""
    index = pages.store.index
    tasks = {event.session for node in tombstones.steps if (event := index.events.get(node))}
    ids = [make_id(letter, task) for task in tasks for letter in "ck"]
    before = list(map(pages.text, ids))
    index.work.canvases.add(tasks)
    draw_stale(pages)
    for task in sorted(tasks):
        redraft(pages, task)
    return before != list(map(pages.text, ids))


def _masked_ref(tombstones: Tombstones, ref: str, data: bytes) -> bytes:
    return masked(data.decode("utf-8", "replace"), tombstones.spans[ref]).encode()


def _masked_lines(data: bytes, tombstones: Tombstones, sought: Sought) -> Iterator[bytes]:
    for raw in data.splitlines(keepends=True):
        if not (line := logs.parsed(raw)):
            yield masked_damage(raw, sought)
        elif not (tombstones.renamed or tombstones.bear_on(raw)) or (new := tombstones.apply(json.loads(raw))) == line:
            yield raw
        else:
            yield json.dumps(new, ensure_ascii=False, separators=(",", ":")).encode("utf-8", "replace") + b"\n"


def _renamed_log(path: Path, renamed: Collection[str]) -> Path:
    """Each line names its session, so a log's own name means nothing."""
    stem, _, rest = path.name.partition(".")
    if not rest.partition(".")[2] or stem not in map(slug, renamed):
        return path
    new = path.with_name(f"{make_id('x', path.name)}.{rest}")
    with files.explained("rename", path):
        if new.exists():
            files.append(new, path.read_bytes())
            path.unlink()
        else:
            path.rename(new)
    return new
