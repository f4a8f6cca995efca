"""Doing the jobs with this machine's model: on request, or in the background under a daily cap."""

import logging
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from memfs.config import MachineSettings
from memfs.errors import MemfsError, ProviderError
from memfs.projects.folder import Folder
from memfs.providers.chat import Chat, CutOffError, LimitError, ReplyError, SlowError
from memfs.providers.chats import writer_for
from memfs.records.progress import Progress
from memfs.store import Store
from memfs.store.wikis import wiki_id
from memfs.text.times import moment_of, stamp
from memfs.text.tokens import counted, estimate_tokens
from memfs.vault import problems
from memfs.writer import state
from memfs.writer.condensing import Selection
from memfs.writer.jobs import Job, Jobs

PART = "the writer"  # what `status` calls it
INSTRUCTIONS = "You keep a person's long-term memory. Do the job that follows, and reply with one JSON object."
PATIENCE = 6  # jobs in a row without a usable reply, before the run gives up
MOST_UNTRUSTED = 3  # checks whose controls the model fails
QUIET = timedelta(minutes=10)  # after which a conversation is read in the background
RECENT = timedelta(days=7)  # older history is read only on request, since that shows its price first
PAUSE = timedelta(hours=1)  # of background work after a failure
CHOOSE = "Choose one with `memfs write --use claude`; docs/writer.md lists the others."
WEAK = "The model misjudges lines whose verdict is known, so what it wrote waits in the inbox."

log = logging.getLogger("memfs")


@dataclass(slots=True)
class Written:
    jobs: int = 0
    facts: int = 0  # and paragraphs, that passed the check
    dropped: int = 0
    tokens: int = 0
    problem: str | None = None  # why some work still waits


def write(
    store: Store, settings: MachineSettings, folders: Sequence[Folder], progress: Progress | None, again: bool
) -> Written:
    """Do all that waits, whatever it costs."""
    chat, jobs = _model(store, settings), Jobs(store, int(settings.writer_job_tokens), folders=folders)
    if again:
        jobs.reread()
    with state.changing(store.vault) as held:
        held.set_aside.clear()
    return _Run(store, chat, jobs).alone(progress, lambda job: True)


def distill(store: Store, settings: MachineSettings, progress: Progress | None = None) -> Written:
    """`distiller: model`. It is consent neither to read older history nor to send the agent's calls."""
    chat = _model(store, settings)
    with state.changing(store.vault) as held:
        clocks = [clock for clock in (held.owed_from, store.index.events.pending_from()) if clock is not None]
        held.owed_from = owed = min(clocks, default=None)
        held.set_aside.clear()
    selection = Selection(stored_from="~" if owed is None else owed, calls=settings.writer not in (None, "off"))
    written = _Run(store, chat, Jobs(store, int(settings.writer_job_tokens), selection)).alone(progress, lambda _: True)
    with state.changing(store.vault) as held:
        held.owed_from = held.owed_from if store.index.events.unread(stored_from=held.owed_from or "") else None
    return written


def write_quietly(store: Store, settings: MachineSettings, folders: Sequence[Folder]) -> Written:
    """Only recent conversations and begun wikis, once they have gone quiet, and while the day's tokens last."""
    chat = writer_for(settings) if settings.writes_unasked else None
    if not chat or state.read(store.vault).paused_until > store.now():
        return Written()

    def affordable(job: Job) -> bool:
        spent = state.read(store.vault).spent.get(store.now()[:10], 0)
        return spent + estimate_tokens(job.prompt) <= int(settings.writer_daily_tokens)

    now = moment_of(store.now())
    begun = [each for each in folders if store.index.records.last(wiki_id(each.project), "planned")]
    quiet = [each for each in begun if each.last_changed <= stamp(now - QUIET)]
    jobs = Jobs(store, int(settings.writer_job_tokens), Selection((stamp(now - RECENT), stamp(now - QUIET))), quiet)
    return _Run(store, chat, jobs).alone(None, affordable)


def seconds_until_quiet(store: Store, settings: MachineSettings) -> float | None:
    """Until background work can read a conversation that is still going on. None if there is none to wait for."""
    if not settings.writes_unasked:
        return None
    now = moment_of(store.now())
    waits = (moment_of(last) + QUIET - now for last in store.index.events.unread().values())
    return min((wait.total_seconds() for wait in waits if timedelta() < wait <= QUIET), default=None)


