"""Storing what the importers read. Each conversation is durable by itself, so an interrupted import resumes."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from memfs.config import SETTINGS_FILE
from memfs.errors import TooLargeError
from memfs.records import Conversation, Skipped
from memfs.records.progress import Progress
from memfs.store import Store
from memfs.store.capture import LONGEST_MESSAGE

MOST_PROBLEMS = 1000


@dataclass
class Ingested:
    """What an import stored and skipped."""

    conversations: int = 0
    stored: int = 0  # new events
    known: int = 0  # events that were stored before
    facts: int = 0
    skipped: dict[str, int] = field(default_factory=dict)  # by reason
    problems: list[str] = field(default_factory=list)  # damage, each with its file and line


def store_all(store: Store, found: Iterable[Conversation | Skipped], progress: Progress | None) -> Ingested:
    report, skipped = Ingested(), Counter[str]()

    def skip(item: Skipped) -> None:
        skipped[item.reason] += 1
        if item.broken and len(report.problems) < MOST_PROBLEMS:
            report.problems.append(f"{item.where}: {item.reason}")

    for item in found:
        if isinstance(item, Skipped):
            skip(item)
            continue
        fitting = tuple(m for m in item.messages if len(m.text) <= LONGEST_MESSAGE or m.kind == "tool_result")
        for _ in range(len(item.messages) - len(fitting)):
            skip(Skipped(f"a message of more than {LONGEST_MESSAGE:,} characters", item.session, broken=True))
        try:
            events, new = store.add_new(replace(item, messages=fitting), resent=True)
        except TooLargeError as error:
            skip(Skipped(error.message, item.session[:80], broken=True))
            continue
        report.conversations += 1
        report.stored += new
        report.known += len(events) - new
        if progress:
            progress("Reading conversations", report.conversations, None)
    report.skipped = dict(skipped.most_common())
    return report


def is_own(store: Store, path: Path) -> bool:
    """Whether a path is part of the vault: its notes are indexed where they are, and are not imported too."""
    place = path.resolve()
    if not place.is_relative_to(store.vault.root) or place == store.vault.root:
        return False
    inside = place.relative_to(store.vault.root).as_posix()
    hidden = any(part.startswith(".") for part in inside.split("/"))
    return hidden or inside == SETTINGS_FILE or bool(store.vault.owner_of(inside)) or inside.lower().endswith(".md")
