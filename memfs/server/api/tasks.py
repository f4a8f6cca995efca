"""Routes for short-term memory: tasks, their canvases, and the skills drawn from them."""

from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Path
from pydantic import Field

from memfs.errors import NotFoundError
from memfs.records.pages import SkillStatus
from memfs.server.api.acts import Messages, Name, Target
from memfs.server.api.common import (
    LONGEST_NAME,
    Body,
    Caller,
    Growing,
    Id,
    Owned,
    Paged,
    Paging,
    VaultName,
    Viewed,
    router,
)
from memfs.server.views import View, WholeView
from memfs.tasks import Canvas, Step
from memfs.tasks.mermaid import Box
from memfs.tasks.skills import Skill, judge
from memfs.text.tokens import clip

routes = router("tasks")
TaskName = Annotated[str, Path(max_length=LONGEST_NAME)]


class Output(Body):
    task: Name
    output: str
    tool: Name = "tool"
    arguments: Any = None
    call_id: Name | None = None
    failed: bool = False


class History(Body):
    task: Name
    messages: Messages
    max_tokens: Annotated[int, Field(ge=1, le=1 << 30)] | None = None


class Note(Body):
    task: Name
    finding: str | None = None
    status: str | None = None
    goal: str | None = None
    node_id: Name | None = None


class Verdict(Target):
    status: SkillStatus = "accepted"


class Ending(Body):
    task: Name
    summary: str = ""


@dataclass(frozen=True)
class Shown:
    text: str  # for the model, in the output's place


@dataclass(frozen=True)
class Compacted:
    messages: list[Any]


@dataclass(frozen=True, kw_only=True)
class Summary:
    task: str
    title: str
    path: str | None
    goal: str
    status: str
    steps: int
    tokens_saved: int


@dataclass(frozen=True, kw_only=True)
class Drawn(Summary):
    findings: tuple[str, ...]
    prompt: str
    mermaid: str
    nodes: dict[str, tuple[str, ...]]  # from a box of `mermaid` to its node_ids, the telling one first
    phases: tuple[Box, ...]  # the same boxes, as data


@routes.get("/canvases")
def canvases(view: Viewed, paging: Paging) -> Paged[Summary]:
    """Every task, the latest first, and the tokens that offloading saved it."""
    page = paging.of(view.tasks())
    items = [_summary(view, view.drawn(task)) for task in page.items] if isinstance(view, WholeView) else []
    return Paged(items, page.total, page.next_offset)


@routes.get("/canvases/{task:path}")
def canvas(view: Viewed, task: TaskName) -> Drawn:
    """One task's canvas, by the task's name or its page's id."""
    return _drawn(*_found(view, task))


@routes.get("/steps/{task:path}")
def steps(view: Viewed, paging: Paging, task: TaskName) -> Paged[Step]:
    """A task's steps, in order. /api/read opens a step's output by its `node_id`."""
    whole, found = _found(view, task)
    return paging.of(whole.memory.task(found.task).steps)


@routes.post("/offload")
def offload(own: Growing, body: Output) -> Shown:
    """Store a tool's output, and get what to show the model: a small one as it is, else a digest."""
    return Shown(own.memory.task(body.task).offload(**body.model_dump(exclude={"task"})))


@routes.post("/compact")
def compact(own: Growing, body: History) -> Compacted:
    """The whole history in, the messages to send out."""
    return Compacted(own.memory.task(body.task).compact(body.messages, max_tokens=body.max_tokens))


@routes.post("/note")
def note(own: Growing, body: Note) -> Drawn:
    """Write a finding, the status or the goal on a canvas."""
    task = own.memory.task(body.task)
    task.note(**body.model_dump(exclude={"task"}))
    return _drawn(own, task.canvas())


@routes.post("/finish")
def finish(own: Growing, body: Ending) -> Drawn:
    """Mark a task as done, and draft a skill from it."""
    task = own.memory.task(body.task)
    task.finish(body.summary)
    return _drawn(own, task.canvas())


@routes.get("/skills")
def skills(view: Viewed, paging: Paging) -> Paged[Skill]:
    """The skills, drafts included."""
    return paging.of(view.skills())


@routes.get("/skills/{id}")
def skill(caller: Caller, id: Id, vault: VaultName = None) -> Skill:
    """One skill, by its id or its name."""
    return caller.find(lambda view: view.skill(id), vault)


@routes.post("/accept")
def accept_skill(own: Owned, body: Verdict) -> Skill:
    """Let recall offer a skill. Another `status` rejects it, or makes it a draft again."""
    return own.workspace.current(lambda: judge(own.workspace.pages, body.id, body.status))


def _found(view: View, task: str) -> tuple[WholeView, Canvas]:
    if isinstance(view, WholeView) and (found := view.canvas(task)):
        return view, found
    raise NotFoundError(f"No task is named `{clip(task, 80)}`.", "/api/canvases lists them.")


def _summary(view: WholeView, canvas: Canvas) -> Summary:
    return Summary(
        task=canvas.task, title=canvas.title, path=canvas.path, goal=canvas.goal, status=canvas.status,
        steps=canvas.steps, tokens_saved=view.memory.task(canvas.task).tokens_saved,
    )  # fmt: skip


def _drawn(view: WholeView, canvas: Canvas) -> Drawn:
    more = {name: getattr(canvas, name) for name in ("findings", "prompt", "mermaid", "nodes", "phases")}
    return Drawn(**vars(_summary(view, canvas)), **more)
