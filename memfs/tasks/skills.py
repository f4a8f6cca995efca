"""`skills/<name>/SKILL.md`: drafting, listing and judging. A page that anyone has touched is never drafted again."""

import json
import re
import unicodedata
from dataclasses import dataclass
from pathlib import PurePosixPath

from memfs.errors import MemfsError, NotFoundError
from memfs.markdown import frontmatter
from memfs.markdown.blocks import newline_of
from memfs.markdown.escape import escape, printable, wikilink
from memfs.pages.files import Pages, skill_status
from memfs.pages.templating import render
from memfs.records import Page
from memfs.records.pages import SkillStatus
from memfs.store import Store
from memfs.store.capture import session_name
from memfs.tasks.canvas import code
from memfs.tasks.drawing import Drawing
from memfs.tasks.journal import Journal
from memfs.tasks.procedure import procedure
from memfs.tasks.steps import Step
from memfs.text.ids import fingerprint, make_id
from memfs.text.tokens import clip
from memfs.vault.names import slug, unused

LONGEST_NAME = 50  # the format allows 64, and a number may follow
NOT_TEXT = re.compile(r"[\d-]+|0[xbo]\w+|\d+e-?\d+|y|n|yes|no|on|off|true|false|null")


@dataclass(frozen=True, slots=True, kw_only=True)
class Skill:
    id: str
    name: str
    status: SkillStatus
    description: str
    path: str
    text: str  # the whole page


def skills(pages: Pages) -> list[Skill]:
    return [_skill(page, pages.text(page.id) or "") for page in pages.store.index.pages.of_kind("skill")]


def find(pages: Pages, name: str) -> Skill:
    """By its name, the start of its id, or the task that it came from."""
    known = skills(pages)
    found = [skill for skill in known if name == skill.name] or [s for s in known if s.id == make_id("k", name)]
    found = found or [skill for skill in known if len(name) > 2 and skill.id.startswith(name)]
    if len(found) != 1:
        raise NotFoundError(f"No skill is named {name[:80]!r}.", "`memfs skills` lists them.")
    return found[0]


def judge(pages: Pages, name: str, status: SkillStatus) -> Skill:
    """A rejected skill keeps its page, so that its task does not draft it again."""

    def judged(page: str) -> str:
        if not page:
            raise NotFoundError(f"{skill.path} is missing or empty.", "Restore it, or draft the skill again.")
        return frontmatter.with_props(page, {"memfs_status": status})

    with pages.store.writing():
        skill = find(pages, name)
        pages.update(skill.id, "skill", skill.name, judged)
        return find(pages, skill.id)


def draft(pages: Pages, task: str) -> Skill:
    store = pages.store
    with store.writing():
        drawing = Drawing(Journal(store, session_name(task)), pages)
        if not drawing.journal.read().steps:
            raise MemfsError(f"The task {task!r} has no steps to learn from.", "`memfs canvas` lists the tasks.")
        drawing.draw()
        id = make_id("k", drawing.journal.session)
        known = store.index.pages.get(id)
        name = _folder(known) if known else _new_name(store, drawing.title)
        fresh = _sealed(_drafted(drawing, id, name))
        pages.update(id, "skill", name, lambda page: page if page and _sealed(page) != page else fresh)
        return find(pages, id)


def redraft(pages: Pages, task: str) -> None:
    """Only where there is a draft that nobody has touched."""
    if (page := pages.text(make_id("k", task))) and _sealed(page) == page:
        draft(pages, task)


def resealed(old: str, new: str) -> str:
    """For a change that memfs makes itself, after which an untouched draft still counts as one."""
    return _sealed(new) if _sealed(old) == old else new


def _sealed(page: str) -> str:
    """With a hash of the rest of it. If sealing changes a page, someone has edited or accepted it."""
    lines = frontmatter.with_props(page, {"memfs_seal": "none"}).split(newline_of(page))
    return frontmatter.with_props(page, {"memfs_seal": "s" + fingerprint(*lines, length=8)})


def _drafted(drawing: Drawing, id: str, name: str) -> str:
    steps, notes, page = drawing.journal.read().steps, drawing.notes(), drawing.path or ""
    learned = procedure(steps)
    goal = notes.goal or drawing.title

    def cite(node_id: str | None) -> str:
        return f" ({wikilink(page, node_id, node_id)})" if node_id else ""

    def told(step: Step, outcome: bool = True) -> str:
        ending = f" → {escape(step.outcome or 'failed')}" if outcome and (step.outcome or step.failed) else ""
        return f"{code(step.summary)}{ending}{cite(step.node_id)}"

    findings = [escape(finding.text) + cite(finding.node_id) for finding in notes.findings]
    stated = [f"The agent said: {escape(step.learned)}{cite(step.node_id)}" for step in steps if step.learned]
    description = f"Steps that worked, and dead ends, for a task like this: {clip(goal, 300)}"
    return render(
        drawing.store.vault, "skill.md.j2", id=id, skill=name, title=escape(drawing.title), goal=escape(goal),
        description=json.dumps(re.sub("[<>\ufffe\uffff]", "", printable(description)), ensure_ascii=False),
        canvas=wikilink(page, label="the task's canvas"), findings=findings or stated[-1:],
        worked=[f"{verb}: {told(step, step.failed)}{_quoted(step.change)}" for verb, step in learned.worked],
        left_out=learned.left_out,
        dead_ends=list(map(told, learned.dead_ends)), checks=list(map(told, learned.checks)), doubt=learned.doubt,
    )  # fmt: skip


def _quoted(change: str) -> str:
    """A code block inside a numbered item, behind a fence longer than any in it."""
    if not change:
        return ""
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", change)))
    inert = printable(change).replace("<%", "<\\%")  # Obsidian's Templater runs these inside a fence too
    return "".join(f"\n    {line}" for line in (f"{fence}text", *inert.split("\n"), fence))


def _new_name(store: Store, title: str) -> str:
    """The format wants a-z, digits and single hyphens, and the same name for the folder."""
    plain = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode()
    name = slug(plain, "").strip("_")[:LONGEST_NAME].strip("-") or f"task-{fingerprint(title, length=6)}"
    folder = store.vault.file(store.vault.own("skills"))
    taken = {entry.name.lower() for entry in folder.iterdir()} if folder.is_dir() else set()
    # Windows reserves some names, and YAML reads others as numbers, dates or truth values.
    usable = slug(name) == name and not NOT_TEXT.fullmatch(name)
    return unused("*", name if usable else f"task-{name}", taken.__contains__)


def _folder(page: Page) -> str:
    return PurePosixPath(page.path).parent.name


def _skill(page: Page, text: str) -> Skill:
    written = (frontmatter.value(text, "description") or "").strip("\"'")
    description = frontmatter.as_yaml(text).get("description", written)
    return Skill(
        id=page.id,
        name=_folder(page),
        status=skill_status(text),
        description=description if isinstance(description, str) else "",
        path=page.path,
        text=text,
    )
