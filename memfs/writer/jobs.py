"""The queue of jobs. What waits is worked out from the ledger each time, and only leases are stored."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial
from typing import Any, ClassVar

from memfs.distill import pipeline
from memfs.errors import NotFoundError
from memfs.projects.folder import Folder
from memfs.providers.chat import Schema
from memfs.records import Record
from memfs.records.ledger import WRITER
from memfs.store import Store
from memfs.text.ids import fingerprint, make_id
from memfs.text.tags import tagged
from memfs.text.times import moment_of, stamp
from memfs.text.tokens import estimate_tokens
from memfs.writer import reading, state
from memfs.writer.arranging import ARRANGE
from memfs.writer.checking import CHECK
from memfs.writer.condensing import EVERYTHING, Selection
from memfs.writer.filing import FILE
from memfs.writer.portraying import PORTRAY
from memfs.writer.reading import READ
from memfs.writer.stages import Piece, Reply, Stage, Taken
from memfs.writer.state import Lease, State
from memfs.writer.wiki import wiki_jobs, wiki_stages

LEASE = timedelta(minutes=30)
NEARLY_FULL = 0.85
LONGEST_REPLY = 1_000_000  # characters
# New lines are checked first, so that the next read job sees them.
STAGES: tuple[Stage[Any], ...] = (CHECK, READ, FILE, ARRANGE, PORTRAY)
# Fitted to the runs in docs/writer.md. A chat holds more facts than coding work of the same length.
JOBS_A_READ, LAST_JOBS, TOKENS_A_JOB = 2.6, 3, 2200
AT_WORK, IN_CHAT = 1.6, 2.4  # further tokens, in and out, for each token of condensed conversation


@dataclass(frozen=True, slots=True)
class Job:
    JSON_FIELDS: ClassVar = ("id", "kind", "prompt", "schema")

    id: str
    kind: str
    prompt: str
    schema: Schema
    mark: str  # the same for the same work


@dataclass(frozen=True, slots=True)
class Estimate:
    conversations: int
    jobs: int
    tokens: int
    wiki: int = 0  # of the jobs


class Jobs:
    def __init__(
        self, store: Store, tokens: int, selection: Selection = EVERYTHING, folders: Sequence[Folder] = ()
    ) -> None:
        """`folders` are those whose wikis are written."""
        self._store, self._tokens, self._folders = store, tokens, folders
        bounded = replace(READ, waiting=partial(reading.waiting, selection=selection))
        stages = (*STAGES, *wiki_stages(folders, tokens))
        self._stages = {stage.name: bounded if stage is READ else stage for stage in stages}

    def next(self, *, pulled: bool = True) -> Job | None:
        """Lease a job. None if nothing waits, or if what waits must follow a job that is out."""
        store = self._store
        store.vault.require_writable()
        pipeline.distill(store)  # what the rules make of a turn must be there for the writer to take its place
        with state.changing(store.vault) as held:
            while True:
                with store.index.db.transaction(write=False):  # a purge must not come between a text and its seal
                    if not (found := self._plan(held, pulled)):
                        return None
                    stage, pieces = found
                    text, shown = stage.prompt(store, [piece.item for piece in pieces])
                moment = store.vault.device, store.index.records.latest_clock()
                id = make_id("j", stage.name, *moment, pieces[0].keys[0], len(pieces))
                if not text:
                    with store.writing():
                        stage.take(store, Reply(id, shown, {}, WRITER))
                    continue
                keys = list(dict.fromkeys(key for piece in pieces for key in piece.keys))
                until = stamp(moment_of(store.now()) + LEASE) if pulled else ""
                firsts = [piece.keys[0] for piece in pieces]
                held.leases[id] = Lease(stage.name, keys, firsts, shown, estimate_tokens(text), until)
                held.done = [each for each in held.done if each != id]
                return Job(id, stage.kind, tagged("job", text.strip()), stage.schema, fingerprint(text, *firsts))

    def submit(self, id: str, data: Mapping[str, Any], by: str = "agent") -> Taken | None:
        """Take a reply in. None if the job was done already. After a `ReplyError` the job is still out."""
        store = self._store
        with state.changing(store.vault) as held:
            if id in held.done:
                return None
            if not (lease := held.leases.get(id)):
                raise NotFoundError(f"No job with the id {id[:40]} is out.", "`memfs write --next` hands out the next.")
            with store.writing():
                taken = self._stages[lease.stage].take(store, Reply(id, lease.shown, data, by))
            del held.leases[id]
            held.done.append(id)
            held.strikes = {key: count for key, count in held.strikes.items() if key not in lease.pieces}
            if lease.until:
                held.spend(store.now(), lease.tokens + estimate_tokens(str(data)))
        return taken

    def give_back(self, id: str, strikes: int = 0) -> None:
        """With strikes, its pieces go to the end of the queue, and from the second on into ever smaller jobs."""
        with state.changing(self._store.vault) as held:
            if (lease := held.leases.pop(id, None)) and strikes:
                if len(lease.pieces) == 1 and lease.pieces[0] in held.strikes:
                    held.set_aside += lease.pieces
                held.strikes |= {key: held.strikes.get(key, 0) + strikes for key in lease.pieces}

    def reread(self) -> None:
        self._store.append([Record(type="reread", target=WRITER)])
        with state.changing(self._store.vault) as held:
            held.set_aside.clear()

    def estimate(self, again: bool = False) -> Estimate:
        """Of reading all that waits, with the checking and arranging that will follow."""
        sessions, shown, tokens = set(), 0, 0.0
        for piece in (each for each in reading.waiting(self._store, Selection(again=again)) if each.tokens):
            sessions.add(piece.run)
            shown += piece.tokens
            tokens += piece.tokens * (AT_WORK if piece.item.events[0].project else IN_CHAT)
        jobs = round(-(-shown // max(self._tokens, 1)) * JOBS_A_READ) + LAST_JOBS if shown else 0
        wiki = wiki_jobs(self._store, self._folders)
        return Estimate(len(sessions), jobs + wiki, round(tokens) + jobs * TOKENS_A_JOB + wiki * self._tokens, wiki)

    def _plan(self, held: State, pulled: bool) -> tuple[Stage[Any], list[Piece[Any]]] | None:
        now, running = self._store.now(), pulled and state.is_running(self._store.vault)
        out = [lease for lease in held.leases.values() if (lease.until > now if lease.until else running)]
        taken = {*held.set_aside, *(key for lease in out for key in lease.keys)}
        struck = None
        for stage in self._stages.values():
            # Pages are arranged from all that there is to say, so those jobs wait for the ones before them.
            earlier = list(self._stages)[: list(self._stages).index(stage.name)]
            if stage.kind == "arrange" and (struck or any(lease.stage in earlier for lease in out)):
                break
            free = (piece for piece in stage.waiting(self._store) if taken.isdisjoint(piece.keys))
            pieces, strikes = self._packed(free, held.strikes)
            if pieces and not strikes:
                return stage, pieces
            struck = struck or ((stage, pieces) if pieces else None)
        return struck

    def _packed(self, pieces: Iterable[Piece[Any]], strikes: Mapping[str, int]) -> tuple[list[Piece[Any]], int]:
        """A job of the first pieces among those that have failed least."""
        jobs: dict[int, list[Piece[Any]]] = {}
        used, full = Counter[int](), set[int]()
        for piece in pieces:
            count = strikes.get(piece.keys[0], 0)
            job = jobs.setdefault(count, [])
            if count not in full and (not job or job[0].group == piece.group):
                room = self._tokens >> max(count - 1, 0)
                goes_on = not job or piece.run == job[-1].run or used[count] < NEARLY_FULL * room
                if not job or (goes_on and used[count] + piece.tokens < room):
                    job.append(piece)
                    used[count] += piece.tokens or 1
                else:
                    full.add(count)
            if 0 in full:
                break
        return (jobs[min(jobs)], min(jobs)) if jobs else ([], 0)
