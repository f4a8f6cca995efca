"""The first arrange job: which themes a project or a person has, and on which page each new fact belongs."""

from collections.abc import Iterator, Sequence

from memfs.index.tables import Index
from memfs.pages.templating import render
from memfs.providers.chat import NUMBER, TEXT, field, items, list_of, object_of
from memfs.records import Fact, Record
from memfs.store import Store
from memfs.text.ids import make_id
from memfs.text.tokens import clip, estimate_tokens
from memfs.writer.receipts import fault_in
from memfs.writer.stages import (
    Piece,
    Prompt,
    Reply,
    Stage,
    Taken,
    act_on,
    all_numbered,
    as_shown,
    in_order,
    marks,
    misshapen,
)

USUAL_PAGES, MOST_PAGES = 12, 16  # of one project, or of the person
FACTS_A_PAGE = 8  # fewer make a scrap
OVERVIEW = "Overview"
LONGEST_TITLE = 50
ACCOUNTED_FOR = 0.8  # a reply that names fewer of its facts has lost its way


def key_of(scope: str) -> str:
    return make_id("k", "arrange", scope)


def waiting(store: Store) -> Iterator[Piece[Fact]]:
    for fact in reversed(in_order(store.index.facts.unfiled())):
        scope = key_of(fact.project or "")
        yield Piece(fact, (fact.id, scope), estimate_tokens(fact.text) + 2, group=scope)


def prompt(store: Store, facts: Sequence[Fact]) -> Prompt:
    facts, scope = in_order(facts), facts[0].project or ""
    pages = [(_short(scope, theme), _gist(store.index, scope, theme)) for theme in _themes(store.index, scope)]
    total = len(store.index.facts.in_scope(scope, USUAL_PAGES * FACTS_A_PAGE))
    most = max(len(pages), 1 + total // FACTS_A_PAGE) if total < USUAL_PAGES * FACTS_A_PAGE else USUAL_PAGES
    text = render(store.vault, "write-themes.txt.j2", project=scope, pages=pages, facts=facts, most=most)
    return Prompt(text, {"facts": marks(facts)})


def take(store: Store, reply: Reply) -> Taken:
    facts = as_shown(store, reply.shown["facts"])
    pages, off = items(reply.data, "pages"), items(reply.data, "off")
    named = all_numbered(reply.shown["facts"], [*off, *(n for page in pages for n in items(page, "facts"))])
    if len(named) < ACCOUNTED_FOR * len(facts):
        raise misshapen(f"it places {len(named)} of {len(facts)} facts")
    if not (left := [fact for fact in facts if fact and fact.theme is None]):
        return Taken()
    scope, chosen = left[0].project or "", dict[str, str]()
    themes = {theme.casefold(): theme for theme in _themes(store.index, scope)}
    for page in pages:
        own = all_numbered(facts, items(page, "facts"))
        title = _titled(scope, field(page, "title"), own)
        if own and title and (title.casefold() in themes or len(themes) < MOST_PAGES):
            chosen = {fact.id: themes.setdefault(title.casefold(), title) for fact in own} | chosen
    records: list[Record] = []
    for fact in left:
        records += act_on(reply.job, "place", fact, theme=chosen.get(fact.id, ""))
    store.append(records)
    return Taken()


def _themes(index: Index, scope: str) -> list[str]:
    return [theme for of, theme, _ in index.facts.themes() if of == scope]


def _gist(index: Index, scope: str, theme: str) -> str:
    summaries = [each for each in index.facts.summaries(scope, theme) if each.status == "current"]
    return clip(" ".join(fact.text for fact in summaries[-1:] or in_order(index.facts.of_theme(scope, theme))[:4]), 240)


def _short(scope: str, theme: str) -> str:
    return OVERVIEW if theme == scope else theme.removeprefix(f"{scope}: ")


def _titled(scope: str, title: str, facts: Sequence[Fact]) -> str:
    """A project's overview has the project's name, and its other pages begin with that."""
    title = clip(title.removeprefix(f"{scope}: "), LONGEST_TITLE)
    if not scope:
        return title
    unfit = fault_in(title.lower(), " ".join(fact.text for fact in facts))
    return scope if unfit or title.casefold() in (OVERVIEW.casefold(), scope.casefold()) else f"{scope}: {title}"


SCHEMA = object_of(pages=list_of(object_of(title=TEXT, facts=list_of(NUMBER))), off=list_of(NUMBER))
FILE = Stage("themes", "arrange", SCHEMA, waiting, prompt, take)
