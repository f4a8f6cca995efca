"""The second arrange job: a page's sections and order, its merges, what leaves it, and its summary."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from memfs.english.language import is_english
from memfs.facts.acts import fact_record
from memfs.facts.derived import basis_of
from memfs.index.tables import Index
from memfs.pages.layout import EARLIER
from memfs.pages.templating import render
from memfs.providers.chat import NUMBER, TEXT, field, items, list_of, object_of, one_of
from memfs.records import Claim, Fact, Record
from memfs.store import Store
from memfs.text.ids import make_id
from memfs.text.tokens import estimate_tokens, word_count
from memfs.writer import effects
from memfs.writer.fading import faded_names
from memfs.writer.filing import key_of
from memfs.writer.proposals import SECTIONS
from memfs.writer.receipts import fault_in
from memfs.writer.stages import (
    Piece,
    Prompt,
    Reply,
    Stage,
    Taken,
    act,
    act_on,
    all_numbered,
    as_shown,
    in_order,
    marks,
    misshapen,
    numbered,
)

SCOPE_WORDS = 5400  # of bullets, on all the pages of one project or of the person
PAGE_WORDS = 600
MOST_NEW = 100  # facts that one job adds to a page
REPLY_COST = 2  # a page's reply is about as long as its prompt
HEADINGS = tuple(dict.fromkeys(SECTIONS.values()))
LINE = object_of(facts=list_of(NUMBER), wording=TEXT)
PAGE = object_of(
    page=NUMBER,
    outdated=list_of(object_of(fact=NUMBER, by=NUMBER)),
    sections=list_of(object_of(heading=one_of(*HEADINGS), lines=list_of(LINE))),
    summary=TEXT,
    summary_facts=list_of(NUMBER),
)


class Page(NamedTuple):
    title: str
    facts: list[Fact]
    summary: str  # as it stands
    room: int  # words
    is_overview: bool


@dataclass(slots=True)
class _Line:
    heading: str
    parts: list[Fact]
    wording: str  # of a merge

    @property
    def words(self) -> int:
        return (word_count(self.wording) or sum(word_count(part.text) for part in self.parts)) + 1


def is_fixed(fact: Fact) -> bool:
    """Someone stated or touched it, or it is in the persona. It stays on its page, in its own words."""
    return not fact.job or fact.is_claimed or bool(fact.persona)


def waiting(store: Store) -> Iterator[Piece[Page]]:
    index, themes = store.index, store.index.facts.themes()
    counts = Counter(scope for scope, _, _ in themes)
    for scope, theme, unplaced in themes:
        summaries = index.facts.summaries(scope, theme)
        if unplaced or _lapsed(index, summaries):
            facts = index.facts.of_theme(scope, theme)
            facts = in_order([*(f for f in facts if f.rank), *[f for f in facts if not f.rank][-MOST_NEW:]])
            summary = next((each.text for each in reversed(summaries) if each.status == "current"), "")
            page = Page(theme, facts, summary, min(PAGE_WORDS, SCOPE_WORDS // counts[scope]), theme == scope)
            tokens = REPLY_COST * sum(estimate_tokens(fact.text) + 5 for fact in facts)
            yield Piece(page, (make_id("k", scope, theme),), tokens, group=key_of(scope))


def prompt(store: Store, pages: Sequence[Page]) -> Prompt:
    (latest,) = store.index.facts.in_scope(pages[0].facts[0].project or "", 1)
    facts = [fact for page in pages for fact in page.facts]
    fixed = {fact.id for fact in facts if is_fixed(fact)}
    faded = {fact.id: faded_names(store.index, fact, latest.said_at) for fact in facts if fact.id not in fixed}
    text = render(store.vault, "write-pages.txt.j2", pages=pages, headings=HEADINGS, fixed=fixed, faded=faded)
    return Prompt(text, {"pages": [{"facts": marks(page.facts), "room": page.room} for page in pages]})


def take(store: Store, reply: Reply) -> Taken:
    shown = reply.shown["pages"]
    given = [each for each in items(reply.data, "pages") if isinstance(each, dict)]
    by_page = {numbered(range(len(shown)), each.get("page")): each for each in given}
    if missing := [at + 1 for at in range(len(shown)) if not isinstance(by_page.get(at, {}).get("sections"), list)]:
        raise misshapen(f"page {missing[0]} has no `sections`")
    records: list[Record] = []
    for at, page in enumerate(shown):
        facts = [fact if fact and fact.theme and not fact.page else None for fact in as_shown(store, page["facts"])]
        if any(facts):
            records += _Arranging(store.index, reply.job, facts, by_page[at]).records(page["room"])
    return Taken(proposed=sum(each.type == "fact" and "basis" not in each.body for each in store.append(records)))


def _lapsed(index: Index, summaries: Sequence[Fact]) -> list[Fact]:
    """The summaries that are hidden since a fact that they cite changed, and that no job has dealt with."""
    own = index.facts.unsettled(each.id for each in summaries if each.status == "archived")
    return [each for each in own.values() if each.status == "current"]


class _Arranging:
    def __init__(self, index: Index, job: str, facts: Sequence[Fact | None], given: object) -> None:
        self._index, self._job, self._facts, self._given = index, job, list(facts), given
        first = next(fact for fact in facts if fact)
        self._scope, self._title = first.project or "", first.theme or ""

    def records(self, room: int) -> Iterator[Record]:
        yield from self._endings()
        lines = _fitting(self._lines(), room)
        placed = [part for line in lines for part in line.parts]
        for rank, line in enumerate(lines, 1):
            place = {"topic": self._title, "section": line.heading, "rank": rank}
            for part in line.parts:  # they stay if the check turns their merge down
                if any(getattr(part, name) != value for name, value in place.items()):
                    yield from act_on(self._job, "place", part, **place)
            if line.wording:
                id = make_id("f", self._job, *(part.id for part in line.parts))
                yield fact_record(id, self._written_from(line.parts, line.wording))
                yield act(self._job, "place", id, theme=self._title, **place)
        for fact in (fact for fact in self._facts if fact and fact not in placed):
            yield from act_on(self._job, "place", fact, theme="")
        for old in in_order(self._index.facts.replaced_by([part.id for part in placed])):
            yield from self._as_earlier(old)
        yield from self._summary(placed)

    def _endings(self) -> Iterator[Record]:
        for pair in (each for each in items(self._given, "outdated") if isinstance(each, dict)):
            old, new = (numbered(self._facts, pair.get(name)) for name in ("fact", "by"))
            if (
                old
                and new
                and old is not new
                and old.job
                and not old.is_claimed
                and effects.in_time(old, new)[0] is old
            ):
                yield from effects.ending(self._job, old, new)
                yield from self._as_earlier(old)
                self._facts[self._facts.index(old)] = None

    def _as_earlier(self, old: Fact) -> Iterator[Record]:
        if old.job and not old.rank:
            yield from act_on(self._job, "place", old, topic=self._title, section=old.section, rank=1)

    def _lines(self) -> list[_Line]:
        lines, used = [], set[str]()
        for section in items(self._given, "sections"):
            heading = next((each for each in HEADINGS if each.lower() == field(section, "heading").lower()), None)
            for line in items(section, "lines"):
                parts = [part for part in all_numbered(self._facts, items(line, "facts")) if part.id not in used]
                used |= {part.id for part in parts}
                wording, whole = field(line, "wording"), len(parts) == len(items(line, "facts"))
                evidence = " ".join(f"{part.text} {part.project} {part.said_at[:10]}" for part in parts)
                same = len(parts) == 1 and wording == parts[0].text
                if parts and whole and not same and not any(map(is_fixed, parts)) and not fault_in(wording, evidence):
                    lines.append(_Line(heading or _section(parts[0]), parts, wording))
                else:
                    lines += [_Line(heading or _section(part), [part], "") for part in parts]
        missed = (fact for fact in self._facts if fact and is_fixed(fact) and fact.id not in used)
        return lines + [_Line(_section(fact), [fact], "") for fact in missed]

    def _summary(self, placed: Sequence[Fact]) -> Iterator[Record]:
        """A summary that a person has reworded, moved or deleted is not written again."""
        earlier = self._index.facts.summaries(self._scope, self._title)
        yield from (act(self._job, "archive", each.id) for each in _lapsed(self._index, earlier))
        text = field(self._given, "summary")
        cited = [fact for fact in all_numbered(self._facts, items(self._given, "summary_facts")) if fact in placed]
        evidence = " ".join([self._title, *(f"{fact.text} {fact.said_at[:10]}" for fact in cited)])
        translated = not all(is_english(fact.text) for fact in cited)
        theirs = any(each.edited or each.page or each.status == "retracted" for each in earlier)
        if cited and not theirs and not fault_in(text, evidence, translated):
            claim = self._written_from(cited, text)
            spans = tuple(dict.fromkeys(fact.spans[0] for fact in reversed(in_order(cited))))
            summary = replace(claim, kind="summary", spans=spans, section=None, lasting=False, basis=basis_of(cited))
            yield fact_record(make_id("f", self._job, self._title), summary)

    def _written_from(self, parts: Sequence[Fact], text: str) -> Claim:
        """It has all their sources, and the date of the latest."""
        latest, *others = reversed(in_order(parts))
        return Claim(
            text=text, spans=tuple(dict.fromkeys(span for part in (latest, *others) for span in part.spans)),
            kind=parts[0].kind, speaker=latest.speaker, project=latest.project, topic=self._title,
            weight=max(part.weight for part in parts), lasting=any(part.lasting for part in parts), origin="model",
            job=self._job, cites=tuple(part.id for part in parts), said_at=latest.said_at, session=latest.session,
            position=latest.position,
        )  # fmt: skip


def _section(fact: Fact) -> str:
    return fact.section if fact.section and fact.section != EARLIER else HEADINGS[0]


def _fitting(lines: Sequence[_Line], room: int) -> list[_Line]:
    """Where the model has overrun the page, its lightest and oldest lines go."""
    over, gone = sum(line.words for line in lines) - room, []
    for line in sorted(lines, key=lambda line: max((part.weight, part.last_said_at) for part in line.parts)):
        if over > 0 and not any(map(is_fixed, line.parts)):
            over -= line.words
            gone.append(line)
    return [line for line in lines if line not in gone]


ARRANGE = Stage("pages", "arrange", object_of(pages=list_of(PAGE)), waiting, prompt, take)
