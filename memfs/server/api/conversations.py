"""Routes that read conversations. Whoever reads only some pages of a vault reads none of them."""

from dataclasses import dataclass
from itertools import islice
from typing import Annotated

from fastapi import Query

from memfs.errors import NotFoundError
from memfs.server.api.common import LONGEST_NAME, Caller, Id, Paged, Paging, Time, VaultName, Viewed, router
from memfs.server.api.queries import LONGEST_QUERY
from memfs.server.views import View, WholeView
from memfs.server.views.around import Around, around
from memfs.server.views.conversations import Conversations, Story
from memfs.text.times import parse_cutoff, parse_time

MOST_TURNS = 500  # on each side

routes = router("reading")
Turns = Annotated[int, Query(ge=0, le=MOST_TURNS, description="How many turns.")]


@dataclass(frozen=True)
class Stories(Paged[Story]):
    projects: list[str]  # of all the vault's conversations


@routes.get("/dashboard/conversations")
def conversations(
    view: Viewed, paging: Paging,
    grep: Annotated[str, Query(description="Words in its title, project or outcome.", max_length=LONGEST_NAME)] = "",
    project: Annotated[str, Query(max_length=LONGEST_NAME)] = "", since: Time = None, until: Time = None,
    tasks: Annotated[bool, Query(description="Only those with steps.")] = False,
) -> Stories:  # fmt: skip
    """Conversations and tasks, the latest first. With `grep`, only the last page has the `total`."""
    times = since and parse_time(since), until and parse_cutoff(until)
    if not isinstance(view, WholeView):
        return Stories([], 0, None, [])
    known, end = view.workspace.current(lambda: Conversations(view)), paging.offset + paging.limit
    chosen = known.chosen(project, *times, tasks)
    if words := grep.split():
        found = paging.of(list(islice(known.holding(words, chosen), end + 1)))
        return Stories(found.items, None if found.next_offset else found.total, found.next_offset, known.projects)
    page = paging.of(chosen)
    return Stories(list(map(known.story, page.items)), page.total, page.next_offset, known.projects)


@routes.get("/around/{id}", name="around")
def turns_around(
    caller: Caller, id: Id, before: Turns = 10, after: Turns = 10,
    query: Annotated[str, Query(description="A recall's, for `marks`.", max_length=LONGEST_QUERY)] = "",
    grep: Annotated[str, Query(description="Text to find, for `found`.", max_length=LONGEST_NAME)] = "",
    vault: VaultName = None,
) -> Around:  # fmt: skip
    """A message or a step, or a fact's first source, with the turns before and after it."""

    def ask(view: View) -> Around:
        full = view.resolve(id)
        if not isinstance(view, WholeView):
            raise NotFoundError(f"{view.name} does not share the conversation behind this.")
        return around(view.workspace.store.index, full, before, after, query, grep)

    return caller.find(ask, vault)
