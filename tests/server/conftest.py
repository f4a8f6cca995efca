"""A fictional team. Ana's vault holds a scene, a skill, a wiki and a code graph worth sharing, and much that is not."""

from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from hubs import KINDS
from projects.repos import WikiModel, commit, git
from serving import client_of, serving

from memfs import Memory
from memfs.memory import workspace_of
from memfs.projects.projects import code_id
from memfs.server.access import Site
from memfs.server.app import create_app
from memfs.store.wikis import wiki_id
from memfs.writer.condensing import Selection
from memfs.writer.jobs import Jobs

ACCOUNTS = {
    "ana": ("user", {"core": []}),
    "admin": ("user", {"core": ["admin"]}),
    "member": ("user", {"core": []}),
    "reviewer": ("user", {"core": ["reviewer"]}),
    "guest": ("user", {}),
    "stranger": ("user", {"other": ["admin", "reviewer"]}),
    "bound-bot": ("agent", {}),
    "granted-bot": ("agent", {}),
    "team-bot": ("agent", {"core": []}),
}


def attach_kiln(memory, repo):
    git(repo, "init")
    files = {"README.md": "The kiln glows vermilion.\nIt is hushglazed.", "kiln.py": "def sinterize(): ..."}
    commit(repo, "Begin, hushcommit", files)
    memory.attach(repo, name="kiln")
    jobs = Jobs(workspace_of(memory).store, 12_000, Selection(stored_from="~"), workspace_of(memory).projects.folders())
    while job := jobs.next():
        jobs.submit(job.id, WikiModel(cues=("vermilion",), plan={"Overview": ["README.md"]})(job.prompt))
    memory.distill()
    page = memory.trace("wiki/kiln/Overview")
    return {"page": page.id, "paragraph": page.children[0].id, "copy": page.children[0].children[0].id}


def fill(memory, repo):
    """Whatever is private holds the letters `hush`."""
    said = "Between us, hushaside: billing waits thirty seconds, says hushboss."
    message = {"role": "user", "name": "Hushname", "content": said, "time": "2026-03-01"}
    (event,) = memory.add([message], "hushsession", title="Hushtitle talk", project="hushproject")
    keyed = {"subject": "billing timeout", "attribute": "value"}
    old = memory.remember("The billing timeout is 30 seconds.", valid_at="2026-03-01", **keyed)
    fact = memory.remember("The billing timeout is hushdraft.", sources=[event], quote="says hushboss", **keyed)
    memory.correct(fact.id, "The billing timeout is 60 kiloticks.")
    private = memory.remember("I live in Hushville.", valid_at="2016-01-01", pinned=True)
    memory.remember("I work at Hushcorp.", valid_at="2016-01-01")
    memory.add([{"role": "user", "content": "I think I'm allergic to hushberries."}], "hushfood")
    (memory.path / "diary.md").write_text("The billing timeout gave me a hushnote of a headache.\n")
    task = memory.task("rotate-certs")
    task.offload("hushoutput\nall fine", "shell", arguments={"command": "certtool renew --frobnicate"})
    task.finish()
    skill = memory.accept_skill("rotate-certs")
    wiki = attach_kiln(memory, repo)
    memory.distill()
    scenes = {page.id: memory.read(page.id) for page in memory.scenes()}
    (scene,) = [id for id, text in scenes.items() if "kiloticks" in text]
    (private_scene,) = [id for id, text in scenes.items() if "Hushville" in text]
    return SimpleNamespace(
        event=event, fact=fact.id, old=old.id, private=private.id, scene=scene, private_scene=private_scene,
        skill=skill.id, node=task.steps[0].node_id, ref=task.steps[0].result_ref, wiki=wiki_id("kiln"),
        code=code_id("kiln"), **wiki,
    )  # fmt: skip


@pytest.fixture(scope="module", params=KINDS)
def found_team(request, hubs, tmp_path_factory):
    """Starts a hub that lasts for the module: `found_team(**options of create_app)`."""

    def found(**options):
        hub = stack.enter_context(hubs.new(request.param))
        for team in ("core", "other"):
            hub.create_team(team)
        for name, (kind, teams) in ACCOUNTS.items():
            hub.add_account(name, kind, teams)
        # On PostgreSQL the server then starts from an empty cache.
        with hubs.again(hub) as operator, Memory(operator.vault("ana")) as memory:
            ids = fill(memory, tmp_path_factory.mktemp("kiln"))
        keys = {name: hub.issue_key(name)[0] for name in ACCOUNTS}
        ids.key = hub.registry().keys_of("ana")[0].id
        keys |= {"revoked": hub.issue_key("ana")[0], "nobody": None}
        hub.revoke_key(keys["revoked"])
        app = create_app(Site(hub), **options)
        url = stack.enter_context(serving(app))
        clients = {name: stack.enter_context(client_of(url, key)) for name, key in keys.items()}
        return SimpleNamespace(hub=hub, app=app, url=url, keys=keys, ids=ids, clients=clients)

    with pytest.MonkeyPatch.context() as patch, ExitStack() as stack:
        patch.setenv("MEMFS_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("MEMFS_EMBEDDER", "off")
        yield found


@pytest.fixture(scope="module")
def founded(found_team):
    return found_team()


@pytest.fixture
def team(founded):
    """With nothing shared."""
    for share in founded.hub.registry().shares:
        founded.hub.unshare(share.vault, share.page)
    return founded


@pytest.fixture
def folder_team(team):
    if team.hub.is_remote:
        pytest.skip("it is about a hub's folder")
    return team


@pytest.fixture(params=["vault", *KINDS])
def served(request, hubs, root):
    """What a server serves, a key to it, and the test's vault: alone, or on a hub of either kind."""
    if request.param == "vault":
        Memory.init(root).close()
        yield root, None, root
        return
    with hubs.new(request.param) as hub:
        hub.add_account("vault", "user", {})
        yield hub, hub.issue_key("vault")[0], hub.vault("vault")


@pytest.fixture
def memory(request, root):
    with Memory(request.getfixturevalue("served")[2]) if "served" in request.fixturenames else Memory.init(root) as own:
        yield own


@pytest.fixture
def api(served):
    """A client of the test's vault."""
    with serving(create_app(Site(served[0]))) as url, client_of(url, served[1]) as client:
        yield client
