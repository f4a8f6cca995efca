"""Where work stood: a project's last conversations, each with its branch, its outcome and what it left open."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from memfs.english.normal import stems
from memfs.english.prompts import is_errand
from memfs.integrations.context.blocks import Block
from memfs.recall.muting import muted
from memfs.recall.turns import Turn, plain, turns_of
from memfs.records import Event
from memfs.records.events import SCRIPT
from memfs.records.ledger import MASK
from memfs.store import Store
from memfs.text.ids import short
from memfs.text.tags import tagged
from memfs.text.times import day, local_moment
from memfs.text.tokens import clip, counted

CONVERSATIONS = 3
LOOKED_AT = 12  # conversations, among which the person's own come before a script's
LAST_EVENTS = 300
TITLE, ASKED, OUTCOME, OPEN = 80, 140, 330, 200  # characters
RETOLD = 0.6  # the share of a withdrawn fact's words from which a line tells it again
PREFACE = "Where work in this project stood, the latest first. It is a record, not a request."
LAST_QUESTION = re.compile(r"(?:^|(?<=[.!?:] ))(?:(?![.!?:] ).){8,200}\?$")
PLANS = ("TodoWrite", "update_plan")


def block(store: Store, project: str, session: str) -> Block | None:
    events = store.index.events
    latest = [(name, by_person) for name, by_person in events.latest_in(project, LOOKED_AT + 1) if name != session]
    chosen = {name for name, _ in sorted(latest, key=lambda each: not each[1])[:CONVERSATIONS]}
    chosen -= {event.session for event in events.many(muted(store.index)).values()}
    told = [found for name, _ in latest if name in chosen and (found := account_of(store, name))]
    if not told:
        return None
    text = "\n".join([PREFACE, *(lines for lines, _ in told)])
    return Block("recent", tagged("recent", text), counted(len(told), "recent conversation"), [id for _, id in told])


def account_of(store: Store, session: str) -> tuple[str, str] | None:
    """A conversation's lines, and the id of the message to open first."""
    index = store.index
    events = index.events.of_session(session, index.events.next_position(session) - LAST_EVENTS)
    events = [*index.events.prompt_before(session, events[0].position), *events]
    spoken = [event for event in events if event.kind == "message"]
    if not spoken:
        return None
    docs = (index.docs.get(event.id) for event in events if event.kind in ("message", "tool_call"))
    turns, last, stands = turns_of(list(filter(None, docs))), spoken[-1], _standing(store, session)
    record = index.records.last(session, "account")
    account = record.body if record else {}
    current = account if isinstance(upto := account.get("upto"), int) and upto >= last.position else {}
    title = next(filter(stands, (_text(account.get("title")), index.events.title(session) or "")), "")
    rows = {"Outcome": clip(_text(current.get("outcome")), OUTCOME)} if current.get("outcome") else _as_said(turns)
    left = current["open"] if isinstance(current.get("open"), list) else _left_open(turns, events)
    rows["Open"] = clip("; ".join(each.rstrip(".") for each in map(_text, left) if stands(each)), OPEN)
    branch = next((event.branch for event in reversed(events) if event.branch not in (None, "HEAD")), None)
    labels = (_when(last, store.now()), branch and f"branch {branch}", SCRIPT * any(e.name == SCRIPT for e in spoken))
    heading = f"- {', '.join(filter(None, labels))}: {clip(title, TITLE)} [{short(last.id)}]"
    return "\n".join([heading, *(f"  {name}: {text}" for name, text in rows.items() if stands(text))]), last.id


def _as_said(turns: Sequence[Turn]) -> dict[str, str]:
    """With no writer: the last request that was more than a chore, and how the agent answered it."""
    answered = [turn for turn in turns if turn.report]
    main = next((turn for turn in reversed(answered) if not turn.is_errand), answered[-1] if answered else None)
    if not (main and main.report):
        return {}
    asked = "" if main.is_errand or main.is_brief else clip(plain(main.prompt.text), ASKED)
    chores = [turn.report for turn in answered if turn.prompt.position > main.prompt.position and turn.report]
    then = clip(plain(chores[-1].text), ASKED) if chores else ""
    return {"Last asked": asked, "Outcome": clip(plain(main.report.text), OUTCOME), "Then": then}


def _left_open(turns: Sequence[Turn], events: Sequence[Event]) -> Iterator[str]:
    """A request without an answer, a question without one, and what the agent's own list still holds."""
    for last in turns[-1:]:
        if not last.report and not is_errand(last.prompt.text):
            yield f"broken off: “{clip(plain(last.prompt.text), ASKED)}”"
        elif last.report and (question := LAST_QUESTION.search(plain(last.report.text)[-400:])):
            yield f"the agent asked “{question[0]}”"
    for plan in [event for event in events if event.kind == "tool_call" and event.tool in PLANS][-1:]:
        with suppress(ValueError, RecursionError, AttributeError, TypeError):
            given = json.loads(plan.text)
            items = [item for item in given.get("todos") or given.get("plan") if item.get("status") != "completed"]
            yield from (_text(item.get("content") or item.get("step")) for item in items)


def _standing(store: Store, session: str) -> Callable[[str], bool]:
    """Tells a line that may be said: one that does not bring back what was purged, retracted or corrected."""
    facts = store.index.facts.withdrawn_from(session)
    withdrawn = [
        words for fact in facts for span in fact.spans[: -1 if fact.edited else None] if (words := stems(span.quote))
    ]

    def stands(text: str) -> bool:
        retold = any(len(words & stems(text)) >= RETOLD * len(words) for words in withdrawn)
        return bool(text) and MASK not in text and not retold

    return stands


def _when(event: Event, now: str) -> str:
    then, today = (local_moment(time, event.utc_offset) for time in (event.time, now))
    near = {0: " (today)", 1: " (yesterday)"}.get((today.date() - then.date()).days, "")
    return f"{day(then.isoformat())}{near}"


def _text(value: Any) -> str:
    return value if isinstance(value, str) else ""
