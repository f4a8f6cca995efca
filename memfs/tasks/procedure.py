"""What a finished task teaches: the steps that worked, the dead ends, and the proof."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from memfs.tasks.phases import TRIES
from memfs.tasks.skim import shape
from memfs.tasks.steps import Step

MOST_STEPS = 15
MOST_READS = 3
MOST_EDITS = 2
MOST_DEAD_ENDS = 8
MOST_CHECKS = 3


@dataclass(frozen=True, slots=True)
class Procedure:
    worked: tuple[tuple[str, Step], ...]  # each with the verb that introduces it
    left_out: int
    dead_ends: tuple[Step, ...]
    checks: tuple[Step, ...]  # those that passed after the last edit
    doubt: str  # why success is not proven, if it is not


def procedure(steps: Sequence[Step]) -> Procedure:
    scratch = _removed(steps)
    undone = _undone(steps)
    edits = [s for s in steps if s.activity == "edit" and not s.failed and s.node_id not in undone]
    edits = [step for step in edits if not (step.files and set(step.files) <= scratch)]
    last_edit = edits[-1].number if edits else 0
    latest = _last_of_each([step for step in steps if step.activity in TRIES])
    proofs = [step for step in latest if step.number > last_edit and not step.failed]
    checks = ([step for step in proofs if step.activity == "check"] or proofs[-1:])[-MOST_CHECKS:]
    mended = {step.summary for step in latest if not step.failed}
    early = [step for step in steps if edits and step.number < edits[0].number]
    symptom = [s for s in early if s.failed and s.activity in TRIES and s.summary in mended][-1:]

    changed = {file for step in edits for file in step.files}
    looks = [step for step in steps if step.activity == "look" and not step.failed]
    reads = _last_of_each([s for s in reversed(looks) if changed & set(s.files) or not edits])[-MOST_READS:]
    runs = [s for s in latest if not s.failed and s not in checks and not set(s.files) & scratch]
    ships = _last_of_each([step for step in steps if step.activity == "ship" and not step.failed])
    wanted = [
        *(("Reproduce the problem", step) for step in symptom),
        *(("Check", step) for step in checks),
        *(("Change", step) for step in reversed(_lasting(edits))),
        *(("Look", step) for step in reads),
        *(("Deliver", step) for step in ships[-2:]),
        *(("Run", step) for step in reversed(runs)),
    ]
    failures = {shape(step.outcome or step.summary): step for step in steps if step.failed and step not in symptom}
    failures |= {step.summary: replace(step, outcome="undone later") for step in steps if step.node_id in undone}
    return Procedure(
        worked=tuple(sorted(wanted[:MOST_STEPS], key=lambda pair: pair[1].number)),
        left_out=max(len(wanted) - MOST_STEPS, 0),
        dead_ends=tuple(sorted(failures.values(), key=lambda step: step.number)[-MOST_DEAD_ENDS:]),
        checks=tuple(checks),
        doubt=_doubt(latest, checks, last_edit),
    )


def _last_of_each(steps: Sequence[Step]) -> list[Step]:
    """One step for each command, or for each set of files that is read."""
    last: dict[object, Step] = {}
    for step in steps:
        key = step.files if step.files and step.activity == "look" else step.summary
        last.pop(key, None)
        last[key] = step
    return list(last.values())


def _lasting(edits: Sequence[Step]) -> list[Step]:
    """The last few edits of each file. Earlier ones were most often redone."""
    by_files: dict[object, list[Step]] = {}
    for step in edits:
        by_files.setdefault(step.files or step.summary, []).append(step)
    return sorted((step for steps in by_files.values() for step in steps[-MOST_EDITS:]), key=lambda step: step.number)


def _removed(steps: Sequence[Step]) -> set[str]:
    """Files that the agent wrote for itself and deleted again."""
    removed: set[str] = set()
    for step in steps:
        if step.activity == "edit":
            removed -= set(step.files)
        if step.command.startswith("rm ") and not step.failed:
            removed.update(step.command.partition("\n")[0].partition("&&")[0].split())
    return removed


def _undone(steps: Sequence[Step]) -> set[str]:
    """The edits to files that git restored afterwards."""
    undone, restored = set[str](), set[str]()
    for step in reversed(steps):
        if step.activity == "edit" and step.files and not step.failed and restored >= set(step.files):
            undone.add(step.node_id)
        elif step.command.startswith(("git checkout ", "git restore ")) and "--staged" not in step.command:
            restored.update(() if step.failed else step.command.partition("&&")[0].split())
    return undone


def _doubt(latest: Sequence[Step], checks: Sequence[Step], last_edit: int) -> str:
    if failing := [
        step for step in latest if step.failed and step.number > (checks[-1].number if checks else last_edit)
    ]:
        return f"The last try, step {failing[-1].number}, failed."
    if not checks:
        return "Nothing was run after the last change." if last_edit else "Nothing was run to check the result."
    return "" if checks[-1].activity == "check" else "No test was run; this command only ended without an error."
