"""What `sync` reports."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Change:
    """Something that `sync` took in."""

    what: str  # corrected, added, retracted, restored, moved, confirmed, dismissed, amended, indexed, removed…
    path: str
    id: str | None = None
    text: str = ""

    def __str__(self) -> str:
        return " ".join(filter(None, (f"{self.path}:", self.what, self.id, self.text)))
