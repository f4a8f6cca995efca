"""Which conversation a request belongs to, and how much of it is new. Most clients do not say."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count

from memfs.server.proxy.history import History
from memfs.server.proxy.turns import Reader, Turn, exchange_key, response_key
from memfs.text.ids import fingerprint
from memfs.text.times import moment_of

RETRY_SECONDS = 600  # the same opening after this long begins a new conversation


@dataclass(frozen=True, slots=True, kw_only=True)
class Place:
    session: str
    lineage: Sequence[Turn] = ()  # the turns before this one
    in_view: Mapping[int, Turn] = field(default_factory=dict)  # those that the request holds, by their asking entry
    new_from: int = 0  # the first entry that is not stored
    repeat: Turn | None = None  # an earlier try of this very request

    @property
    def parent(self) -> Turn | None:
        return self.lineage[-1] if self.lineage else None


def place(turns: Reader, history: History, now: str, named: str | None) -> Place:
    """For a request that holds its history, or the latest part of it."""
    for at in reversed(history.asks[:-1]):
        if alike := _served(turns, history, at, named):
            return _continuing(turns, history, at, _likeliest(turns, alike), now, named)
    for earlier in reversed(turns.with_key(history.ask.path)):
        if _is_retried(turns, earlier, now) and named in (None, earlier.session):
            return Place(session=earlier.session, repeat=earlier)
    return Place(session=named or _new_session(turns, history.ask.path, now))


def place_held(turns: Reader, history: History, named: str | None, response: str | None) -> Place:
    """For a request whose history the upstream holds: after a response, or else at the end of a named conversation."""
    earlier = turns.with_key(response_key(response)) if response else turns.of_session(named or "")
    if not earlier:
        return Place(session=named or f"proxy-{fingerprint(response)}")
    parent = earlier[-1]
    session = named or parent.session
    repeat = _repeat(turns, history, session, parent) if response else None
    return Place(session=session, lineage=turns.lineage(parent), repeat=repeat)


def _served(turns: Reader, history: History, at: int, named: str | None) -> list[Turn]:
    """The turns that may have answered this entry."""
    entry, reply = history.entries[at], history.reply_to(at)
    same = [turn for turn in turns.with_key(entry.path) if named in (None, turn.session)]
    if exact := [turn for turn in same if turn.reply == reply]:
        return exact
    # A client that drops or rewrites old messages leaves only the exchange itself to go by.
    alike = turns.with_key(exchange_key(entry.mark, reply)) if reply else []
    if not (alike := [turn for turn in alike if named in (None, turn.session)]):
        return [turn for turn in same if not turn.reply] or same
    marks = {history.entries[earlier].mark for earlier in history.asks if earlier < at}
    shared = [len(marks.intersection(each.ask for each in turns.lineage(turn)[:-1])) for turn in alike]
    return [turn for turn, number in zip(alike, shared, strict=True) if number == max(shared)]


def _likeliest(turns: Reader, alike: Sequence[Turn]) -> Turn:
    """Of conversations that are alike so far, each is continued once before any is taken to be edited."""
    if len(alike) == 1:
        return alike[0]
    recent = [turn for turn in alike if _seconds(turn.time, alike[-1].time) < RETRY_SECONDS]
    taken = {each.parent for each in turns.in_flight}
    waiting = [turn for turn in recent if turn.id not in taken and not turns.is_continued(turn)]
    return (waiting or recent)[-1]


def _continuing(turns: Reader, history: History, at: int, parent: Turn, now: str, named: str | None) -> Place:
    lineage = turns.lineage(parent)
    in_view = _aligned(history, lineage, at)
    if not (named or parent.private) and _proves_separate(turns, lineage, history.ask.path):
        return Place(session=_new_session(turns, history.ask.path, now), lineage=lineage, in_view=in_view)
    return Place(
        session=parent.session, lineage=lineage, in_view=in_view,
        new_from=history.after_reply(at) if parent.reply or parent.private else at + 1,
        repeat=_repeat(turns, history, parent.session, parent),
    )  # fmt: skip


def _proves_separate(turns: Reader, lineage: Sequence[Turn], path: str) -> bool:
    """An opening that was taken for a retry was another conversation after all, if the two go different ways."""
    shared = {path, *(turn.path for turn in lineage)}
    related = {turn.id for turn in lineage}
    for turn in _all(turns, lineage[-1].session):
        if turn.parent in related:
            related.add(turn.id)
        elif turn.parent and turn.path not in shared:
            return True
    return False


def _is_retried(turns: Reader, opening: Turn, now: str) -> bool:
    if opening.parent or _seconds(opening.time, now) >= RETRY_SECONDS:
        return False
    stored = turns.of_session(opening.session)
    others = [turn for turn in turns.in_flight if turn.session == opening.session and turn.parent]
    return not others and stored[-1].path == opening.path


def _repeat(turns: Reader, history: History, session: str, parent: Turn) -> Turn | None:
    tries = (turn for turn in reversed(turns.of_session(session)) if turn.number == parent.number + 1)
    return next((turn for turn in tries if turn.path == history.ask.path), None)


def _aligned(history: History, lineage: Sequence[Turn], last: int) -> dict[int, Turn]:
    """From the end backwards, since that is the part which every client keeps."""
    by_path = {history.entries[at].path: at for at in history.asks}
    by_mark = defaultdict(list)
    for at in history.asks:
        by_mark[history.entries[at].mark].append(at)
    found = {last: lineage[-1]}
    whole = lineage[-1].path == history.entries[last].path
    for turn in reversed(lineage[:-1]):
        exact = by_path.get(turn.path, last) if whole else last
        if (at := exact if exact < last else max((at for at in by_mark[turn.ask] if at < last), default=last)) < last:
            found[at], last = turn, at
    return found


def _new_session(turns: Reader, path: str, now: str) -> str:
    """A request that failed gets the same name again, since `--offload` may have stored its history already."""
    names = (f"proxy-{fingerprint(path, now[:13], number)}" for number in count())
    return next(name for name in names if not _all(turns, name))


def _all(turns: Reader, session: str) -> list[Turn]:
    return [*turns.of_session(session), *(turn for turn in turns.in_flight if turn.session == session)]


def _seconds(start: str, end: str) -> float:
    return (moment_of(end) - moment_of(start)).total_seconds()
