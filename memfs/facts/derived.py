"""Facts that depend on others: one that gave way to the writer's wording, and a summary of what a page says."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from memfs.records import Fact
from memfs.records.facts import DRAFTS
from memfs.text.ids import fingerprint

STANDING = ("current", "superseded", "waiting")


def needed_by(fact: Fact) -> list[str]:
    """The facts without which it cannot be settled."""
    cited = fact.cites if fact.is_summary and fact.status == "current" and not fact.edited else ()
    return [id for id in (fact.changed_to, fact.into, *cited) if id]


def basis_of(facts: Iterable[Fact]) -> str:
    return fingerprint(*((fact.id, fact.text) for fact in facts))


def derive(settled: Sequence[Fact]) -> list[Fact]:
    """The same facts. Those that gave way are merged; stale summaries and what the writer passed over are archived."""
    facts = {fact.id: fact for fact in settled}
    gone = {id: heir for id, fact in facts.items() if fact.into and (heir := _heir(fact, facts))}
    for id, fact in facts.items():
        if heir := gone.get(fact.merged_into or id):
            facts[id] = replace(fact, status="merged", merged_into=heir, rivals=())
        elif fact.superseded_by in gone:
            facts[id] = replace(fact, superseded_by=gone[fact.superseded_by])
        elif fact.theme == "" and fact.is_rule_made and fact.status in ("current", "waiting"):
            facts[id] = replace(fact, status="archived", rivals=())
    return [replace(fact, status="archived") if _is_stale(fact, facts) else fact for fact in facts.values()]


def _heir(fact: Fact, facts: Mapping[str, Fact]) -> str | None:
    """The fact at the end of the line. If that one is purged, this one stands again."""
    passed = [fact.id]
    while fact.status in STANDING and not fact.is_claimed and (heir := facts.get(fact.into or "")):
        fact = facts.get(heir.merged_into or heir.id, heir)
        if fact.id in passed:
            return None
        if fact.status in (*DRAFTS, "waiting"):
            break
        passed.append(fact.id)
    return passed[-1] if passed[1:] else None


def _is_stale(fact: Fact, facts: Mapping[str, Fact]) -> bool:
    if not fact.is_summary or fact.status != "current" or fact.edited:
        return False
    cited = [facts[id] for id in fact.cites if id in facts]
    return basis_of(cited) != fact.basis or not all(_is_on_page(each, facts) for each in cited)


def _is_on_page(cited: Fact, facts: Mapping[str, Fact]) -> bool:
    """A page may be shared, so its summary tells only of what still stands on it."""
    fact = facts.get(cited.merged_into or "", cited)
    reworded = fact is not cited and fact.edited
    return fact.status == "current" and bool(fact.theme) and not (reworded or fact.questioned or fact.page)
