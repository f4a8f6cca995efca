"""Hubs of both kinds. Tests of a hub on PostgreSQL are skipped where there is none."""

from contextlib import closing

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

    def close(self):
        if self.started:
            self.started.close()
