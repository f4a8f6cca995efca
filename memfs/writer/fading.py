"""Signs that a fact about code has gone stale without a word: work went on, and its names never came up again."""

from datetime import timedelta

from memfs.index.search import Search
from memfs.index.tables import Index
from memfs.records import Fact
from memfs.text.times import moment_of, stamp
from memfs.writer.receipts import CODE

SAME_WORK = timedelta(days=3)  # a name is bound to recur while its change is being made
LONG_ENOUGH = timedelta(days=14)
MOST_NAMES = 6


def faded_names(index: Index, fact: Fact, until: str) -> list[str]:
    """`until` is when the project was last worked on. Tool output is searched here, and is not sent."""
    said = moment_of(max(fact.last_said_at, fact.confirmed_at or ""))
    if not fact.project or not fact.job or moment_of(until) - said < LONG_ENOUGH:
        return []
    search, after = Search(index.db), stamp(said + SAME_WORK)
    names = [name for name in dict.fromkeys(CODE.findall(fact.text)) if any(map(str.isalpha, name))]
    return [name for name in names[:MOST_NAMES] if not search.comes_up(name, fact.project, after)]
