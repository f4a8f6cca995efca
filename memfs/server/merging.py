"""Several vaults' recalls as one, within one budget."""

from collections.abc import Mapping
from dataclasses import replace

from memfs.recall import NOTHING, Decision, Hit, Recall, render
from memfs.recall.render import group_of, heading, line
from memfs.text.tokens import TokenCounter, counted


def merged(results: Mapping[str, Recall], vaults: int, budget: int, count: TokenCounter) -> Recall:
    """`results` are by where they were found. Scores are comparable, and the same words are shown from the first."""
    first: dict[str, str] = {}
    found = [
        hit for result in results.values() for hit in result.hits if first.setdefault(hit.text, hit.vault) == hit.vault
    ]
    hits = _fitting(sorted(found, key=lambda hit: -hit.score), budget, count)
    steps = [
        replace(step, name="vault" if step.name == "stop" else step.name, detail=f"{vault}: {step.detail}")
        for vault, result in results.items()
        for step in result.steps
    ]
    left_out = f"; {len(found) - len(hits)} more did not fit the budget" if len(hits) < len(found) else ""
    steps.append(Decision("stop", f"{counted(vaults, 'vault')} searched{left_out}"))
    return Recall(render(hits) or (NOTHING if not found and count(NOTHING) <= budget else ""), hits, steps)


def _fitting(hits: list[Hit], budget: int, count: TokenCounter) -> list[Hit]:
    kept, groups, left = [], set(), budget
    for hit in hits:
        opens = hit.layer != "fact" and group_of(hit) not in groups
        if (cost := count(f"{heading(hit)}\n{line(hit)}" if opens else line(hit))) <= left:
            kept.append(hit)
            groups.add(group_of(hit))
            left -= cost
    while kept and count(render(kept)) > budget:  # line ends and projects' names take room too
        kept.pop()
    return kept
