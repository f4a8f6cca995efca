"""L1: each fact as it now stands, and how facts can affect each other."""

import json
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from memfs.index.database import ANY_OF, Database, listed
from memfs.records import Fact, compact
from memfs.records.facts import PAGE_WEIGHT
from memfs.records.pages import TopicKey
from memfs.text.ids import fingerprint

SHOWN = "status IN ('current', 'superseded')"
SCHEMA = f"""
CREATE TABLE facts (
    id TEXT PRIMARY KEY, status TEXT, topic TEXT, page TEXT, weight REAL, lasting INTEGER, news TEXT,
    news_at TEXT, said_at TEXT, subject TEXT, attribute TEXT, project_words INTEGER,
    scope TEXT, theme TEXT, rank INTEGER, summary_of TEXT, superseded_by TEXT, data TEXT
);
CREATE INDEX facts_by_topic ON facts (topic, weight DESC, said_at DESC, id) WHERE topic IS NOT NULL AND {SHOWN};
CREATE INDEX facts_of_projects ON facts (topic, project_words) WHERE project_words > 0;
CREATE INDEX facts_by_page ON facts (page) WHERE page IS NOT NULL;
CREATE INDEX facts_lasting ON facts (lasting DESC, weight DESC, said_at DESC, id) WHERE lasting > 0;
CREATE INDEX facts_in_news ON facts (news, news_at DESC, said_at DESC, id) WHERE news IS NOT NULL;
CREATE INDEX facts_by_key ON facts (subject, attribute) WHERE subject IS NOT NULL;
CREATE INDEX facts_arranged ON facts (scope, theme, rank) WHERE scope IS NOT NULL;
CREATE INDEX facts_summing_up ON facts (summary_of) WHERE summary_of IS NOT NULL;
CREATE INDEX facts_replaced ON facts (superseded_by) WHERE superseded_by IS NOT NULL;
CREATE INDEX facts_unchecked ON facts (said_at) WHERE status = 'unchecked';
CREATE TABLE fact_sources (
    source TEXT, fact TEXT, start INTEGER, stop INTEGER, PRIMARY KEY (source, fact, start, stop)
) WITHOUT ROWID;
CREATE TABLE unsettled (id TEXT PRIMARY KEY, data TEXT);
CREATE TABLE fact_links (
    token TEXT, seeks INTEGER, until BLOB, fact TEXT, PRIMARY KEY (token, seeks, until, fact)
) WITHOUT ROWID;
CREATE INDEX links_by_fact ON fact_links (fact);
"""
OPEN = b"\xff"  # as a link's `until`, it is later than any fact
LINKED = f"""SELECT o.fact FROM (SELECT DISTINCT token, seeks FROM fact_links WHERE fact {ANY_OF}) own
    CROSS JOIN fact_links o ON o.token = own.token AND o.seeks = 1 - own.seeks AND o.until >= ?"""
MOST_OFFERING = 30
WRITTEN = "scope IS NOT NULL AND data ->> 'job' IS NOT NULL"
BEST_FIRST = "weight DESC, said_at DESC, id"


def topic_of(title: str) -> TopicKey:
    return TopicKey(fingerprint(title.casefold()))


def topic_key(fact: Fact) -> TopicKey | None:
    """The topic under which a fact competes for a place on a page. Logs hold this hash rather than the title."""
    # The writer's pages tell of an earlier value only beside the one that replaced it.
    left_out = (fact.theme == "" and fact.origin in ("local", "model")) or (
        fact.job and (fact.questioned or (fact.status != "current" and not fact.rank))
    )
    wanted = (fact.weight >= PAGE_WEIGHT and not left_out) or fact.pinned or fact.edited
    return topic_of(fact.topic or "") if wanted and not fact.page else None


def persona_rank(fact: Fact) -> int:
    """3 if it must be in the persona, 2 if the writer chose it, 1 if it may be."""
    if fact.status != "current" or fact.off_persona or fact.questioned:
        return 0
    if fact.pinned or fact.persona:
        return 3 if fact.pinned else 2
    return int(fact.weight >= PAGE_WEIGHT and (fact.lasting or fact.mentions > 1))


def scope_of(fact: Fact) -> str | None:
    """The project, or "" for the person, among whose facts the writer sees it. It is not shown what rules made."""
    own = fact.job or fact.origin in ("agent", "person") or fact.is_claimed
    return fact.project or "" if own and fact.status == "current" and not fact.is_summary else None


