"""A hub: many vaults, and the registry of who may read them. It is kept in a folder, or in PostgreSQL."""

import re
from importlib.util import find_spec
from pathlib import Path

from memfs.errors import MemfsError
from memfs.server.hub.base import AnyHub
from memfs.server.hub.folder import Hub

__all__ = ["AnyHub", "Hub", "open_hub"]

SCHEME = re.compile(r"([a-z][a-z0-9+]+)://", re.I)


def open_hub(place: str, cache: Path | None = None) -> AnyHub:
    """By a folder's path or a database's URL. Without `cache`, a database's vaults are copied for this process only."""
    if not (url := SCHEME.match(place.strip())):
        if "password=" in place:
            raise MemfsError("A database is given as a URL.", "Write it like postgresql://USER@HOST/DATABASE.")
        return Hub(Path(place))
    if url[1].lower() not in ("postgresql", "postgres"):
        raise MemfsError(f"A hub is not kept at {url[0]}.", "Give its folder, or its database as postgresql://….")
    if not (find_spec("procrastinate") and find_spec("psycopg")):
        raise MemfsError("A hub on PostgreSQL needs the extra `postgres`.", "Install memfs with it.")
    from memfs.server.postgres.hub import PostgresHub

    return PostgresHub(f"postgresql://{place.strip()[url.end() :]}", cache)
