"""Hubs of both kinds. Tests of a hub on PostgreSQL are skipped where there is none."""

from contextlib import closing
from pathlib import Path

import psycopg
import pytest
from postgres import Postgres, programs

from memfs.server.hub import open_hub

KINDS = ["folder", pytest.param("postgres", marks=pytest.mark.slow)]


class Hubs:
    def __init__(self, folders):
        self.folders, self.started, self.places = folders, None, {}

    @property
    def postgres(self):
        if not programs():
            pytest.skip("PostgreSQL is not installed")
        self.started = self.started or Postgres("fsync=off", "max_connections=300")
        return self.started

    def place(self, kind):
        """What `--hub` takes, for a hub that is not there yet."""
        return self.postgres.database() if kind == "postgres" else str(self.folders.mktemp("hub"))

    def new(self, kind):
        return self.open(self.place(kind))

    def open(self, place):
        hub = open_hub(place, self.folders.mktemp("cache"))
        self.places[hub] = place
        return closing(hub)

    def again(self, hub):
        """As another machine would open it."""
        return self.open(self.places[hub])

    def stored(self, place):
        """Every byte that a hub keeps, but for what PostgreSQL has yet to overwrite."""
        if "://" not in place:
            return bytes_in(Path(place))
        with psycopg.connect(place) as connection:
            names = connection.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'memfs'").fetchall()
            rows = (row for (name,) in names for row in connection.execute(f"SELECT * FROM memfs.{name}"))
            return b"\n".join(
                value if isinstance(value, bytes) else str(value).encode() for row in rows for value in row
            )

    def close(self):
        if self.started:
            self.started.close()


def bytes_in(folder):
    """The names too."""
    return b"\n".join(bytes(path) + (path.read_bytes() if path.is_file() else b"") for path in folder.rglob("*"))
