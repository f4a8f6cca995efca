"""Patching a page in place. Only memfs's own bullets and headings change; every other byte stays."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from memfs.markdown import inline
from memfs.markdown.blocks import newline_of
from memfs.pages.outline import Bullet, Outline


@dataclass(slots=True, eq=False)
class _Piece:
    """Some lines of the page: a heading, one of memfs's bullets, or anything else."""

    text: str
    heading: str | None = None
    id: str | None = None
    movable: bool = False


@dataclass(frozen=True, slots=True)
class Patched:
    text: str
    headings: frozenset[str]  # those that the patch added


def merge(
    current: Outline, fresh: Outline, ids: Mapping[int, str], stay: Collection[str], own_headings: Collection[str]
) -> Patched:
    """Make `current` show the bullets of `fresh`.

    `ids` gives the block id of each bullet that memfs may touch, by its first line. Those in `stay` keep their place.
    """
    newline = newline_of("".join(current.lines))
    wanted = {bullet.said.id: bullet for bullet in fresh.bullets if bullet.said.id}
    # A line whose place another fact has taken is placed afresh, unless it stands under a person's heading.
    own = (bullet for bullet in current.bullets if bullet.said.id and bullet.heading in own_headings)
    heirs = {id for bullet in own if (id := ids.get(bullet.start)) != bullet.said.id}
    pieces = _kept(current, fresh, wanted, ids, set(stay) - heirs, newline)
    added: set[str] = set()
    order = list(dict.fromkeys(bullet.heading for bullet in wanted.values()))
    present = {piece.id: piece for piece in pieces if piece.id}
    previous: dict[str, _Piece] = {}
    for id, bullet in wanted.items():
        if id not in present:
            if bullet.heading and not any(piece.heading == bullet.heading for piece in pieces):
                _add_heading(pieces, fresh, bullet.heading, order[order.index(bullet.heading) + 1 :], newline)
                added.add(bullet.heading)
            lines = "".join(fresh.lines[bullet.start : bullet.boxes_end])
            present[id] = _Piece(lines.replace("\n", newline), id=id, movable=True)
            _insert(pieces, present[id], bullet.heading, previous.get(bullet.heading), newline)
        if present[id].movable:
            previous[bullet.heading] = present[id]
    for heading in set(own_headings) - set(order):
        _drop_if_empty(pieces, heading)
    ended = [p.text if p.text.endswith(("\n", "\r")) or not p.text else p.text + newline for p in pieces[:-1]]
    return Patched("".join([*ended, pieces[-1].text]), frozenset(added))


def _kept(
    current: Outline,
    fresh: Outline,
    wanted: Mapping[str, Bullet],
    ids: Mapping[int, str],
    stay: Collection[str],
    newline: str,
) -> list[_Piece]:
    """The page without the bullets that go or move, and with the rest up to date."""
    bullets = {bullet.start: bullet for bullet in current.bullets if bullet.start in ids}
    headings = {heading.start: heading for heading in current.headings}
    pieces, at, seen = [_Piece("".join(current.lines[: current.top]), heading="")], current.top, set()
    while at < len(current.lines):
        if bullet := bullets.get(at):
            id, end = ids[at], bullet.boxes_end
            new = wanted.get(id)
            if new and id not in seen and _stays(bullet, new, id in stay):
                seen.add(id)
                movable = bullet.heading == new.heading and current.marker(bullet)[:1] not in " \t>"
                pieces.append(_Piece(_updated(current, bullet, fresh, new, newline), id=id, movable=movable))
        else:
            heading = headings.get(at)
            end = heading.end if heading else at + 1
            pieces.append(_Piece("".join(current.lines[at:end]), heading=heading.text if heading else None))
        at = end
    return pieces


def _stays(old: Bullet, new: Bullet, placed: bool) -> bool:
    return old.heading == new.heading or (placed and old.said.struck == new.said.struck)


def _updated(current: Outline, old: Bullet, fresh: Outline, new: Bullet, newline: str) -> str:
    boxes = "".join(fresh.lines[new.end : new.boxes_end]).replace("\n", newline)
    was, now = old.said, new.said
    if (was.text, was.struck) != (now.text, now.struck):
        content = fresh.content(new)
    elif was.id == now.id and (was.link.same(now.link) if was.link and now.link else was.link == now.link):
        return "".join(current.lines[old.start : old.end]) + boxes
    else:
        own_link = bool(was.id or (was.link and now.link and was.link.block == now.link.block))
        content = inline.relabel(current.content(old), inline.last_link(fresh.content(new)), now.id or "", own_link)
    return f"{current.marker(old)}{content}{newline}{boxes}"


def _section(pieces: list[_Piece], heading: str) -> range:
    """The pieces under a heading, up to the next one."""
    start = next(at for at, piece in enumerate(pieces) if piece.heading == heading) + 1
    return range(start, next((at for at in range(start, len(pieces)) if pieces[at].heading is not None), len(pieces)))


def _add_heading(pieces: list[_Piece], fresh: Outline, text: str, later: list[str], newline: str) -> None:
    heading = next(heading for heading in fresh.headings if heading.text == text)
    at = next((at for at, piece in enumerate(pieces) if piece.heading and piece.heading in later), len(pieces))
    new = [_Piece("".join(fresh.lines[heading.start : heading.end]).replace("\n", newline), heading=text)]
    before = [_Piece(newline)] if pieces[at - 1].text.strip() else []
    pieces[at:at] = before + new + ([_Piece(newline)] if at < len(pieces) else [])


def _insert(pieces: list[_Piece], piece: _Piece, heading: str, previous: _Piece | None, newline: str) -> None:
    if previous:
        at = pieces.index(previous) + 1
        while at < len(pieces) and pieces[at].text[:1] in (" ", "\t") and pieces[at].text.strip():
            at += 1  # what a person nested under that bullet stays under it
        pieces.insert(at, piece)
        return
    section = _section(pieces, heading)
    if (first := next((at for at in section if pieces[at].movable), None)) is not None:
        pieces.insert(first, piece)
        return
    at = max((at + 1 for at in section if pieces[at].text.strip()), default=section.start)
    gap = at > section.start and not pieces[at - 1].id
    pieces[at:at] = [_Piece(newline), piece] if gap or at == 1 else [piece]


def _drop_if_empty(pieces: list[_Piece], heading: str) -> None:
    if any(piece.heading == heading for piece in pieces):
        section = _section(pieces, heading)
        if not any(pieces[at].text.strip() for at in section):
            last = section.stop == len(pieces) and not pieces[section.start - 2].text.strip() and section.start > 2
            del pieces[section.start - 1 - last : section.stop]
