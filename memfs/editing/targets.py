"""Which facts `forget` and `restore` mean, when they are given a fact, a message or a page."""

from collections.abc import Sequence

from memfs.errors import MemfsError, NotFoundError
from memfs.facts import acts, mentions
from memfs.index.tables import Index
from memfs.pages.plans import scene_id
from memfs.records import Fact
from memfs.store import Store
from memfs.store.resolve import LONGEST_NAME, resolve
from memfs.text.ids import ID, PREFIX, short
from memfs.text.tokens import clip

LISTED = 10
FORGETTABLE = ("current", "superseded", "archived", "waiting")


def named_or_matching(store: Store, typed: str, statuses: Sequence[str] = FORGETTABLE) -> str | list[Fact]:
    """The id that was typed. Where the words are no id or page, the facts that hold them."""
    try:
        if ID.fullmatch(id := resolve(store.index, typed, store.vault.root)):
            return id
        unknown: MemfsError = NotFoundError(f"{id} is a note of yours, which memfs never writes.", "Edit that file.")
    except NotFoundError as error:
        if not isinstance(typed, str) or len(typed) > LONGEST_NAME or PREFIX.fullmatch(typed.strip().lower()):
            raise
        unknown = NotFoundError(f"{error.message[:-1]}, and no fact has those words.", error.hint)
    if found := mentions.holding(typed, store.index.facts.having(statuses)):
        return found
    raise unknown


def not_an_id(typed: str, facts: Sequence[Fact]) -> NotFoundError:
    """A call cannot ask first, so for words it lists what they match."""
    listed = "; ".join(f"{short(fact.id)} ({clip(fact.text, 80)})" for fact in facts[:LISTED])
    more = f" and {len(facts) - LISTED:,} more" if len(facts) > LISTED else ""
    return NotFoundError(
        f"`{clip(typed, 80)}` is no id. It matches {listed}{more}.", "Give the id of the one to forget."
    )


def act_named(store: Store, name: str) -> str | None:
    """The act with this id. A retracted fact's correction names that fact, as each of its sources does."""
    try:
        id = resolve(store.index, name, store.vault.root)
    except NotFoundError:
        return None
    if id[:2] != "e-" or not (records := store.index.records.of_act(id)):
        return None
    retracted = any(fact.status == "retracted" for fact in store.index.facts.citing([id]))
    return None if retracted and records[0].type in ("correct", "question") else id


def to_forget(index: Index, id: str) -> tuple[list[Fact], str | None]:
    """The facts, and the page if they are a page's."""
    page = index.pages.get(id)
    if page and page.kind in ("scene", "persona"):
        ids = [block.id for block in index.pages.blocks_in(page.path) if block.id[0] in "fp"]
    elif id[:2] in ("e-", "n-"):
        ids = [fact.id for fact in index.facts.citing([id]) if fact.status != "rejected" and not fact.is_summary]
    else:
        ids = [id] if id[:2] in ("f-", "p-") else []
    facts = {fact.id: fact for each in ids if (fact := index.facts.holder(f"f{each[1:]}"))}
    if not facts:
        raise MemfsError(f"{id} holds no fact to retract.", "To remove a message's words, use `forget --purge`.")
    return list(facts.values()), page.id if page else None


def to_restore(store: Store, name: str) -> list[Fact]:
    """A deleted page is no longer in the index, so it is found by the retractions that name it."""
    index, typed = store.index, str(name).strip()
    try:
        id = resolve(index, name, store.vault.root)
    except NotFoundError:
        if facts := _of_page(index, typed, scene_id(typed.rpartition("/")[2].removesuffix(".md"))):
            return facts
        raise
    if index.pages.get(id):
        return _of_page(index, id, id)
    facts = index.facts.citing([id]) if id[:2] in ("e-", "n-") else [f for f in [index.facts.holder(f"f{id[1:]}")] if f]
    return [fact for fact in facts if id[0] in "fp" or fact.status == "retracted"]


def _of_page(index: Index, prefix: str, page: str) -> list[Fact]:
    def names_it(named: str) -> bool:
        return named == page or (len(prefix) > 3 and named.startswith(prefix))

    retractions = [
        r for r in index.records.of_type("retract") if names_it(str(r.body.get("gone") or r.body.get("page")))
    ]
    standing = [r.target for r in retractions if r in acts.in_force(index.records.about(r.target))]
    return list(index.facts.many(standing).values())
