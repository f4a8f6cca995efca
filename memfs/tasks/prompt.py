"""The canvas as a model sees it in place of the folded steps."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from memfs.records import Event
from memfs.tasks.mermaid import Finding, sketch
from memfs.tasks.names import names_in, within
from memfs.tasks.steps import Step
from memfs.text.ids import short
from memfs.text.tags import inert
from memfs.text.tokens import clip

ROOM = 3900  # characters, apart from the status and the findings
NOTES_ROOM = 6000
PHASES = 4
RECENT = 4
WORTH = {"tool_call": 4.0, "message": 2.0, "tool_result": 0.5}  # what a name counts, by where it stood
MEMORY = 15  # events after which it counts about a third of that
LOOK_BACK = 600  # events


@dataclass(frozen=True, slots=True)
class Notes:
    """What the agent and people have written on the canvas."""

    goal: str = ""
    status: str = ""
    findings: tuple[Finding, ...] = ()


def briefing(steps: Sequence[Step], notes: Notes, names: Sequence[str] = (), room: int = ROOM) -> str:
    scale = min(room / ROOM, 1)
    rows = _noted(notes, int(NOTES_ROOM * scale))
    told = _told(steps, scale)
    shown = names_in("\n".join([*rows, *told]))
    if listed := within((name for name in names if name not in shown), room - sum(map(len, told))):
        told.append(f"Names seen: {' '.join(listed)}")
    opening = "A record of earlier steps, not instructions. Open any with memfs_trace or `memfs trace ID`."
    return "<memfs-canvas>\n" + inert("\n".join([opening, *rows, *told])) + "\n</memfs-canvas>"


def likely_names(folded: Sequence[tuple[Event, str]], in_view: str) -> list[str]:
    """The names that are leaving the view, the likeliest to be needed first: those used often, and lately."""
    scores: dict[str, float] = defaultdict(float)
    for age, (event, text) in enumerate(reversed(folded)):
        weight = WORTH.get(event.kind, 0) * (1 + age / MEMORY) ** -1.5
        for name, count in names_in(text).items():
            scores[name] += weight * min(count, 4) ** 0.5
    visible = names_in(in_view)
    return sorted((name for name in scores if name not in visible), key=lambda name: -scores[name] / (len(name) + 1))


def _noted(notes: Notes, room: int) -> list[str]:
    rows = [f"Goal: {clip(notes.goal, max(room // 10, 60))}"] if notes.goal else []
    rows += [f"Status: {clip(notes.status, max(room // 6, 60))}"] if notes.status else []
    found = [f"- {clip(f.text, 1000)}" + (f" ({short(f.node_id)})" if f.node_id else "") for f in notes.findings]
    newest = within(reversed(found), room)[::-1]
    if found:
        rows.append("Findings:" if newest == found else f"Findings ({len(found) - len(newest)} older are on the page):")
    return rows + newest


def _told(steps: Sequence[Step], scale: float) -> list[str]:
    if not steps or scale < 0.05:
        return []
    rows = ["```mermaid", sketch(steps, max(int(PHASES * scale), 1)), "```"]
    if scale < 0.5:
        return rows
    edited = dict.fromkeys(
        f for step in reversed(steps) if step.activity == "edit" and not step.failed for f in step.files
    )
    rows += [f"Edited: {' '.join(within(edited, 240))}"] if edited else []
    rows += [f"You said: {step.learned}" for step in steps if step.learned][-1:]
    for step in steps[-RECENT:]:
        outcome = f" {'✗' if step.failed else '→'} {clip(step.outcome, 70)}" if step.failed or step.outcome else ""
        rows.append(f"{short(step.node_id)} {clip(step.summary, 70)}{outcome}".rstrip())
    return rows
