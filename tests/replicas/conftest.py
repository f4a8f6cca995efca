"""A fictional team on a hub in PostgreSQL, with as many replicas as a test asks for."""

from contextlib import ExitStack

import pytest
from serving import client_of, serving

from memfs.server.access import Site
from memfs.server.app import create_app


class Cluster:
    def __init__(self, hubs, place, stack):
        self.hubs, self.place, self.stack = hubs, place, stack
        self.operator = stack.enter_context(hubs.open(place))
        self.operator.create_team("core")
        for name in ("ana", "ben"):
            self.operator.add_account(name, "user", {"core": []})
        self.keys = {name: self.operator.issue_key(name)[0] for name in ("ana", "ben")}

    def replica(self, **options):
        """With an empty cache."""
        hub = self.stack.enter_context(self.hubs.open(self.place))
        url = self.stack.enter_context(serving(create_app(Site(hub), **options)))
        replica = type("Replica", (), {"hub": hub, "url": url})
        for name, key in self.keys.items():
            setattr(replica, name, self.stack.enter_context(client_of(url, key)))
        return replica


@pytest.fixture
def cluster_on(hubs):
    with ExitStack() as stack:
        yield lambda place: Cluster(hubs, place, stack)


@pytest.fixture
def cluster(hubs, cluster_on):
    return cluster_on(hubs.place("postgres"))
