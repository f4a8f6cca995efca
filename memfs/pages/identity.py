"""Which fact each bullet on a page stands for, also after a person has copied it or removed its id."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from memfs.facts import acts
from memfs.index.tables import Index
from memfs.pages.outline import Bullet
from memfs.pages.revisions import Mark, Revision
from memfs.records.facts import LONGEST_FACT
from memfs.store.capture import sourced_id
from memfs.text.ids import make_id

LONGEST_DRAFT = 200  # characters of a half-typed bullet at its first save
FULL_STOPS = (".", "!", "?", "。")


@dataclass(frozen=True, slots=True)
class Line:
    """A bullet, the fact that it stands for, and how it looked in the revision that the person saw."""

    bullet: Bullet
    fact: str
    was: Mark | None = None
    event: str | None = None  # set on a bullet that the person added: the source id of that edit


def fact_of(block: str) -> str:
    """A persona line or an inbox item shares its fact's id but for the letter."""
    return f"f{block[1:]}"


def added_fact(event: str) -> str:
    """Known before the edit is stored, so that the same save seen twice counts once."""
    return acts.statement_id(sourced_id("", event))


def identify(index: Index, page: str, rev: str | None, base: Revision | None, bullets: Sequence[Bullet]) -> list[Line]:
    marks = {fact_of(id): Mark.read(entry) for id, entry in (base.blocks if base else {}).items()}
    copies: defaultdict[str, list[Bullet]] = defaultdict(list)
    loose: list[Bullet] = []
    for bullet in bullets:
        (copies[fact_of(bullet.said.id)] if bullet.said.id else loose).append(bullet)
    lines = []
    for fact, found in copies.items():
        own, others = (found, []) if len(found) == 1 else _among_copies(index, fact, marks.get(fact), found)
        lines += [Line(bullet, fact, marks.get(fact)) for bullet in own]
        loose += others
    missing = {fact: mark for fact, mark in marks.items() if fact not in copies}
    view = f"{page}@{rev or ''}"
    taken = {*copies, *(added_fact(_addition(view, bullet.said.text)) for bullet in loose)}
    for bullet in loose:
        if lost := _lost_id(bullet, missing):
            lines.append(Line(bullet, lost, missing.pop(lost)))
        elif len(bullet.said.text) <= LONGEST_FACT and bullet.said.text and not bullet.said.struck:
            event = _addition(view, bullet.said.text)
            if not index.facts.get(added_fact(event)) and (draft := _draft(index, view, bullet.said.text, taken)):
                taken.add(draft)
                lines.append(Line(bullet, draft))
            else:
                lines.append(Line(bullet, added_fact(event), event=event))
    return sorted(lines, key=lambda line: line.bullet.start)


def _addition(view: str, text: str) -> str:
    return f"{view}:{make_id('b', text)}"


def _draft(index: Index, view: str, text: str, taken: set[str]) -> str | None:
    """The fact that this bullet became when an editor saved it half typed, and has not reloaded the page since."""
    starts = {added_fact(_addition(view, text[:end])) for end in range(1, min(len(text), LONGEST_DRAFT))}
    for id, draft in sorted(index.facts.unsettled(starts - taken).items()):
        end, fact = len(draft.text), index.facts.get(id)
        # "Room 1" and "Room 12" are two bullets, and so are a sentence and a longer text that opens with it.
        unfinished = not draft.text.endswith(FULL_STOPS) and not text[end - 1 : end + 1].isdigit()
        alone = fact and fact.status == "current" and not fact.repeats
        if draft.text == text or (text.startswith(draft.text) and unfinished and alone):
            return id
    return None


def _among_copies(
    index: Index, fact: str, was: Mark | None, bullets: list[Bullet]
) -> tuple[list[Bullet], list[Bullet]]:
    """Those that are this fact, and those that say something else and so become facts of their own."""
    records = index.records.about(fact)
    current = index.facts.holder(fact)
    known = set(acts.wordings(records)) - set(acts.rival_wordings(records)) | {current.text if current else ""}
    own = [b for b in bullets if b.said.text in known or (was and Mark.of(b).text == was.text)] or bullets[:1]
    return own, [bullet for bullet in bullets if bullet not in own]


def _lost_id(bullet: Bullet, missing: dict[str, Mark]) -> str | None:
    mark = Mark.of(bullet)
    same_text = [fact for fact, was in missing.items() if was.text == mark.text]
    same_link = [fact for fact, was in missing.items() if bullet.said.link and was.link == mark.link]
    return next(iter(same_text or (same_link if len(same_link) == 1 else [])), None)
