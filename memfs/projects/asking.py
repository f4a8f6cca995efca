"""The questions that every door puts to a project's code, and the answer to `why`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from memfs.errors import MemfsError, TooLargeError
from memfs.markdown.escape import printable
from memfs.projects.code import Symbol
from memfs.projects.code.answers import answer
from memfs.projects.folder import Folder
from memfs.projects.places import FEW_FILES
from memfs.projects.reasons import Committed, Edit, Reasons
from memfs.records import Fact
from memfs.store import Store
from memfs.store.capture import require_text
from memfs.store.gone import gone_names, told_of
from memfs.text.ids import short
from memfs.text.times import day
from memfs.text.tokens import clip, estimate_tokens
from memfs.text.unicode import encodable

ACTIONS = ("find", "outline", "callers", "callees", "impact", "map", "why")
LONGEST_TARGET, DEEPEST, LEAST_BUDGET = 1000, 10, 50
REASON, SUBJECT, PROMPT = 420, 120, 160  # characters

Kind = Literal["decision", "trap", "commit", "conversation"]
HEADINGS: dict[Kind, str] = {
    "decision": "Decisions and rules", "trap": "Fixes and traps", "commit": "Commits",
    "conversation": "Conversations that edited it",
}  # fmt: skip


@dataclass(frozen=True, slots=True)
class Reason:
    kind: Kind
    id: str  # of a fact, a commit or the call that made it, or a prompt
    time: str
    text: str
    doubt: str = ""  # of a fact: what it names and the folder no longer has
    hash: str = ""  # of a commit
    by_agent: bool = False  # whether that was made in a conversation


def ask(store: Store, folder: Folder, action: str, target: str, depth: int, budget: int) -> str:
    require_text(action=action, target=target)
    if (action := (action or "").strip().lower()) not in ACTIONS:
        raise MemfsError(f"Unknown action `{clip(action, 40)}`.", f"Choose {', '.join(ACTIONS)}.")
    if len(target := encodable(target or "").replace("\0", "").strip()) > LONGEST_TARGET:
        raise TooLargeError(f"A target has at most {LONGEST_TARGET:,} characters.", "Give one symbol or file.")
    if not target and action != "map":
        raise MemfsError(f"`{action}` needs a target.", "Give a symbol or a file.")
    if not isinstance(depth, int) or not 1 <= depth <= DEEPEST:
        raise MemfsError(f"A depth is a number from 1 to {DEEPEST}, not {depth!r}.", "2 is the default.")
    if not isinstance(budget, int) or budget < LEAST_BUDGET:
        raise MemfsError(f"A budget is {LEAST_BUDGET} tokens or more, not {budget!r}.", "1000 is the default.")
    target = target.replace("\\", "/").removeprefix(f"{folder.root.as_posix()}/")
    if action == "why":
        return _why(store, folder, target, budget)
    return printable(answer(folder.graph, action, target, depth, budget))


def file_and_symbol(folder: Folder, target: str) -> tuple[str, Symbol | None]:
    """A file need not be code."""
    ending = folder.files.ending(target.removeprefix("./"))
    named = target if target in ending else ending[0] if len(ending) == 1 else folder.graph.named(target)
    return (named, None) if isinstance(named, str) else (named[0].path, named[0])


def reasons_for(store: Store, folder: Folder, file: str, symbol: Symbol | None) -> list[Reason]:
    """By kind, and in each the most telling first."""
    found = Reasons(store, folder, file, symbol)
    facts = sorted(found.facts(), key=lambda fact: fact.kind == "cause")
    commits = sorted(found.commits, key=lambda each: not (each.has_reason and each.files <= 3 * FEW_FILES))
    return [*(_fact(store, fact) for fact in facts), *map(_commit, commits), *map(_edit, found.edits)]


def _why(store: Store, folder: Folder, target: str, budget: int) -> str:
    file, symbol = file_and_symbol(folder, target)
    sections: dict[str, list[str]] = {}
    for reason in reasons_for(store, folder, file, symbol):
        sections.setdefault(HEADINGS[reason.kind], []).append(_line(reason))
    head = f"{symbol.qualified} ({file}:{symbol.line})" if symbol else file
    return printable(_fitted(head, sections, budget))


def _fitted(head: str, sections: dict[str, list[str]], budget: int) -> str:
    """Each section gets its first line before any gets a second."""
    if not sections:
        return clip(f"Nothing is known of why {head} is as it is.", budget)

    def text(counts: dict[str, int]) -> str:
        parts = (line for name, lines in sections.items() for line in _section(name, lines, counts[name]))
        return "\n".join([head, *parts])

    counts = dict.fromkeys(sections, 0)
    for count in range(1, max(map(len, sections.values())) + 1):
        for name in (name for name, lines in sections.items() if counts[name] == count - 1 < len(lines)):
            counts[name] += estimate_tokens(text(counts | {name: count})) <= budget
    return text(counts) if estimate_tokens(text(counts)) <= budget else clip(head, budget)


def _section(name: str, lines: Sequence[str], count: int) -> Iterator[str]:
    yield f"{name}{f' ({count} of {len(lines):,})' if count < len(lines) else ''}:"
    yield from lines[:count]


def _line(reason: Reason) -> str:
    lead = f"[doubtful: {reason.doubt}] " if reason.doubt else reason.hash and f"{reason.hash} "
    said = f"“{reason.text}”" if reason.kind == "conversation" else reason.text
    return f"- {lead}{said} ({day(reason.time)} {short(reason.id)}{', made in a conversation' * reason.by_agent})"


def _fact(store: Store, fact: Fact) -> Reason:
    doubt = told_of(gone) if (gone := gone_names(store.index, fact)) else ""
    kind: Kind = "trap" if fact.kind == "cause" else "decision"
    return Reason(kind, fact.id, fact.valid_from, clip(fact.text, REASON), doubt)


def _commit(commit: Committed) -> Reason:
    (subject, _, body), event = commit.message.partition("\n"), commit.event
    said = clip(f"{subject.rstrip('.')}. {body}", REASON) if commit.has_reason else clip(subject, SUBJECT)
    return Reason("commit", event.id, event.time, said, hash=commit.hash[:7], by_agent=event.kind == "tool_call")


def _edit(edit: Edit) -> Reason:
    return Reason("conversation", edit.prompt.id, edit.prompt.time, clip(edit.prompt.text, PROMPT))
