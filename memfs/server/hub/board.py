"""What a hub's processes tell each other and may lose: each key's pace, and the proxy's turns in flight.

The SQL runs on SQLite and on PostgreSQL.
"""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

SCHEMA = """
CREATE {kind} TABLE IF NOT EXISTS paces (key TEXT PRIMARY KEY, paid DOUBLE PRECISION NOT NULL);
CREATE {kind} TABLE IF NOT EXISTS flights (
    vault TEXT, id TEXT, turn TEXT NOT NULL, began DOUBLE PRECISION NOT NULL, PRIMARY KEY (vault, id)
);
"""
MINUTE = 60
LONGEST_FLIGHT = 900  # seconds, after which its process is taken to have died


@dataclass(frozen=True)
class Board:
    run: Callable[..., int]  # gives the number of changed rows
    rows: Callable[..., list[tuple[Any, ...]]]

    def spend(self, key: str, rate: int) -> bool:
        """Whether a key may make one more request. Each takes its share of a minute, and a minute may be owed."""
        now, cost = time.time(), MINUTE / rate
        later = "paid = CASE WHEN paces.paid > ? THEN paces.paid + ? ELSE excluded.paid END"
        sql = f"INSERT INTO paces VALUES (?, ?) ON CONFLICT (key) DO UPDATE SET {later} WHERE paces.paid <= ?"
        return bool(self.run(sql, key, now + cost, now, cost, now + MINUTE - cost))

    def take_off(self, vault: str, id: str, turn: str) -> None:
        self.run("DELETE FROM flights WHERE vault = ? AND began < ?", vault, time.time() - LONGEST_FLIGHT)
        self.run("INSERT INTO flights VALUES (?, ?, ?, ?)", vault, id, turn, time.time())

    def land(self, vault: str, ids: Iterable[str]) -> None:
        for id in ids:
            self.run("DELETE FROM flights WHERE vault = ? AND id = ?", vault, id)

    def in_flight(self, vault: str) -> list[str]:
        recent = "SELECT turn FROM flights WHERE vault = ? AND began >= ? ORDER BY began"
        return [turn for (turn,) in self.rows(recent, vault, time.time() - LONGEST_FLIGHT)]
