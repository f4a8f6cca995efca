"""How a vault's writer stands. Reading it takes no lease, starts no job and calls no model."""

from dataclasses import dataclass

from memfs.health import WriterStatus, writer_status
from memfs.vault import problems
from memfs.workspace import Workspace
from memfs.writer import activity, state
from memfs.writer.activity import WrittenLine
from memfs.writer.running import PART


@dataclass(frozen=True, slots=True)
class WriterReport:
    status: WriterStatus
    problem: str | None  # why its last run ended early
    paused_until: str | None  # for background work, after that
    changes: list[WrittenLine]
    rejections: list[WrittenLine]
    dropped: dict[str, int]  # proposals that never reached the check, by reason


def report(workspace: Workspace) -> WriterReport:
    def read() -> WriterReport:
        index, paused = workspace.store.index, state.read(workspace.vault).paused_until
        problem = next((each for each in problems.read(workspace.path) if each.startswith(PART)), None)
        return WriterReport(
            writer_status(workspace), problem, paused if paused > workspace.store.now() else None,
            activity.changes(index), activity.rejections(index), index.records.dropped(),
        )  # fmt: skip

    return workspace.current(read)
