"""The public facade. Each method only wires a workspace's parts together."""

import functools
import logging
from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Concatenate, ParamSpec, Self, TypeVar

from memfs.errors import MemfsError
from memfs.records import Conversation, Fact, Page
from memfs.records.pages import PERSONA
from memfs.records.progress import Progress
from memfs.sync import Change
from memfs.text.times import When, day, is_ahead, parse_cutoff, parse_time
from memfs.workspace import Workspace

if TYPE_CHECKING:
    from memfs.editing.revival import Forgotten
    from memfs.facts.doubts import Doubt
    from memfs.health import Report, Status
    from memfs.ingest import Ingested
    from memfs.projects.projects import Project
    from memfs.purge import Purge
    from memfs.recall import Recall
    from memfs.tasks import Canvas, Task
    from memfs.tasks.skills import Skill
    from memfs.trace import Node
    from memfs.writer.ask import Answer
    from memfs.writer.running import Written

log = logging.getLogger("memfs")

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Method = Callable[Concatenate["Memory", Arguments], Result]


def current(method: Method[Arguments, Result]) -> Method[Arguments, Result]:
    """Catch up with the files first. If the index proves damaged, rebuild it and try once more."""

    @functools.wraps(method)
    def call(self: "Memory", /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        return self._workspace.current(lambda: method(self, *args, **kwargs))

    return call


def following(method: Method[Arguments, Result]) -> Method[Arguments, Result]:
    """The same, and catch up with the attached folders too."""

    @functools.wraps(method)
    def call(self: "Memory", /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        self._workspace.follow(if_due=True)
        return method(self, *args, **kwargs)

    return current(call)


class Memory:
    """An open vault. Threads may share one, and any number of processes may open the same vault."""

    def __init__(self, path: str | Path | Workspace) -> None:
        self._workspace = path if isinstance(path, Workspace) else Workspace(path)
        self._store, self._pages, self._publisher = (
            self._workspace.store,
            self._workspace.pages,
            self._workspace.publisher,
        )

    @classmethod
    def init(cls, path: str | Path) -> Self:
        """Open a vault, making the folder one if it is not. Nothing in the folder is overwritten."""
        from memfs.vault.create import create

        created = create(Path(path).expanduser())
        memory = cls(path)
        if created:
            workspace_of(memory).write_first_pages()
        return memory

    @property
    def path(self) -> Path:
        return self._store.vault.root

    def close(self) -> None:
        self._workspace.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # Writing

    def add(
        self,
        messages: Iterable[Mapping[str, Any]],
        session: str = "default",
        *,
        title: str | None = None,
        project: str | None = None,
    ) -> list[str]:
        """Store OpenAI or Anthropic messages, and return an event id for each. They are on disk and searchable."""
        from itertools import accumulate

        from memfs.importers.messages import from_each

        groups = from_each(messages)
        flat = tuple(message for group in groups for message in group)
        ids = self._workspace.add(Conversation(session=session, messages=flat, title=title, project=project))
        return [ids[start] for start in accumulate([0, *map(len, groups)]) if start < len(ids)]

    @current
    def ingest(
        self,
        path: str | Path | BinaryIO,
        *,
        distill: bool = True,
        memories: bool = False,
        progress: Progress | None = None,
    ) -> "Ingested":
        """Import a file, folder, zip or byte stream in any known format, then distill. Nothing is stored twice."""
        from memfs.ingest import found_in, store_all

        self._store.vault.require_writable()
        with self._workspace.embedding.meanwhile() if distill else nullcontext():
            report = store_all(self._store, found_in(self._store, path, memories), progress)
        report.facts += self.distill(progress=progress) if distill else 0
        return report

    @current
    def distill(self, *, progress: Progress | None = None) -> int:
        """Bring facts, pages and vectors up to date, and return how many facts were recorded."""
        from memfs.distill.pipeline import distill

        self._store.vault.require_writable()
        self._workspace.follow(progress)
        with self._workspace.embedding.meanwhile():
            if (settings := self._workspace.settings()).distiller == "model":
                from memfs.writer import running

                if (written := running.distill(self._store, settings, progress)).problem:
                    log.warning("%s", written.problem)
                recorded = written.facts
            else:
                recorded = distill(self._store, progress=progress)
            self._publisher.publish(progress)
        self._workspace.catch_up(progress)
        return recorded

    @current
    def write(self, *, again: bool = False, progress: Progress | None = None) -> "Written":
        """Have the chosen model read what waits and write the pages, with no cap. `again` rereads all history."""
        from memfs.writing import write

        return write(self._workspace, progress, again)

    @current
    def remember(
        self,
        text: str,
        subject: str | None = None,
        attribute: str | None = None,
        valid_at: When | None = None,
        sources: Iterable[str] = (),
        pinned: bool = False,
        *,
        quote: str | None = None,
        project: str | None = None,
        by: str | None = None,
    ) -> Fact:
        """Store a fact in these words. `quote` must be in a source or a recent message. `by` names an agent."""
        from memfs.distill.restated import giving_way
        from memfs.editing.editor import fact_text
        from memfs.editing.evidence import reason_to_wait, spans_for

        text, time = fact_text(text), None if valid_at is None else parse_time(valid_at)
        editor = self._workspace.editor(by)
        with self._store.writing():
            cited = spans_for(editor, sources, quote)
            fact = editor.state(
                text, cited, subject=subject or None, attribute=attribute or None, valid_at=time,
                pinned=bool(pinned), project=project or None,
                waits=reason_to_wait(editor, text, cited[0] if quote and cited else None),
            )  # fmt: skip
            self._store.append(list(giving_way(self._store.index, (span.source for span in cited))))
        if is_ahead(time or "", self._store.now()):
            log.warning("%s begins on %s, which has not come.", fact.id, day(time or ""))
        self._workspace.afterwards(self._publisher.publish_soon)
        return fact

    @current
    def correct(self, id: str, text: str, *, by: str | None = None) -> Fact:
        """Give a fact new wording, as editing its bullet would. It keeps its id and its history."""
        with self._store.writing():
            fact = self._workspace.fact(id)
            if fact.status == "retracted":
                raise MemfsError(f"{fact.id} is retracted.", "Restore it first.")
            self._workspace.editor(by).correct(fact, text)
        self._publish()
        return self._workspace.fact(fact.id)

    @current
    def confirm(self, id: str, *, overrule: bool | Iterable[str] = False, by: str | None = None) -> Fact:
        """Say that a fact is true today. With `overrule`, it also replaces its `rivals`, or those that are listed."""
        with self._store.writing():
            fact = self._workspace.fact(id)
            if overrule and isinstance(overrule, Iterable):
                named = [overrule] if isinstance(overrule, str) else overrule
                overruled = [self._workspace.fact(each).id for each in named]
            else:
                overruled = list(fact.rivals) if overrule else []
            self._workspace.editor(by).confirm(fact, overruled)
        self._publish()
        return self._workspace.fact(fact.id)

    @current
    def change(self, id: str, to: str | None = None, on: When | None = None, *, by: str | None = None) -> Fact:
        """Say that a fact was true until `on`. `to` is what holds since: new words, or another fact's id."""
        from memfs.editing.changes import changed
        from memfs.store.timelines import names_fact

        with self._store.writing():
            successor = self._workspace.fact(to) if to and names_fact(to) else to
            standing = changed(
                self._workspace.editor(by), self._workspace.fact(id), successor, None if on is None else parse_time(on)
            )
        self._publish()
        return self._workspace.fact(standing or id)

    @current
    def forget(self, id: str, purge: bool = False, *, dry_run: bool = False, by: str | None = None) -> "Forgotten":
        """Retract a fact, or those of a page or message, and return them. `purge` also removes the words, for good.

        With `dry_run` nothing changes, and `id` may be words that the facts hold.
        """
        from memfs.editing.revival import Forgotten, revived_by, told
        from memfs.editing.targets import named_or_matching, not_an_id, to_forget

        if not isinstance(named := named_or_matching(self._store, id), str):
            if not dry_run:
                raise not_an_id(id, named)
            return Forgotten(named, by_words=True)
        if purge:
            plan = self.purge(named, dry_run=dry_run)
            for line in () if dry_run else plan.left[:-1]:
                log.warning("Not purged. %s", line)
            return Forgotten(plan.facts, plan.revived)
        if dry_run:
            return Forgotten(to_forget(self._store.index, named)[0])
        with self._store.writing():
            facts, page = to_forget(self._store.index, named)
            retract = functools.partial(self._workspace.editor(by).retract, facts, **({"page": page} if page else {}))
            revived = revived_by(self._store.index, facts, retract)
        self._publish()
        for fact in revived:
            log.warning("%s", told(fact))
        return Forgotten(self._store.index.facts.many(fact.id for fact in facts).values(), revived)

    @current
    def purge(
        self, id: str | None = None, *, text: str | None = None, dry_run: bool = False, agreed: "Purge | None" = None
    ) -> "Purge":
        """Remove for good what an id names, or one string wherever it stands, and return the list of what goes.

        `dry_run` only makes that list. Given back as `agreed`, it refuses a purge that would now remove more.
        """
        from memfs.purge import plan_for, purge

        self._workspace.follow()
        with self._store.indexing() if dry_run else self._store.writing():
            self._workspace.sync()
            plan = plan_for(self._pages, id, text)
            if not dry_run:
                if agreed:
                    plan.require_within(agreed)
                purge(self._pages, plan)
                self._publisher.finish_purges()
        return plan

    @current
    def archive_stale(self, days: float = 180, *, dry_run: bool = False, by: str | None = None) -> list[Fact]:
        """Archive facts of little weight that nobody has mentioned for `days`, and return them. `restore` undoes it."""
        from memfs.store.timelines import stale

        if dry_run:
            return stale(self._store.index, self._store.now(), days)
        with self._store.writing():
            facts = stale(self._store.index, self._store.now(), days)
            self._workspace.editor(by).archive(facts)
        self._publish()
        return [self._workspace.fact(fact.id) for fact in facts]

    @current
    def restore(self, id: str, *, by: str | None = None) -> list[Fact]:
        """Undo an act by its own id; or else a fact's retraction or latest correction, or a page's deletion."""
        from memfs.editing.targets import act_named, to_restore

        with self._store.writing():
            if act := act_named(self._store, id):
                if not (ids := self._workspace.editor(by).undo(act)):
                    raise MemfsError(f"{act} has been undone, so there is nothing to undo.", "`memfs trace` shows how.")
            elif self._workspace.editor(by).restore(facts := to_restore(self._store, id)):
                ids = [fact.id for fact in facts]
            else:
                hint = "`memfs trace` lists a fact's acts, and `restore` takes the id of any."
                raise MemfsError(f"{id} has no retraction or correction to undo.", hint)
        self._publish()
        return list({fact.id: fact for id in ids if (fact := self._store.index.facts.holder(id))}.values())

    # Reading

    def recall(
        self,
        /,
        query: str,
        budget: int = 1000,
        depth: str = "auto",
        as_of: When | None = None,
        known_at: When | None = None,
        **filters: Any,
    ) -> "Recall":
        """The best evidence within `budget` tokens. It calls no language model."""
        self._workspace.recaller.begin(query)
        return self._recall(query, budget, depth, as_of, known_at, **filters)

    @following
    def _recall(self, /, *arguments: Any, **filters: Any) -> "Recall":
        return self._workspace.recall(*arguments, **filters)

    @following
    def ask(self, /, question: str, budget: int = 2000, *, save: bool = True, **filters: Any) -> "Answer":
        """The chat model's answer, with checked citations. With `save`, a verified finding becomes a fact."""
        from memfs.writer.ask import ask

        recall = functools.partial(self._workspace.recall, question, budget, **filters)
        return ask(self._store, self._workspace.settings(), question, recall, save)

    @current
    def facts(self, history: bool = False, *, as_of: When | None = None, known_at: When | None = None) -> list[Fact]:
        """The current facts, oldest first; with `history`, also the replaced, retracted and archived ones."""
        from memfs.store.listing import list_facts

        then, believed = (None if when is None else parse_cutoff(when) for when in (as_of, known_at))
        return list_facts(self._store, history, then, believed)

    @current
    def history(self, key: str) -> list[Fact]:
        """Every value of a key, oldest first. Give `subject::attribute`, some of its words, a value or a fact's id."""
        from memfs.store.timelines import history, names_fact

        return history(self._store.index, key, self._workspace.fact(key) if names_fact(key) else None)

    @following
    def doubts(self, *, below: float = 0.5, at: When | None = None) -> list["Doubt"]:
        """Current facts whose chance of being true still is under `below`, least likely first."""
        from memfs.store.timelines import doubtful

        return doubtful(self._store.index, self._store.now() if at is None else parse_cutoff(at), below)

    @current
    def persona(self) -> str:
        """`persona.md` as text for a prompt: without properties, and with short ids for links."""
        from memfs.pages.prompt import for_prompt

        self._publisher.flush()
        return for_prompt(self._pages.text(PERSONA) or "")

    @current
    def scenes(self) -> list[Page]:
        """The scene pages, by path. `read` gives one's text."""
        return self._store.index.pages.of_kind("scene")

    @following
    def trace(self, id: str, *, up: bool = False) -> "Node":
        """The tree from an id, a page or a link down to raw text; with `up`, what was built on it."""
        from memfs.trace import trace

        self._publisher.flush()
        return trace(self._pages, self._workspace.resolve(id), up)

    @following
    def read(self, id: str, *, lines: str | None = None, grep: str | None = None) -> str:
        """The exact text. With `lines` ("40-80") or `grep`, only those lines, numbered."""
        from memfs.trace import read

        return read(self._pages, self._workspace.resolve(id), lines, grep)

    # Attached folders

    @current
    def attach(self, folder: str | Path, *, name: str | None = None, progress: Progress | None = None) -> "Project":
        """Read a folder's git history, documents and code, and follow its changes. Nothing is written in it."""
        attached = self._workspace.projects.attach(folder, name)
        self._workspace.follow(progress)
        self._workspace.catch_up(progress)
        return self._workspace.described(attached)

    @current
    def detach(self, project: str | Path) -> str:
        """Undo `attach`, by the project's name or its folder, and return that name."""
        name = self._workspace.projects.detach(project)
        self._publish()
        return name

    @following
    def projects(self) -> list["Project"]:
        """The folders that are attached on this machine."""
        return list(map(self._workspace.described, self._workspace.projects.folders()))

    @following
    def code(
        self, action: str, target: str = "", *, project: str | Path | None = None, depth: int = 2, budget: int = 1000
    ) -> str:
        """Ask a project's code graph: find, outline, callers, callees, impact, map or why. The answer fits `budget`."""
        from memfs.projects.asking import ask

        return ask(self._store, self._workspace.projects.chosen(project), action, target, depth, budget)

    # Short-term memory

    @current
    def task(self, name: str) -> "Task":
        """Open or resume an agent's task, to offload its tool output and compact its history."""
        from memfs.tasks import Task

        return Task(self._pages, name, sync=self._workspace.sync_pages, finished=self.draft_skill)

    @current
    def canvases(self) -> list["Canvas"]:
        from memfs.tasks.drawing import canvases

        return canvases(self._pages)

    @current
    def skills(self) -> list["Skill"]:
        from memfs.tasks import skills

        return skills.skills(self._pages)

    @current
    def skill(self, name: str) -> "Skill":
        from memfs.tasks import skills

        return skills.find(self._pages, name)

    @current
    def draft_skill(self, task: str) -> "Skill":
        """Draft a skill from a task's steps. One that was edited or accepted stays as it is."""
        from memfs.tasks import skills

        return skills.draft(self._pages, task)

    @current
    def accept_skill(self, name: str) -> "Skill":
        """Let recall offer a skill."""
        from memfs.tasks import skills

        return skills.judge(self._pages, name, "accepted")

    # Upkeep

    def sync(self, paths: Iterable[str | Path] | None = None) -> list[Change]:
        """Take in what changed on disk: in these files and folders of the vault, or else in all that it follows."""
        changes = self._workspace.sync_pages(paths)
        if paths is None:
            self._workspace.recovering(self._workspace.follow)
        return changes

    @current
    def reindex(self, *, progress: Progress | None = None) -> None:
        """Rebuild the index from the files. The same facts return with the same ids."""
        self._store.reset()
        self._workspace.sync()
        self._workspace.projects.drop_graphs()
        self._workspace.follow(progress)
        self._workspace.embed(progress)

    @following
    def status(self) -> "Status":
        from memfs.health import status

        self._workspace.sync_pages()
        return status(self._workspace)

    @current
    def check(self) -> "Report":
        """Verify that every link and id resolves, and that the index agrees with the files."""
        from memfs.health import check

        self._workspace.follow()
        return check(self._workspace)

    def _publish(self) -> None:
        self._workspace.afterwards(self._publisher.publish)


def workspace_of(memory: Memory) -> Workspace:
    """For a door that is given a `Memory` by its user. It is no part of the public surface."""
    return memory._workspace  # noqa: SLF001
