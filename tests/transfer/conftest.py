"""A hub on loopback with a fictional person's vault, and the folders that she pulls it into."""

from contextlib import ExitStack
from itertools import count
from types import SimpleNamespace

import pytest
from hubs import KINDS
from serving import client_of, serving

from memfs import Memory
from memfs.server.access import Site
from memfs.server.app import create_app
from memfs.transfer import folder

NUMBERS = count()


@pytest.fixture(scope="module", params=KINDS)
def served(request, hubs, tmp_path_factory):
    """On PostgreSQL, the folders talk to one replica and the agent to another."""
    with pytest.MonkeyPatch.context() as patch, ExitStack() as stack:
        patch.setenv("MEMFS_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("MEMFS_EMBEDDER", "off")
        (hub := stack.enter_context(hubs.new(request.param))).create()
        replicas = [hub, stack.enter_context(hubs.again(hub))] if hub.is_remote else [hub]
        urls = [stack.enter_context(serving(create_app(Site(each)))) for each in replicas]
        yield SimpleNamespace(hub=hub, url=urls[0], agents_url=urls[-1])


class Account:
    def __init__(self, served, client_for, kind, folders):
        self.name, self.url, self._hub, self._folders = f"ana{next(NUMBERS)}", served.url, served.hub, folders
        served.hub.add_account(self.name, kind, {})
        self.key = served.hub.issue_key(self.name)[0]
        self.client = client_for(self.key)

    def post(self, route, **body):
        return self.client.post(f"/api/{route}", json=body).raise_for_status().json()

    def remember(self, text):
        """As her agent would. Facts of one project share a scene."""
        return self.post("remember", text=text, project="kiln")["id"]

    def facts(self):
        return sorted(fact["text"] for fact in self.client.get("/api/facts?limit=1000").json()["items"])

    def read(self, path):
        answer = self.client.get("/api/file", params={"path": path})
        return None if answer.status_code == 404 else answer.raise_for_status().content

    def files(self):
        return {item["path"]: self.read(item["path"]) for item in self.client.get("/api/files").json()["items"]}

    def on_the_hub(self):
        """The vault as its operator opens it."""
        return Memory(self._hub.vault(self.name))

    def folder(self):
        root = self._folders / f"folder{next(NUMBERS)}"
        folder.pull(root, self.key, self.url)
        return root

    def pull(self, root):
        return folder.pull(root, self.key)

    def push(self, root):
        return folder.push(root, self.key)


@pytest.fixture
def account(served, tmp_path):
    """Adds an account with an empty vault."""
    with ExitStack() as stack:
        yield lambda kind="user": Account(
            served, lambda key: stack.enter_context(client_of(served.agents_url, key)), kind, tmp_path
        )


@pytest.fixture
def ana(account):
    ana = account()
    for text in ("The kiln takes nine hours.", "Glazes are kept in the shed.", "Clay comes from Penrose."):
        ana.remember(text)
    return ana
