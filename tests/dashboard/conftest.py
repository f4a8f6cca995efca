"""One Chromium for all of these tests, and real servers on loopback."""

import shutil
from contextlib import ExitStack
from functools import partial

import pytest
from serving import serving

from memfs.demo import open_demo
from memfs.server.access import Site
from memfs.server.app import create_app

PATIENCE = 60_000  # milliseconds


@pytest.fixture(scope="module")
def launch():
    """For one module only: while Playwright runs, its thread cannot start another event loop."""
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on PATH")
    playwright.expect.set_options(timeout=PATIENCE)
    with playwright.sync_playwright() as running:
        yield partial(running.chromium.launch, executable_path=chromium)


@pytest.fixture(scope="module")
def browser(launch):
    return launch()


@pytest.fixture
def page(browser):
    """A test fails if its page throws, breaks the security policy, or asks another host for anything."""
    faults = []
    with browser.new_context(viewport={"width": 1360, "height": 860}) as context:
        context.set_default_timeout(PATIENCE)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on(
            "console",
            lambda said: said.type == "error" and "Failed to load" not in said.text and faults.append(said.text),
        )
        page.on(
            "request", lambda asked: asked.url.startswith(("http://127.0.0.1:", "data:")) or faults.append(asked.url)
        )
        yield page
    assert faults == []


@pytest.fixture(scope="module")
def demo(browser, tmp_path_factory):
    """The address of the demo vault's dashboard. Tests only read it."""
    root = tmp_path_factory.mktemp("vaults") / "demo"
    with ExitStack() as stack:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("MEMFS_HOME", str(tmp_path_factory.mktemp("home")))
            patch.setenv("MEMFS_EMBEDDER", "off")
            open_demo(root).close()
            url = stack.enter_context(serving(create_app(Site(root))))
        yield url


@pytest.fixture
def url(browser, memory):
    """The address of the dashboard of the test's own vault."""
    with serving(create_app(Site(memory.path))) as address:
        yield address
