"""Where a fact stands in time, also when its date is vague, planned or wrong."""

from memfs.facts.verdicts import former_wordings
from memfs.records import Fact
from memfs.text.times import is_ahead


def order(fact: Fact) -> tuple[str, bool, str, str, int, int, str]:
    """Equal times keep the order in which they were said."""
    start, when = fact.spans[0].start if fact.spans else 0, moment(fact)
    return when, when == fact.follows, fact.said_at, fact.session, fact.position, start, fact.id


def order_key(fact: Fact) -> bytes:
    """`order` as far as the message, in bytes that sort the same way."""
    when, follows, said_at, session, position, *_ = order(fact)
    parts = (when, str(int(follows)), said_at, session, f"{position:016}")
    return b"\0".join(part.encode("utf-8", "surrogatepass").replace(b"\0", b"\0\xff") for part in parts)


def moment(fact: Fact) -> str:
    if fact.follows:
        return fact.follows
    if is_misdated(fact):
        return fact.known_from
    if not fact.valid_at or fact.origin in ("agent", "person"):
        return fact.valid_at or fact.said_at
    # "This year" and "this month" resolve to their first day, but may mean any day up to the one they were said on.
    period = fact.valid_at[:10].removesuffix("-01").removesuffix("-01")
    # "Since 2019" also says that it still holds.
    if fact.said_at.startswith(period) or " since " in (former_wordings(fact)[0][0] if fact.former else fact).text:
        return fact.said_at
    return min(fact.valid_at, fact.said_at)


def is_misdated(fact: Fact) -> bool:
    """Its message is dated after memfs learnt of it, so it was said by then at the latest."""
    return is_ahead(fact.said_at, fact.known_from)


def is_scheduled(fact: Fact) -> bool:
    """Whoever stated it gave a start that had not come."""
    return fact.origin in ("agent", "person") and is_ahead(fact.valid_at or "", fact.known_from)


def is_plan(fact: Fact) -> bool:
    """A distiller dated it after the day on which it was said, and plans fall through."""
    return fact.origin in ("local", "model") and not fact.follows and (fact.valid_at or "")[:10] > fact.said_at[:10]
