"""Which wikis are written, and what that will cost."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from memfs.projects.folder import Folder
from memfs.store import Store
from memfs.writer.stages import Stage
from memfs.writer.wiki import drafting, planning, proofing

JOBS_A_PAGE = 2  # with its share of the checks
USUAL_PAGES = 15


def wiki_stages(folders: Sequence[Folder], tokens: int) -> list[Stage[Any]]:
    """A paragraph is checked before the next page is written, so that little is lost on a model that cannot check."""
    projects = [folder.project for folder in folders]
    return [
        Stage("proof", "check", proofing.SCHEMA, partial(proofing.waiting, projects), proofing.prompt, proofing.take),
        Stage(
            "plan", "wiki", planning.SCHEMA, partial(planning.waiting, folders), partial(planning.prompt, tokens),
            partial(planning.take, folders),
        ),
        Stage(
            "wiki", "wiki", drafting.SCHEMA, partial(drafting.waiting, folders), partial(drafting.prompt, tokens),
            partial(drafting.take, folders),
        ),
    ]  # fmt: skip


def wiki_jobs(store: Store, folders: Sequence[Folder]) -> int:
    """About how many wait, with those that will follow from them."""
    plans = [piece.item for piece in planning.waiting(folders, store)]
    new = sum(len(plan.questions) + min(USUAL_PAGES, 1 + len(plan.new) // 3) * (not plan.topics) for plan in plans)
    pages = new + sum(1 for _ in drafting.waiting(folders, store))
    unchecked = next(proofing.waiting([folder.project for folder in folders], store), None)
    return len(plans) + JOBS_A_PAGE * pages + bool(unchecked)