def news_of(fact: Fact) -> str | None:
    """Why the inbox might list it."""
    if fact.is_summary or (fact.theme == "" and fact.is_rule_made):
        return None
    if not fact.dismissed and (
        fact.status == "waiting" or (fact.status == "current" and (fact.questioned or fact.touched_by))
    ):
        return "waiting"
    if fact.status == "superseded" and fact.overtaken and not fact.change_seen:
        return "replaced" if fact.weight >= PAGE_WEIGHT or fact.confirmed_at else None
    # To state a fact is to confirm it, but not yet to say whether it replaces another.
    just_stated = fact.origin == "person" and fact.confirmed_at == fact.known_from
    if fact.dismissed or (fact.confirmed_at and not (just_stated and fact.rivals)):
        return None
    if fact.status == "current" and (fact.rivals or fact.uncertain):
        return "uncertain"
    if fact.weight < PAGE_WEIGHT or fact.origin == "person" or (fact.changed_on and fact.acted_on):
        return None
    return {"current": "new", "superseded": "replaced"}.get(fact.status)


class Facts:
    def __init__(self, db: Database) -> None:
        self.db = db

    def get(self, id: str) -> Fact | None:
        return next(iter(self._select("id = ?", id)), None)

    def holder(self, id: str) -> Fact | None:
        """The fact itself, or the one that it was merged into."""
        fact = self.get(id)
        return self.get(fact.merged_into) if fact and fact.merged_into else fact

    def many(self, ids: Iterable[str]) -> dict[str, Fact]:
        return {fact.id: fact for fact in self._select(f"id {ANY_OF}", listed(ids))}

    def having(self, statuses: Iterable[str], limit: int = -1, offset: int = 0) -> list[Fact]:
        """Oldest first."""
        return self._select(f"status {ANY_OF} ORDER BY said_at, id LIMIT ? OFFSET ?", listed(statuses), limit, offset)

    def citing(self, sources: Iterable[str]) -> list[Fact]:
        """Facts of any status with a span in one of these events or steps."""
        citing = f"SELECT fact FROM fact_sources WHERE source {ANY_OF}"
        return self._select(f"id IN ({citing}) ORDER BY said_at, id", listed(sources))

    def quoting(self, stretches: Mapping[str, Sequence[tuple[float, float]]]) -> list[Fact]:
        """Those of them that quote from these starts and stops, by source. The others are not read."""
        rows = self.db.rows(
            f"SELECT source, fact, start, stop FROM fact_sources WHERE source {ANY_OF}", listed(stretches)
        )
        ids = {id for source, id, start, stop in rows for low, high in stretches[source] if low < stop and start < high}
        return self._select(f"id {ANY_OF} ORDER BY said_at, id", listed(ids)) if ids else []

    def withdrawn_from(self, session: str) -> list[Fact]:
        """Those that cite a conversation's messages, and were since retracted, reworded or put in question."""
        messages = "SELECT id FROM event_lines WHERE session = ? AND kind = 'message'"
        found = self._select(f"id IN (SELECT fact FROM fact_sources WHERE source IN ({messages}))", session)
        return [fact for fact in found if fact.status == "retracted" or fact.edited or fact.questioned]

    def offering(self, tokens: Iterable[str], speaker: str) -> list[Fact]:
        """Current facts, of this speaker or of none, that offer one of these tokens. The oldest come first.

        A token that a great many offer finds none.
        """
        offered = "FROM fact_links WHERE token = value AND seeks = 0"
        rare = f"SELECT value FROM json_each(?1) WHERE NOT EXISTS (SELECT 1 {offered} LIMIT 1 OFFSET {MOST_OFFERING})"
        ids = f"SELECT fact FROM fact_links WHERE token IN ({rare}) AND seeks = 0"
        own = "status = 'current' AND coalesce(data ->> 'speaker', ?2) = ?2"
        return self._select(f"id IN ({ids}) AND {own} ORDER BY said_at, id", listed(tokens), speaker)

    def slots(self) -> list[tuple[str, str, str | None]]:
        """Each subject, attribute and value that a fact has."""
        keyed = "subject IS NOT NULL AND attribute IS NOT NULL"
        return list(self.db.rows(f"SELECT DISTINCT subject, attribute, data ->> 'value' FROM facts WHERE {keyed}"))

    def under(self, keys: Iterable[tuple[str, str]]) -> list[Fact]:
        return [fact for key in keys for fact in self._select("subject = ? AND attribute = ?", *key)]

    def keyed(self) -> list[Fact]:
        return self._select(
            "subject IS NOT NULL AND attribute IS NOT NULL AND status NOT IN ('merged', 'retracted', 'waiting')"
        )

    def starting(self, prefix: str, limit: int) -> list[str]:
        return self.db.column("SELECT id FROM facts WHERE id >= ?1 AND id < ?1 || '~' LIMIT ?2", prefix, limit)

    def of_topic(self, topic: str, limit: int, step: int) -> list[Fact]:
        """The best, up to `limit`. Past it they drop out `step` at a time, so that one new fact reshapes no page."""
        total = self.db.value(f"SELECT count(*) FROM facts WHERE topic = ? AND {SHOWN}", topic)
        limit = limit if total <= limit else limit - step + total % step
        return self._select(f"topic = ? AND {SHOWN} ORDER BY {BEST_FIRST} LIMIT ?", topic, limit)

    def project_words(self) -> dict[TopicKey, int]:
        """By topic, the words that each project's distilled facts would take on pages."""
        return dict(self.db.rows("SELECT topic, sum(project_words) FROM facts WHERE project_words > 0 GROUP BY topic"))

    def placed_on(self, page: str) -> list[Fact]:
        return self._select(f"page = ? AND {SHOWN} ORDER BY said_at, id", page)

    def lasting(self, limit: int) -> list[Fact]:
        return self._select(f"lasting > 0 ORDER BY lasting DESC, {BEST_FIRST} LIMIT ?", limit)

    def in_scope(self, scope: str, limit: int) -> list[Fact]:
        """By `scope_of`, the latest first."""
        return self._select("scope = ? ORDER BY said_at DESC, id LIMIT ?", scope, limit)

    def of_project(self, project: str) -> list[Fact]:
        """The current ones, the latest first."""
        own = "status = 'current' AND summary_of IS NULL AND data ->> 'project' = ? COLLATE NOCASE"
        return self._select(f"{own} ORDER BY said_at DESC, id", project)

    def any_written(self) -> bool:
        return bool(self.db.value(f"SELECT 1 FROM facts WHERE {WRITTEN} LIMIT 1"))

    def held_back(self) -> list[Fact]:
        """The writer's facts that wait for a person's word."""
        return self._select("news = 'waiting' AND status = 'waiting' AND data ->> 'job' IS NOT NULL ORDER BY id")

    def unfiled(self) -> list[Fact]:
        """Those for which the writer has yet to choose a page, where it has written anything."""
        return self._select(
            f"scope IN (SELECT scope FROM facts WHERE {WRITTEN}) AND theme IS NULL AND topic IS NOT NULL"
        )

    def themes(self) -> list[tuple[str, str, int]]:
        """Each scope and theme, and how many of its facts have no place on its page yet."""
        filed = "scope IS NOT NULL AND theme > '' AND topic IS NOT NULL"
        return self.db.rows(f"SELECT scope, theme, sum(rank = 0) FROM facts WHERE {filed} GROUP BY 1, 2 ORDER BY 1, 2")

    def of_theme(self, scope: str, theme: str) -> list[Fact]:
        return self._select("scope = ? AND theme = ? AND topic IS NOT NULL ORDER BY said_at, id", scope, theme)

    def summaries(self, scope: str, theme: str) -> list[Fact]:
        """Every summary that a page has had, of any status, the latest last."""
        found = self._select("summary_of = ? ORDER BY rowid", theme)
        return sorted((fact for fact in found if (fact.project or "") == scope), key=lambda fact: fact.known_from)

    def summed_up_by(self, id: str) -> list[Fact]:
        """The facts that a summary cites, in its order."""
        summary = self.get(id)
        cited = map(self.holder, summary.cites if summary and summary.is_summary else ())
        return list({fact.id: fact for fact in cited if fact and not fact.is_summary}.values())

    def unchecked(self) -> list[Fact]:
        return self._select("status = 'unchecked' ORDER BY said_at DESC, id")

    def news(self, kind: str, limit: int) -> list[Fact]:
        return self._select("news = ? ORDER BY news_at DESC, said_at DESC, id LIMIT ?", kind, limit)

    def counts(self) -> dict[str, int]:
        return dict(self.db.rows("SELECT status, count(*) FROM facts WHERE summary_of IS NULL GROUP BY status"))

    def put(self, facts: Sequence[Fact]) -> None:
        self.drop(fact.id for fact in facts)
        rows = (
            (
                *(f.id, f.status, topic_key(f), f.page, f.weight, persona_rank(f), news_of(f)),
                *((f.known_until or f.known_from)[:10], f.valid_until or f.said_at, f.subject, f.attribute),
                *(_project_words(f), scope_of(f), f.theme, f.rank, f.topic if f.is_summary else None),
                *(f.superseded_by, _data(f)),
            )
            for f in facts
        )
        self.db.many("INSERT INTO facts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
        quoted = ((s.source, f.id, s.start, s.start + len(s.quote)) for f in facts for s in f.spans)
        self.db.many("INSERT OR IGNORE INTO fact_sources VALUES (?, ?, ?, ?)", quoted)

    def drop(self, ids: Iterable[str]) -> None:
        gone = map(_fact, self.db.column(f"DELETE FROM facts WHERE id {ANY_OF} RETURNING data", listed(ids)))
        cited = [(source, fact.id) for fact in gone for source in fact.sources]
        self.db.many("DELETE FROM fact_sources WHERE source = ? AND fact = ?", cited)

    def unsettled(self, ids: Iterable[str]) -> dict[str, Fact]:
        """Facts after people's acts, and before they are set against each other."""
        rows = self.db.rows(f"SELECT id, data FROM unsettled WHERE id {ANY_OF}", listed(ids))
        return {id: _fact(data) for id, data in rows}

    def put_unsettled(self, fact: Fact, offers: Iterable[str], seeks: Iterable[str]) -> None:
        self.db.run("INSERT INTO unsettled VALUES (?, ?)", fact.id, _data(fact))
        rows = [(token, side, OPEN, fact.id) for side, tokens in enumerate((offers, seeks)) for token in tokens]
        self.db.many("INSERT INTO fact_links VALUES (?, ?, ?, ?)", rows)

    def close_links(self, until: Mapping[str, bytes | None]) -> None:
        """By fact, the place in time after which `linked` need not find it. None is for one that stays open."""
        rows = ((place or OPEN, id) for id, place in until.items())
        self.db.many("UPDATE fact_links SET until = ?1 WHERE fact = ?2 AND until != ?1", rows)

    def drop_unsettled(self, id: str) -> None:
        self.db.run("DELETE FROM unsettled WHERE id = ?", id)
        self.db.run("DELETE FROM fact_links WHERE fact = ?", id)

    def replaced_by(self, ids: Iterable[str]) -> list[Fact]:
        return self._select(f"superseded_by {ANY_OF} ORDER BY id", listed(ids))

    def dated_after(self, time: str) -> list[Fact]:
        """Current facts that were said, or are to begin, later than this."""
        later = "max(said_at, data ->> 'valid_from') > ?"
        return self._select(f"status = 'current' AND {later} ORDER BY said_at, id", time)

    def links_of(self, ids: Iterable[str]) -> list[tuple[str, str, int]]:
        """Rows of a fact, a token, and 1 if it seeks that token or 0 if it offers it."""
        return self.db.rows(f"SELECT fact, token, seeks FROM fact_links WHERE fact {ANY_OF}", listed(ids))

    def linked(self, ids: Iterable[str], since: bytes = b"") -> set[str]:
        """The facts that seek what these offer, or offer what these seek, but for those closed before `since`."""
        return set(self.db.column(LINKED, listed(ids), since))

    def is_linked(self, id: str, since: bytes) -> bool:
        """Whether `linked` would find any other fact. It stops at the first."""
        return bool(self.db.value(f"{LINKED} WHERE o.fact != ? LIMIT 1", listed([id]), since, id))

    def _select(self, where: str, *values: Any) -> list[Fact]:
        return list(map(_fact, self.db.column(f"SELECT data FROM facts WHERE {where}", *values)))


def _project_words(fact: Fact) -> int:
    competes = fact.project and fact.origin in ("local", "model") and fact.status in ("current", "superseded")
    return fact.text.count(" ") + 2 if competes and topic_key(fact) and not (fact.rank or fact.is_summary) else 0


def _data(fact: Fact) -> str:
    return json.dumps(compact(fact), ensure_ascii=False, separators=(",", ":"))


@lru_cache(maxsize=4096)  # every page that is planned reads the same few hundred again
def _fact(data: str) -> Fact:
    return Fact.from_json(json.loads(data))
