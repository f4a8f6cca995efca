"""Asking for background work. A job is queued in the commit that calls for it, so none is lost."""

import logging
from contextvars import ContextVar

from procrastinate import App, SyncPsycopgConnector

from memfs.server.postgres.database import Connection, execute
from memfs.server.postgres.tables import Tables
from memfs.server.upkeep import DISTILL_AFTER

DISTILL, WRITE = "distill", "write"

in_upkeep = ContextVar("in_upkeep", default=False)  # what upkeep writes calls for no more of it

logging.getLogger("procrastinate").setLevel(logging.CRITICAL)  # it would report each try during an outage
_asking = App(connector=SyncPsycopgConnector())  # it is always given a connection


def ask_for_upkeep(tables: Tables) -> None:
    if tables.head.upkeep != "queued" and not in_upkeep.get():
        execute(tables.connection, "UPDATE vaults SET upkeep = 'queued' WHERE id = ?", tables.head.id)
        _defer(tables.connection, DISTILL, tables.head.name, DISTILL_AFTER)


def ask_for_writing(connection: Connection, vault: str, seconds: float) -> None:
    """Unless a job waits already, which will ask again if it must."""
    waiting = "SELECT FROM procrastinate_jobs WHERE lock = ? AND status = 'todo'"
    if not execute(connection, waiting, lease_of(WRITE, vault)).rowcount:
        _defer(connection, WRITE, vault, seconds)


def lease_of(job: str, vault: str) -> str:
    return f"{vault}.{job}"


def _defer(connection: Connection, job: str, vault: str, seconds: float) -> None:
    delay = {"milliseconds": int(seconds * 1000)}
    _asking.configure_task(job, queue=job, lock=lease_of(job, vault), schedule_in=delay, connection=connection).defer(
        vault=vault
    )
