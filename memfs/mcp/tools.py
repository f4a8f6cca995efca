"""What each tool does. An answer is wrapped in a tag, so that it is never taken for new evidence."""

import io
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from memfs.editing.revival import told
from memfs.editing.targets import not_an_id
from memfs.errors import MemfsError, NotFoundError
from memfs.mcp.caller import Caller
from memfs.mcp.schemas import checked
from memfs.records import Fact
from memfs.records.pages import PERSONA
from memfs.text.ids import PREFIX, short
from memfs.text.tags import tagged
from memfs.text.times import day
from memfs.text.tokens import clip, counted

if TYPE_CHECKING:
    from memfs.trace import Node

LARGEST_BUDGET = 8000  # tokens
ROOM = 12_000  # characters of one answer
AROUND = 150  # characters on each side of a quoted span
MOST_FACTS = 50
RAW = ("event", "step", "output", "note", "page", "source")


def answer(caller: Caller, name: str, arguments: Mapping[str, Any]) -> str:
    return ANSWERS[name](caller, **checked(name, arguments))


def recall(caller: Caller, query: str, budget: int = 1000, as_of: str | None = None) -> str:
    asking = {"exclude": ids} if (ids := caller.asking()) else {}
    found = caller.memory.recall(
        query, min(budget, LARGEST_BUDGET), as_of=as_of, prefer_project=caller.project, **asking
    )
    return tagged("recall", found.text)


def remember(
    caller: Caller, text: str, quote: str | None = None, source: str | None = None, subject: str | None = None,
    attribute: str | None = None, everywhere: bool = False,
) -> str:  # fmt: skip
    def store() -> str:
        fact = caller.memory.remember(
            text, subject=subject, attribute=attribute, sources=[source] if source else [], quote=quote,
            project=None if everywhere else caller.project, by=caller.by,
        )  # fmt: skip
        cited = ", ".join(map(short, fact.sources[1:]))
        if fact.waits:
            return tagged("result", f"{short(fact.id)} waits for the user to confirm it in the inbox: {fact.waits}.")
        return tagged("result", f"Remembered as {short(fact.id)}{cited and ', citing '}{cited}.")

    return caller.storing(store, None if source else quote)


def trace(caller: Caller, id: str, lines: str | None = None, grep: str | None = None, offset: int = 0) -> str:
    from memfs.tasks import excerpts, mermaid

    node = caller.memory.trace(id)
    if node.layer in RAW or node.id[:2] in ("s-", "w-") or lines or grep:
        head, text = [f"{node.layer} {short(node.id)} {node.label}{_file_of(node)}".strip()], caller.memory.read(id)
        text = mermaid.unescaped(text) if node.id[:2] == "c-" else text
        body = excerpts.page(excerpts.select(io.StringIO(text, newline="\n"), lines, grep), ROOM, offset)
        return tagged("trace", "\n".join([*head, body if text else "It is empty."]))
    tree = "\n".join(_tree(node))
    return tagged("trace", tree if len(tree) <= ROOM else tree[:ROOM] + "…\n[More: trace one of these ids.]")


def forget(caller: Caller, id: str) -> str:
    # `Memory.forget` also takes a page or a conversation, which is more than one call of an agent should undo.
    try:
        named = caller.memory.trace(id).id
    except NotFoundError:
        if not PREFIX.fullmatch(id) and (matching := caller.memory.forget(id, dry_run=True)):
            raise not_an_id(id, matching) from None
        raise
    if named[:2] not in ("f-", "p-") or named == PERSONA:
        raise MemfsError(f"{clip(id, 80)} is not a fact.", "Give an id that begins with f- or p-.")
    facts = caller.memory.forget(id, by=caller.by)
    lines = [f"Retracted {short(fact.id)}: {fact.text}" for fact in facts]
    return tagged("result", "\n".join([*lines, *map(told, facts.revived)]))


def history(caller: Caller, key: str) -> str:
    facts = caller.memory.history(key)
    more = [f"{counted(len(facts) - MOST_FACTS, 'fact')} more; name the key."] if len(facts) > MOST_FACTS else []
    return tagged("history", "\n".join([*map(_dated, facts[-MOST_FACTS:]), *more]) or "No fact has that key.")


def canvas(caller: Caller, finding: str | None = None, status: str | None = None, task: str | None = None) -> str:
    if not (name := task or caller.task):
        raise MemfsError("No task is open.", "Name one with `task`.")
    opened = caller.memory.task(name)

    def note() -> str:
        opened.note(finding, status=status)
        return tagged("result", "Noted.")

    return caller.storing(note, None) if finding or status else opened.canvas().prompt


def code(
    caller: Caller, action: str, target: str = "", depth: int = 2, budget: int = 1000, project: str | None = None
) -> str:
    budget, project = min(budget, LARGEST_BUDGET), project or caller.attached
    return tagged("code", caller.memory.code(action, target, project=project, depth=depth, budget=budget))


def write(caller: Caller, job: str | None = None, reply: str | Mapping[str, Any] | None = None) -> str:
    from memfs import writing

    if not caller.workspace:
        raise MemfsError("The writer's jobs are not given to agents here.", "`memfs write --use agent` allows it.")
    if (job is None) != (reply is None):
        raise MemfsError("`job` and `reply` go together.", "Give both, or neither.")
    told = [tagged("result", writing.submit(caller.workspace, job, reply))] if job and reply is not None else []
    following = writing.next_job(caller.workspace)
    return "\n".join([*told, writing.as_text(following) if following else tagged("result", "No job waits.")])


def _tree(node: "Node", indent: str = "") -> Iterator[str]:
    label = f" ({node.label}{_file_of(node)})" if node.label else ""
    yield f"{indent}{node.layer} {short(node.id)}{label}: {_words(node)}"
    yield from (f"{indent}  ({clip(note, 300)})" for note in node.notes)
    for child in node.children:
        yield from _tree(child, indent + "  ")


def _file_of(node: "Node") -> str:
    return f", {node.path}{f':{node.line}' if node.line else ''}" if node.layer == "source" else ""


def _words(node: "Node") -> str:
    if not node.span:
        return clip(node.text, 400)
    start, end = node.span
    before, after = node.text[max(0, start - AROUND) : start], node.text[end : end + AROUND]
    return clip(f"{'…' * (start > AROUND)}{before}»{node.text[start:end]}«{after}", 900)


def _dated(fact: Fact) -> str:
    until = f" to {day(fact.valid_until)}" if fact.valid_until else ""
    labels = " ".join(filter(None, (fact.status, fact.project, short(fact.id))))
    return f"- {day(fact.valid_from)}{until}: {clip(fact.text, 400)} ({labels})"


ANSWERS: dict[str, Callable[..., str]] = {
    tool.__name__: tool for tool in (recall, remember, trace, forget, history, canvas, code, write)
}
