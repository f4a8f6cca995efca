"""Saying that a fact changed on a date. Unlike a correction, that leaves the old fact true of its time."""

import re
from typing import NamedTuple

from memfs.editing.editor import Editor, fact_text
from memfs.errors import MemfsError
from memfs.records import Fact
from memfs.text.times import MONTHS, day, is_ahead, parse_time

DATE = rf"today|(?:\d|(?:{'|'.join(month[:3] for month in MONTHS)})[a-z]*\.? \d)[^()]{{0,40}}"
MARK = re.compile(rf" ?\(changed:? (?:on |in )?({DATE})\)\.?$", re.I)


class Marked(NamedTuple):
    """A bullet that ends in `(changed 10 Jun 2026)`."""

    text: str
    on: str | None  # None for today


def marked(bullet: str) -> Marked | None:
    if not (found := MARK.search(bullet)):
        return None
    return Marked(bullet[: found.start()], None if found[1].lower() == "today" else parse_time(found[1]))


def checked_date(on: str | None, now: str) -> str:
    if on and is_ahead(on, now):
        raise MemfsError(f"{day(on)} has not come, so nothing has changed on it.", "Give today or an earlier day.")
    return on or now


def changed(editor: Editor, fact: Fact, to: Fact | str | None, on: str | None, **more: str) -> str | None:
    """`Editor.change`, for what can change."""
    for each in (fact, to):
        if isinstance(each, Fact) and each.status in ("retracted", "archived"):
            raise MemfsError(f"{each.id} is {each.status}.", "Restore it first.")
    if fact.status == "waiting":
        raise MemfsError(f"{fact.id} waits in the inbox.", "Confirm it first.")
    if to is not None and (to.text if isinstance(to, Fact) else fact_text(to)) == fact.text:
        raise MemfsError(f"{fact.id} says that already.", "Give what holds now, or nothing if it only ended.")
    if isinstance(to, Fact) and _leads_to(editor, to, fact):
        raise MemfsError(f"{to.id} has itself given way to {fact.id}.", "Give its words, to say that they hold again.")
    if isinstance(to, Fact) and not on and fact.valid_from <= to.valid_from <= editor.store.now():
        on = to.valid_from
    return editor.change(fact, to, checked_date(on, editor.store.now()), **more)


def _leads_to(editor: Editor, start: Fact, end: Fact) -> bool:
    """By changes that a person named."""
    passed, fact = set[str](), start
    while fact.changed_to and fact.id not in passed and (following := editor.store.index.facts.holder(fact.changed_to)):
        passed.add(fact.id)
        fact = following
        if fact.id == end.id:
            return True
    return False
