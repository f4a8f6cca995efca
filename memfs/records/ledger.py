"""One line of `ledger/` or `tasks/`. docs/vault-format.md lists the types and their bodies."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

MASK = "█"  # stands for each character that was purged
WRITER = "writer"  # the `by` of the writer's acts, and the target of its `reread` records
ACTS = ("correct", "change", "retract", "restore", "place", "confirm", "question", "dismiss", "archive")  # on facts


@dataclass(frozen=True, slots=True, kw_only=True)
class Record:
    id: str = ""  # readers drop duplicates by it; the store derives one where a writer gives none
    type: str
    target: str  # the fact, page, task or session that it is about
    clock: str = ""  # hybrid logical clock, set by the store; sorts as text
    replaces: tuple[str, ...] = ()
    body: Mapping[str, Any] = field(default_factory=dict)

    @property
    def time(self) -> str:
        """When it was written."""
        return self.clock[:24]
