"""A task: one agent run's short-term memory."""

import functools
import io
import logging
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any, Concatenate, ParamSpec, TypeVar, overload

from memfs.errors import MemfsError, StorageError, TooLargeError
from memfs.pages.files import Pages
from memfs.records import Event, Message
from memfs.store.capture import clean, session_name
from memfs.tasks import excerpts, tools
from memfs.tasks.canvas import Note
from memfs.tasks.compaction import Compaction
from memfs.tasks.digest import SHOWN_WHOLE, digest
from memfs.tasks.drawing import Canvas, Drawing
from memfs.tasks.journal import Journal
from memfs.tasks.shell import Command, Ran
from memfs.tasks.steps import Step
from memfs.tasks.wrapping import Function, as_text, recorded
from memfs.text.ids import short
from memfs.text.redact import redact_chunks
from memfs.text.tags import inert
from memfs.text.tokens import CHARS_PER_TOKEN, TokenCounter, clip, estimate_tokens, one_line
from memfs.wire.apis.base import TRACE
from memfs.wire.messages import history

LONGEST_NOTE = 1000  # characters
ANSWER_ROOM = SHOWN_WHOLE - 200  # so that an answer never becomes a digest itself
DRAWN_EACH_STEP = 100  # a longer task's page is rewritten less often, and may lag by 2% of its steps

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Method = Callable[Concatenate["Task", Arguments], Result]

log = logging.getLogger("memfs")


