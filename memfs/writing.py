"""The writer as the doors use it: on request, pulled by an agent, or in the background. Pages follow each time."""

import json
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from memfs.errors import MemfsError, TooLargeError
from memfs.providers.chat import object_in
from memfs.records.progress import Progress
from memfs.workspace import Workspace
from memfs.writer import running, state
from memfs.writer.jobs import LONGEST_REPLY, Job, Jobs
from memfs.writer.running import Written
from memfs.writer.stages import Taken


def jobs_of(workspace: Workspace) -> Jobs:
    return Jobs(workspace.store, int(workspace.settings().writer_job_tokens), folders=workspace.projects.folders())


def write(workspace: Workspace, progress: Progress | None = None, again: bool = False) -> Written:
    workspace.follow(progress)
    try:
        written = running.write(workspace.store, workspace.settings(), workspace.projects.folders(), progress, again)
    except KeyboardInterrupt:
        workspace.publisher.publish()
        raise
    workspace.catch_up(progress)
    return written


def next_job(workspace: Workspace) -> Job | None:
    """Pages follow once no job is left, so that they are not written over and over on the way."""
    workspace.follow_if_due()
    if not (job := workspace.current(jobs_of(workspace).next)):
        workspace.current(workspace.catch_up)
    return job


def as_text(job: Job) -> str:
    return f"{job.prompt}\nThe job's id is {job.id}. Its reply's JSON schema: {json.dumps(job.schema)}"


def submit(workspace: Workspace, id: str, reply: str | Mapping[str, Any]) -> str:
    """Take in a pulled job's reply, and say what came of it."""
    if isinstance(reply, str) and len(reply) > LONGEST_REPLY:
        raise TooLargeError(f"A reply has at most {LONGEST_REPLY:,} characters.", "Shorten it.")
    if (data := object_in(reply) if isinstance(reply, str) else reply) is None:
        raise MemfsError("The reply is not a JSON object.", "The job is still yours: submit it again.")
    return _told(workspace.current(lambda: jobs_of(workspace).submit(id.strip().lower(), data)))


def write_quietly(workspace: Workspace) -> bool:
    """Return whether any job was done."""
    settings = workspace.settings()
    if not settings.writes_unasked:
        return False
    if done := workspace.current(
        lambda: running.write_quietly(workspace.store, settings, workspace.projects.folders())
    ).jobs:
        workspace.current(workspace.catch_up)
    return bool(done)


def write_when_quiet(workspace: Workspace) -> None:
    """Stay until each conversation that is going on has gone quiet and been read. One process a vault waits."""
    with suppress(TimeoutError), state.lock(workspace.vault, "waiting").acquire(blocking=False):
        while workspace.path.is_dir():
            if write_quietly(workspace):
                continue  # another conversation may have gone quiet meanwhile
            if (seconds := running.seconds_until_quiet(workspace.store, workspace.settings())) is None:
                return
            time.sleep(seconds + 1)


def _told(taken: Taken | None) -> str:
    if taken is None:
        return "That job was done already, and counts once."
    counts = {
        "proposed": taken.proposed,
        "kept": taken.kept,
        "waiting in the inbox": taken.held,
        "dropped": taken.dropped,
    }
    facts = ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)
    facts += f" ({'; '.join(taken.reasons)})" if taken.reasons else ""
    return " ".join(filter(None, ["Taken.", facts and f"{taken.noun}: {facts}.", running.WEAK * taken.untrusted]))
