"""Commit messages as evidence. A commit is known by its message and its author's time, which a rebase keeps."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import groupby

from memfs.distill.coding.commits import COMMITS, commit_message
from memfs.distill.coding.exchanges import Call
from memfs.projects.git import Commit, Repository
from memfs.records import Conversation, Event, Message, Record
from memfs.records.ledger import MASK
from memfs.records.progress import Progress
from memfs.store import Store
from memfs.store.capture import clean, sourced_id
from memfs.text.commits import without_trailers
from memfs.text.ids import fingerprint, make_id
from memfs.text.times import MONTHS, moment_of, offset_of, stamp
from memfs.wire.actions import action

LONGEST_MESSAGE = 20_000  # characters
MOST_FILES = 100  # that are kept of one commit
MOST_TIPS = 50
BATCH = 1000
FEWEST_TELLING = 5  # words
# A call may wait long for its permission, and two clocks may differ a little.
BEFORE, AFTER = timedelta(hours=12), timedelta(minutes=5)
WORD = re.compile(r"[^\W_]+")


def read_history(
    store: Store, project: str, repository: Repository, until: float | None, progress: Progress | None = None
) -> None:
    """Store what is new. Commits from `until` on wait, since the conversation that made them may be on its way."""
    tips, head = store.index.sources.state(project, "tips", []), repository.head()
    if not head or head in tips:
        return
    found = [each for each in repository.commits(head, tips) if _says_something(each)]
    ready = [each for each in found if until is None or each.committed.timestamp() < int(until)]
    calls = _Calls(store.index.events.calls_with("commit", project)) if ready else _Calls([])
    for done in range(0, len(ready), BATCH):
        with store.writing():
            _store(store, project, ready[done : done + BATCH], calls)
        if progress:
            progress("Reading commits", done, len(ready))
    if len(ready) == len(found):
        store.index.sources.keep(project, "tips", [*tips, head][-MOST_TIPS:])


def link_late_calls(store: Store, project: str, after: str) -> None:
    """A conversation may be imported after its commits were read."""
    index = store.index
    if not (calls := _Calls(index.events.calls_with("commit", project, after))).times:
        return
    commits = (event for event in index.events.from_folder(project) if event.kind == "commit")
    made = ((event, calls.maker_of(event.text, event.time, event.time)) for event in commits)
    store.append(
        _record(call.id, dict(known.body))
        for event, call in made
        if call and (known := index.records.last(event.id, "commit"))
    )


def message_of(event: Event) -> str:
    """Of a stored commit, or of the call that made one."""
    if event.kind == "commit":
        return without_trailers(event.text)
    return without_trailers(commit_message(Call(event, action(event.tool or "", event.text), True, None)))


class _Calls:
    """The calls of captured conversations that ran `git commit`, oldest first."""

    def __init__(self, events: Sequence[Event]) -> None:
        commands = ((event, action(event.tool or "", event.text).command) for event in events)
        self._calls = [
            (event, _words(command), _words(message_of(event)))
            for event, command in commands
            if COMMITS.search(command)
        ]
        self.times = [event.time for event, *_ in self._calls]

    def maker_of(self, message: str, written: str, committed: str) -> Event | None:
        """The last call that gave this whole message, since an earlier one will have failed."""
        start, end = stamp(moment_of(written) - BEFORE), stamp(moment_of(committed) + AFTER)
        near = self._calls[bisect_left(self.times, start) : bisect_right(self.times, end)]
        said = _words(without_trailers(message)) if near and MASK not in message else ""
        giving = [event for event, command, given in near if said.strip() and _gives(said, command, given)]
        return next((event for event in reversed(giving) if event.time <= committed), giving[0] if giving else None)


def _gives(said: str, command: str, given: str) -> bool:
    """One command may make several commits. But any command may hold a few words such as "add tests"."""
    return said == given or (said in command and len(said.split()) >= FEWEST_TELLING)


def _store(store: Store, project: str, commits: Sequence[Commit], calls: _Calls) -> None:
    """The events go first, so that a record never names one that is missing."""
    holders = {
        record.body["commit"]: record.target for record in store.index.records.naming("commit", map(_id_of, commits))
    }
    fresh = []
    for commit in (each for each in commits if _id_of(each) not in holders):
        call = calls.maker_of(clean(commit.message), stamp(commit.written), stamp(commit.committed))
        holders[_id_of(commit)] = call.id if call else _id_of(commit)
        fresh += [] if call else [commit]
    for conversation in _by_month(project, fresh):
        store.add(conversation)
    store.append(_record(holders[_id_of(commit)], _body(project, commit)) for commit in commits)


def _by_month(project: str, commits: Sequence[Commit]) -> Iterator[Conversation]:
    """A month is read by the writer as one conversation, and shown as one page."""
    ordered = sorted(commits, key=lambda commit: stamp(commit.written))
    for month, own in groupby(ordered, lambda commit: stamp(commit.written)[:7]):
        title = f"Commits to {project} in {MONTHS[int(month[5:]) - 1]} {month[:4]}"
        messages = tuple(map(_message, own))
        yield Conversation(session=f"commits-{project}-{month}", messages=messages, title=title, project=project)


def _message(commit: Commit) -> Message:
    """Whoever wrote it is not the person, so it can set them no rule."""
    files = ", ".join(commit.files[:3]) + (f" and {len(commit.files) - 3:,} more" if commit.files[3:] else "")
    return Message(
        role="system", kind="commit", name=commit.author, text=clean(commit.message)[:LONGEST_MESSAGE],
        time=stamp(commit.written), utc_offset=offset_of(commit.written), source_id=_source_of(commit),
        tool=f"commit {commit.hash[:7]}{files and ' of '}{files}",
    )  # fmt: skip


def _body(project: str, commit: Commit) -> dict[str, object]:
    files = [clean(file) for file in commit.files[:MOST_FILES]]
    return {"project": project, "commit": _id_of(commit), "hash": commit.hash, "files": files}


def _record(holder: str, body: dict[str, object]) -> Record:
    return Record(id=make_id("l", "commit", holder, body["hash"]), type="commit", target=holder, body=body)


def _says_something(commit: Commit) -> bool:
    """A merge's first line is git's own."""
    return bool(without_trailers(commit.message).partition("\n")[2].strip() if commit.is_merge else commit.message)


def _source_of(commit: Commit) -> str:
    return f"commit:{fingerprint(commit.written.timestamp(), commit.message, length=16)}"


def _id_of(commit: Commit) -> str:
    return sourced_id("", _source_of(commit))


def _words(text: str) -> str:
    """Without the quotes and escapes that a shell needs."""
    words = WORD.findall(text.replace("\\n", " "))
    return f" {' '.join(words)} "
