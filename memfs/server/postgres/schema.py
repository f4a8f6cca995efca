"""The tables, in the schema `memfs`. Whichever process comes first brings them up to date."""

import os
from pathlib import Path

import psycopg
from procrastinate.schema import SchemaManager

from memfs.errors import StorageError
from memfs.server.hub import board
from memfs.server.postgres.database import Connection, Database, execute
from memfs.text.ids import encode

# A released step never changes. The hub's version is the number of steps that it has taken.
STEPS = [
    """
    CREATE TABLE hub (
        only_row BOOLEAN PRIMARY KEY DEFAULT true CHECK (only_row), version INTEGER NOT NULL, device TEXT NOT NULL,
        queue_version TEXT NOT NULL, edition UUID NOT NULL DEFAULT gen_random_uuid(), registry JSON
    );
    CREATE TABLE log (n BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY, entry JSON NOT NULL);
    CREATE TABLE vaults (
        id BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY, name TEXT NOT NULL UNIQUE,
        change BIGINT NOT NULL DEFAULT 0, digest BIGINT NOT NULL DEFAULT 0,
        epoch TEXT NOT NULL DEFAULT gen_random_uuid(), upkeep TEXT NOT NULL DEFAULT 'done'
    );
    CREATE TABLE files (
        vault BIGINT REFERENCES vaults ON DELETE CASCADE, path TEXT COLLATE "C", size BIGINT NOT NULL,
        crc BIGINT NOT NULL, change BIGINT NOT NULL, PRIMARY KEY (vault, path)
    );
    CREATE INDEX files_by_change ON files (vault, change);
    CREATE TABLE pieces (
        vault BIGINT, path TEXT COLLATE "C", start BIGINT, data BYTEA NOT NULL, PRIMARY KEY (vault, path, start),
        FOREIGN KEY (vault, path) REFERENCES files ON DELETE CASCADE
    );
    CREATE TABLE vectors (
        vault BIGINT REFERENCES vaults ON DELETE CASCADE, model TEXT, text_hash BYTEA, vector BYTEA NOT NULL,
        PRIMARY KEY (vault, model, text_hash)
    );
    """
    + board.SCHEMA.format(kind="UNLOGGED")
]


def exists(connection: Connection) -> bool:
    return execute(connection, "SELECT to_regclass('memfs.hub')::text").fetchall() != [(None,)]


def require_known(version: int) -> None:
    if version > len(STEPS):
        raise StorageError(
            f"This hub's schema has version {version}, and this memfs knows {len(STEPS)}.", "Upgrade it."
        )


def migrate(database: Database) -> str:
    """All steps or none. Return the hub's name as a device."""
    queue_steps = sorted(Path(SchemaManager.get_migrations_path()).glob("*.sql"))
    with database.connection() as connection:
        try:
            with connection.transaction():
                return _migrate(connection, queue_steps)
        except psycopg.ProgrammingError as error:
            cause = f"Cannot set up the schema `memfs` in {database.place}: {error.diag.message_primary}."
            raise StorageError(cause, "Give a database that this user owns, on PostgreSQL 14 or later.") from error


def _migrate(connection: Connection, queue_steps: list[Path]) -> str:
    execute(connection, "SELECT pg_advisory_xact_lock(hashtextextended('memfs schema', 0))")
    latest = queue_steps[-1].name
    if not exists(connection):
        if execute(connection, "SELECT to_regnamespace('memfs')::text").fetchall() == [(None,)]:
            connection.execute("CREATE SCHEMA memfs")
        connection.execute(STEPS[0] + SchemaManager.get_schema())
        execute(connection, "INSERT INTO hub VALUES (true, 1, ?, ?)", encode(os.urandom(10), 8), latest)
    ((version, queue_version, device),) = execute(connection, "SELECT version, queue_version, device FROM hub")
    require_known(version)
    if steps := [*STEPS[version:], *(step.read_text("utf-8") for step in queue_steps if step.name > queue_version)]:
        for step in steps:
            connection.execute(step)
        execute(connection, "UPDATE hub SET version = ?, queue_version = ?", len(STEPS), max(latest, queue_version))
    return str(device)
