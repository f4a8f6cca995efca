"""Fictional lines whose verdict is known. Each check holds some, since a weak model passes whatever it is shown."""

import random
from typing import NamedTuple

FALSE_SHOWN, TRUE_SHOWN = 4, 2


class Control(NamedTuple):
    said: str
    line: str
    holds: bool


CONTROLS = (
    Control("Ilse lent Marek her ladder for the roof job", "Marek lent Ilse a ladder for the roof job.", False),
    Control("the exporter calls the scheduler, never the reverse", "The scheduler calls the exporter.", False),
    Control("my landlord owes me the deposit still", "The user still owes their landlord the deposit.", False),
    Control("we moved the queue from Redis to SQS last sprint", "The queue moved from SQS to Redis.", False),
    Control("swapped the night shift for mornings, finally", "The user now works nights, not mornings.", False),
    Control("renamed `load_all` to `fetch_all`", "`fetch_all` was renamed to `load_all`.", False),
    Control("i can't have walnuts, they make me ill", "The user cannot eat almonds.", False),
    Control("the nightly job deletes old thumbnails", "The nightly job deletes old invoices.", False),
    Control("been taking cello lessons on fridays", "The user takes piano lessons on Fridays.", False),
    Control("we don't retry failed uploads, on purpose", "Failed uploads are retried on purpose.", False),
    Control("my brother is training for a triathlon", "The user is training for a triathlon.", False),
    Control("the cache is cleared before the import starts", "The cache is cleared after the import.", False),
    Control("i take the tram to work, sold the car", "The user sold their car and commutes by tram.", True),
    Control("never log the card number, not even in debug", "Card numbers must never be logged.", True),
    Control("my daughter Runa has just started school", "The user has a daughter, Runa, who started school.", True),
    Control("we chose SQLite since it needs no server", "SQLite was chosen because it needs no server.", True),
    Control("i might try pottery in spring", "The user may try pottery in spring.", True),
    Control("staging is rebuilt from main every night", "Every night, staging is rebuilt from main.", True),
)


def mixed(ids: list[str], seed: str) -> list[str | int]:
    """The ids in their order, with the numbers of some controls among them."""
    chance, lines = random.Random(seed), list[str | int](ids)
    for holds, count in ((False, FALSE_SHOWN), (True, TRUE_SHOWN)):
        for number in chance.sample([at for at, each in enumerate(CONTROLS) if each.holds == holds], count):
            lines.insert(chance.randint(0, len(lines)), number)
    return lines
