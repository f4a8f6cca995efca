"""Routes for what waits for a person's word."""

from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import Query

from memfs.facts.doubts import DOUBTFUL, Doubt
from memfs.records import Fact
from memfs.server.api.common import Paged, Paging, Viewed, router

routes = router("reading")


@dataclass(frozen=True)
class Review:
    waiting: Paged[Fact]
    uncertain: Paged[Fact]
    replaced: Paged[Fact]
    doubts: Paged[Doubt]
    new: Paged[Fact]


@routes.get("/doubts")
def doubts(view: Viewed, paging: Paging, below: Annotated[float, Query(gt=0, le=1)] = DOUBTFUL) -> Paged[Doubt]:
    """Current facts that have probably gone stale, least likely first."""
    return paging.of(view.doubts(below=below))


@routes.get("/inbox")
def inbox(
    view: Viewed, paging: Paging, kind: Literal["waiting", "uncertain", "replaced", "new"] = "uncertain"
) -> Paged[Fact]:
    """Facts that await a person: `waiting`, `questioned` or `touched_by` later words; with `rivals`; replaced; new."""
    return paging.of(view.inbox(kind))


@routes.get("/dashboard/review")
def review(view: Viewed, paging: Paging) -> Review:
    """The inbox and the doubts, with each fact in the first list that has it. Each list is paged alike."""
    waiting, uncertain = view.inbox("waiting"), view.inbox("uncertain")
    asked = {fact.id for fact in (*waiting, *uncertain)}
    doubted = {doubt.fact.id: doubt for doubt in view.doubts() if doubt.fact.id not in asked}
    new = [fact for fact in view.inbox("new") if fact.id not in doubted]
    return Review(
        paging.of(waiting), paging.of(uncertain), paging.of(view.inbox("replaced")), paging.of([*doubted.values()]),
        paging.of(new),
    )  # fmt: skip