def _recovering(method: "Method[Arguments, Result]") -> "Method[Arguments, Result]":
    """A damaged index is rebuilt, and must not end an agent's run."""

    @functools.wraps(method)
    def call(self: "Task", /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        return self._store.recovering(lambda: method(self, *args, **kwargs), self._sync)

    return call


class Task:
    """Get one from `Memory.task`. Its steps, folds and notes are in the vault, so it resumes by its name."""

    def __init__(self, pages: Pages, name: str, sync: Callable[[], object], finished: Callable[[str], object]) -> None:
        self.name = session_name(name)
        self._store, self._sync, self._finished = pages.store, sync, finished
        self._journal = Journal(pages.store, self.name)
        self._drawing = Drawing(self._journal, pages)
        self._drawn = 0

    @property
    @_recovering
    def steps(self) -> list[Step]:
        with self._store.indexing():
            return list(self._journal.read().steps)

    @property
    @_recovering
    def tokens_saved(self) -> int:
        """Input tokens not sent, summed over every digest and every request."""
        return self._journal.saved()

    @_recovering
    def offload(
        self, output: object, tool: str = "tool", *, arguments: object = None, call_id: str | None = None,
        failed: bool = False,
    ) -> str:  # fmt: skip
        """Store a tool's output, and return what to show the model: a small one as it is, else a digest."""
        text = as_text(output)
        if self._journal.original(text):
            return text
        result = Message(role="tool", kind="tool_result", text=text, tool=tool, call_id=call_id, failed=failed)
        event = self._add(result, None if arguments is None else as_text(arguments))
        return text if len(text) <= SHOWN_WHOLE else self._digest(event)

    @overload
    def tool(self, function: Function, /) -> Function: ...
    @overload
    def tool(self, /, *, name: str) -> Callable[[Function], Function]: ...
    def tool(self, function: Any = None, /, *, name: str | None = None) -> Any:
        """Offload what a function returns, sync or async. An exception is recorded and raised again."""
        if function is None:
            return functools.partial(self.tool, name=name)
        if not callable(function):
            raise MemfsError("@task.tool goes around a function.", 'To name the tool, write @task.tool(name="…").')
        return recorded(function, functools.partial(self._outcome, name or getattr(function, "__name__", "tool")))

    def run(self, command: str | Sequence[str]) -> Ran:
        """Run a command and offload its output, whatever its size."""
        words = [command] if isinstance(command, str) else list(command)
        if not any(words):
            raise MemfsError("There is no command to run.", "Write it like: memfs run -- pytest -q")
        process = Command(words)
        stored = self._store.refs.stream(redact_chunks(process.output()))
        result = Message(
            role="tool", kind="tool_result", text=stored.text, tool="shell", failed=process.exit_code != 0,
            result_ref=stored.ref, size=stored.size,
        )  # fmt: skip
        event = self._add(result, as_text({"command": process.line}))
        text = process.start.decode("utf-8", "replace")
        small = len(text) <= SHOWN_WHOLE
        return Ran(
            exit_code=process.exit_code, node_id=event.node_id or "", result_ref=stored.ref,
            text=text if small else self._digest(event), exact=process.start if small else None,
        )  # fmt: skip

    @_recovering
    def compact(
        self, messages: Sequence[Any], *, max_tokens: int | None = None, count: TokenCounter = estimate_tokens
    ) -> list[Any]:
        """The whole history in, the messages to send out, in the same format. The history is left as it is."""
        if max_tokens is not None and (not isinstance(max_tokens, int) or max_tokens < 1):
            raise MemfsError(f"max_tokens is {max_tokens!r:.40}.", "Give a whole number above 0, or None.")
        items = history(messages)
        with self._writing():
            view = Compaction(self._journal, items, self._drawing.notes).run(max_tokens, count)
            self._draw_soon()
        return view

    @_recovering
    def note(
        self, finding: str | None = None, *, status: str | None = None, goal: str | None = None,
        node_id: str | None = None,
    ) -> None:  # fmt: skip
        """Write on the canvas. A finding cites `node_id`, or else the latest step."""
        if not any(text and str(text).strip() for text in (finding, status, goal)):
            raise MemfsError("The note is empty.", "Give a finding, a status or a goal.")
        if max(len(str(text)) for text in (finding, status, goal)) > LONGEST_NOTE:
            raise TooLargeError(f"A note has at most {LONGEST_NOTE:,} characters.", "Split it into several findings.")
        with self._writing():
            cited = self._journal.find(node_id).node_id if node_id else next((s.node_id for s in self.steps[-1:]), None)
            notes = [Note("goal", _line(goal)), Note("status", _line(status)), Note("finding", _line(finding), cited)]
            self._journal.write("note", [note for note in notes if note.text])
            self._drawing.draw()

    def finish(self, summary: str = "") -> None:
        """Mark the task as done, and draft a skill from it."""
        self.note(status=f"Done. {summary}")
        if self.steps:
            self._finished(self.name)

    @_recovering
    def canvas(self) -> Canvas:
        """The canvas as it stands, with people's edits."""
        with self._store.indexing():
            if not self._store.vault.read_only:
                with self._writing():
                    self._drawing.try_to_draw()
            return self._drawing.canvas()

    def tools(self, api: str = "openai") -> list[Any]:
        """The definitions of `memfs_trace` and `memfs_note`, for `openai`, `responses` or `anthropic`."""
        return tools.definitions(api)

    def answer(self, name: str, arguments: str | Mapping[str, Any]) -> str | None:
        """The result of a model's call to one of `tools()`, or None if the call is to another tool."""
        if name not in tools.TOOLS:
            return None
        try:
            values = tools.arguments_of(name, arguments)
            if name == TRACE:
                return self._trace(**values)
            self.note(**values)
        except MemfsError as error:  # the model can mend its call if it is told why
            return f"Error: {error}"
        return "Noted."

    @_recovering
    def _trace(self, id: str = "", lines: str | None = None, grep: str | None = None, offset: str = "0") -> str:
        if not (offset.isdecimal() and len(offset) < 13):
            raise MemfsError("The offset is not a number of characters.", "Give a whole number, or leave it out.")
        source = self._lines(self._journal.find(id)) if id else map(_listed, self.steps)
        found = excerpts.page(excerpts.select(source, lines, grep), ANSWER_ROOM, int(offset))
        return f"<memfs-trace>\n{inert(found)}\n</memfs-trace>"

    def _lines(self, event: Event) -> Iterator[str]:
        if event.size and event.result_ref:
            return self._store.refs.lines(event.result_ref)
        return io.StringIO(event.text, newline="\n")

    def _outcome(self, tool: str, arguments: object, value: Any, error: Exception | None = None) -> Any:
        if error is not None:
            try:
                self.offload("".join(traceback.format_exception(error)), tool, arguments=arguments, failed=True)
            except MemfsError as problem:  # the tool's own exception matters more
                log.warning("The failure of %s was not recorded: %s", tool, problem)
            return None
        text = as_text(value)
        shown = self.offload(text, tool, arguments=arguments)
        return value if shown == text else shown

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with self._store.writing():
            if self._drawing.is_lost():
                self._sync()
            yield

    @_recovering
    def _add(self, result: Message, arguments: str | None) -> Event:
        with self._writing():
            event = self._journal.add_step(result, arguments)
            self._draw_soon()
        return event

    def _digest(self, event: Event) -> str:
        text = digest(self._journal.chunks(event), event.node_id or "", event.result_ref or "")
        with suppress(StorageError):  # the step is stored, and an error would have the caller store it again
            self._journal.count_saving(event.id, ((event.size or 0) - len(text)) // CHARS_PER_TOKEN)
        return text

    def _draw_soon(self) -> None:
        count = len(self._journal.read().steps)
        if count - self._drawn > (0 if count <= DRAWN_EACH_STEP else count // 50):
            self._drawing.try_to_draw()
            self._drawn = count


def _line(text: str | None) -> str:
    return one_line(clean(str(text or "")))


def _listed(step: Step) -> str:
    outcome = f" {'✗' if step.failed else '→'} {clip(step.outcome, 80)}" if step.failed or step.outcome else ""
    return f"{short(step.node_id)} {clip(step.summary, 100)}{outcome}\n"
