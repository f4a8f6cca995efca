"""A real PostgreSQL on loopback, with its data in a temporary folder."""

import os
import shutil
import socket
import subprocess
import tempfile
from itertools import count
from pathlib import Path

import psycopg


def programs():
    """The folder of the server's programs, if this machine has them. Debian keeps them off the path."""
    found = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)]
    return next((Path(each).resolve().parent for each in found if each), None)


class Postgres:
    def __init__(self, *settings):
        self.folder, self.numbers = Path(tempfile.mkdtemp(prefix="memfs-postgres-")), count()
        self.user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None  # it refuses to run as root
        if self.user:
            shutil.chown(self.folder, self.user)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.run("initdb", "--no-sync", "--auth=trust", "--username=memfs", "--encoding=UTF8", "--locale=C", "data")
        own = ["listen_addresses='127.0.0.1'", f"port={self.port}", "unix_socket_directories=''", *settings]
        with (self.folder / "data/postgresql.conf").open("a") as file:
            file.write("\n".join(own))
        self.start()

    def run(self, program, *arguments):
        command = [programs() / program, *map(str, arguments)]
        done = subprocess.run(command, cwd=self.folder, user=self.user, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, done.stdout + done.stderr

    def start(self):
        self.run("pg_ctl", "start", "--wait", "--pgdata=data", "--log=log")

    def crash(self):
        self.run("pg_ctl", "stop", "--wait", "--pgdata=data", "--mode=immediate")

    def close(self):
        if (self.folder / "data/postmaster.pid").exists():
            self.crash()
        shutil.rmtree(self.folder)

    def url(self, database):
        return f"postgresql://memfs@127.0.0.1:{self.port}/{database}"

    def database(self):
        """The URL of a new one."""
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {(name := f'hub{next(self.numbers)}')}")
        return self.url(name)
