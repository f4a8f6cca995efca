"""Which facts `forget` and `restore` mean, when they are given a fact, a message or a page."""

from memfs.errors import MemfsError, NotFoundError
from memfs.facts import acts
from memfs.index.tables import Index
from memfs.pages.plans import scene_id
from memfs.records import Fact
from memfs.store import Store
from memfs.store.naming import resolve


def to_forget(index: Index, id: str) -> tuple[list[Fact], str | None]:
    """The facts, and the page if they are a page's."""
    page = index.pages.get(id)
    if page and page.kind in ("scene", "persona"):
        ids = [block.id for block in index.pages.blocks_in(page.path) if block.id[0] in "fp"]
    elif id[:2] in ("e-", "n-"):
        ids = [fact.id for fact in index.facts.citing([id])]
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
