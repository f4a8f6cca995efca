"""Who is calling, and the memory that they may use. A server asks for this on every request."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

from memfs.records import Fact, Page

if TYPE_CHECKING:
    from memfs.editing.revival import Forgotten
    from memfs.recall import Recall
    from memfs.tasks import Task
    from memfs.trace import Node
    from memfs.workspace import Workspace


class Remembering(Protocol):
    """What the tools use of `Memory`. A stand-in refuses an act by raising `MemfsError`."""

    def recall(self, /, query: str, budget: int, **filters: Any) -> "Recall": ...
    def remember(
        self, text: str, *, subject: str | None, attribute: str | None, sources: Iterable[str], quote: str | None,
        project: str | None, by: str | None,
    ) -> Fact: ...  # fmt: skip
    def forget(self, id: str, *, dry_run: bool = False, by: str | None = None) -> "Forgotten": ...
    def history(self, key: str, /) -> Sequence[Fact]: ...
    def trace(self, id: str) -> "Node": ...
    def read(self, id: str) -> str: ...
    def persona(self) -> str: ...
    def scenes(self) -> Sequence[Page]: ...
    def code(self, action: str, target: str, *, project: str | None, depth: int, budget: int) -> str: ...
    def task(self, name: str) -> "Task": ...


@dataclass(frozen=True, slots=True, kw_only=True)
class Caller:
    memory: Remembering
    by: str = "agent"  # whose name stands on what is remembered and forgotten
    project: str | None = None
    attached: str | None = None  # the project whose code a call means when it names none
    task: str | None = None  # the canvas that a call means when it names none
    # Runs each act that stores something, and may refuse it or first capture the words that it quotes.
    storing: Callable[[Callable[[], str], str | None], str] = lambda act, quote: act()
    asking: Callable[[], Sequence[str]] = tuple  # the ids of what is stored of the turn that calls
    workspace: "Workspace | None" = None  # for the writer's jobs, where the person has given them to an agent