def seconds_until_more(store: Store, settings: MachineSettings) -> float | None:
    """The same, or else until it should try again what a failure or the day's cap has left."""
    if (quiet := seconds_until_quiet(store, settings)) is not None or not settings.writes_unasked:
        return quiet
    recent = stamp(moment_of(store.now()) - RECENT)
    return (
        PAUSE.total_seconds()
        if any(recent <= last <= store.now() for last in store.index.events.unread().values())
        else None
    )


def _model(store: Store, settings: MachineSettings) -> Chat:
    store.vault.require_writable()
    if not (chat := writer_for(settings)):
        pulling = "An agent does the writer's jobs here.", "It takes them with `memfs write --next`."
        raise MemfsError(*(pulling if settings.chosen_writer else ("No writer is chosen.", CHOOSE)))
    return chat


class _Run:
    def __init__(self, store: Store, chat: Chat, jobs: Jobs) -> None:
        self._store, self._chat, self._jobs, self._written = store, chat, jobs, Written()
        self._failures = self._untrusted = 0
        self._failure: object = None
        self._answered: deque[str] = deque(maxlen=PATIENCE)

    def alone(self, progress: Progress | None, affordable: Callable[[Job], bool]) -> Written:
        """One process at a time, so that no job is paid for twice, and a killed one holds nothing."""
        lock = state.lock(self._store.vault, "writing")
        with suppress(TimeoutError):
            lock.acquire(timeout=0.5)  # another process may hold it for an instant, to see whether it is taken
        if not lock.is_locked:
            return Written(problem="Another process is doing the writer's jobs.")
        try:
            self._loop(progress, affordable)
        finally:
            lock.release()
        return self._ended()

    def _loop(self, progress: Progress | None, affordable: Callable[[Job], bool]) -> None:
        expected = self._jobs.estimate().jobs if progress else 0
        while self._failures < PATIENCE and (job := self._jobs.next(pulled=False)):
            if not affordable(job):
                self._jobs.give_back(job.id)
                return
            if job.mark in self._answered:  # a fault in memfs must not spend a plan by going in circles
                self._jobs.give_back(job.id, strikes=2)
                self._failure, self._failures = "A job came again after it was done.", self._failures + 1
                continue
            if progress:
                progress("Writing", self._written.jobs, max(expected, self._written.jobs + 1))
            before = self._chat.spent
            try:
                self._do(job)
            finally:
                self._written.tokens += self._chat.spent - before
                with state.changing(self._store.vault) as held:
                    held.spend(self._store.now(), self._chat.spent - before)

    def _do(self, job: Job) -> None:
        try:
            taken = self._jobs.submit(job.id, self._chat.reply(INSTRUCTIONS, job.prompt, job.schema), self._chat.model)
        except ProviderError as error:
            # A bad reply is about one job. A limit, or a model that cannot be reached, would meet them all.
            own = isinstance(error, ReplyError)
            self._jobs.give_back(job.id, 2 if isinstance(error, CutOffError | SlowError) else int(own))
            self._failure, self._failures = error, self._failures + 1 if own else PATIENCE
            return
        self._failures, self._written.jobs = 0, self._written.jobs + 1
        self._answered.append(job.mark)
        if taken:
            self._written.facts += taken.kept
            self._written.dropped += taken.dropped
            self._untrusted += taken.untrusted
            self._failures = PATIENCE if self._untrusted >= MOST_UNTRUSTED else 0

    def _ended(self) -> Written:
        with state.changing(self._store.vault) as held:
            stopped, aside = self._failures >= PATIENCE, len(held.set_aside)
            held.paused_until = stamp(moment_of(self._store.now()) + PAUSE) if stopped else ""
        if self._untrusted and not isinstance(self._failure, LimitError):
            self._written.problem = f"{WEAK} Choose a stronger one, and run `memfs write --again`."
        elif stopped or (aside and self._failure):
            left = "" if stopped else f" {counted(aside, 'piece')} of work failed even alone."
            self._written.problem = f"{self._failure}{left} Nothing is lost: `memfs write` goes on from there."
        if self._written.problem:
            problems.record(self._store.vault.root, PART, self._written.problem)
        elif self._written.jobs and not aside:
            problems.clear(self._store.vault.root, PART)
        return self._written
