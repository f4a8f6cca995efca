"""Walking a code graph in Chromium, beside the reasons for the code."""

import os
from types import SimpleNamespace

import pytest
from dashboard.looking import HOSTILE, button, expect, link, panel, sign_in
from server.furnished import attach_kiln
from serving import serving

from memfs import Memory
from memfs.projects.projects import code_id
from memfs.server.access import Site
from memfs.server.app import create_app
from memfs.server.hub import Hub
from memfs.server.hub.registry import Share

pytestmark = pytest.mark.slow

ODD_FILE = "<img src=x onerror=ran=1> & #1?.py"
LONG_NAME = "weigh" + "ty" * 35
CROWD = f"def {LONG_NAME}(glaze='{HOSTILE}'): ...\n" + "".join(f"def pot_{n}(): {LONG_NAME}()\n" for n in range(200))


@pytest.fixture(scope="module", autouse=True)
def home(tmp_path_factory):
    """One for the module. It knows where the folder is, and the server looks there between tests too."""
    folder = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("MEMFS_")]:
            patch.delenv(name)
        for name, value in {"HOME": folder, "MEMFS_HOME": folder / "memfs-home", "MEMFS_EMBEDDER": "off"}.items():
            patch.setenv(name, str(value))
        yield folder


@pytest.fixture(scope="module")
def crew(browser, home):
    """Ana, who is fictional, shares her code graph with Ben, and nothing else. Tests only read it."""
    hub = Hub(home / "hub")
    hub.create_team("crew")
    for name in ("ana", "ben"):
        hub.add_account(name, "user", {"crew": []})
    with Memory(hub.vault("ana")) as memory:
        attach_kiln(memory, home, {ODD_FILE: CROWD})
        memory.remember(f"`{LONG_NAME}` must escape {HOSTILE}", project="kiln")
    hub.share(Share(vault="ana", page=code_id("kiln"), visibility="team"))
    with serving(create_app(Site(hub))) as url:
        yield SimpleNamespace(url=url, **{name: hub.issue_key(name)[0] for name in ("ana", "ben")})


@pytest.fixture
def visit(page, crew):
    def visit(key, query=""):
        page.goto(f"{crew.url}/#/code?vault=ana{query}")
        sign_in(page, key)

    return visit


def centre(page):
    return page.locator(".centre h2")


def test_a_symbol_is_found_and_its_calls_are_walked_by_mouse_and_keyboard(page, crew, visit):
    visit(crew.ana)
    expect(page.locator(".definitions a").first).to_contain_text("fire_load")
    find = page.get_by_label("Find a symbol or file")
    find.fill("no_such")
    expect(page.locator(".state")).to_contain_text("Nothing in kiln is named “no_such”")
    find.fill("RAMP")
    link(page, "ramp_rate").click()
    link(page.get_by_role("list", name="1 caller"), "fire_load").click()
    expect(page.get_by_role("group", name="fire_load")).to_be_focused()
    link(page, "top of the file").dispatch_event("click", {"detail": 2})  # the end of a slow double click
    for key in ("ArrowLeft", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("group", name="Shelf.stack_high")).to_be_focused()
    expect(page.locator(".callers .guess")).to_have_text("blindguessloading.py:15")
    for key in ("ArrowLeft", "ArrowDown", "ArrowUp", "ArrowRight", "ArrowRight"):
        page.keyboard.press(key)
    expect(link(page.locator(".callees"), "fire_load")).to_be_focused()
    page.reload()
    expect(centre(page)).to_have_text("Shelf.stack_high")
    page.go_back()
    link(page, "top of the file").click()
    expect(page.locator(".definitions strong")).to_have_text(["Shelf", "Shelf.stack_high", "plan", "blind"])

    find.fill("stack_h")
    find.press("Enter")
    expect(centre(page)).to_have_text("Shelf.stack_high")
    find.fill("plan")
    find.press("Enter")
    expect(page.locator(".content")).to_contain_text("“plan” could be any of these")
    page.goto(f"{crew.url}/#/code?vault=ana&at=kiln/moved.py:fire_load")
    expect(page.locator(".definitions a")).to_have_text(["fire_loadkiln/firing.py:11"])


def test_each_reason_opens_its_trace_or_its_conversation(page, crew, visit):
    visit(crew.ana, "&at=fire_load")
    for words, title, shown in (
        ("returns hours", "Fact", "Where it came from"),
        ("thermocouple lags", "Fact", "Read the conversation"),
        ("Begin", "Source", "Begin"),
        ("ends too soon", "Conversation", "thermocouple lags"),
    ):
        link(page.locator(".reasons"), words).click()
        expect(page.locator("#panel-title")).to_have_text(title)
        expect(panel(page)).to_contain_text(shown)
    expect(centre(page)).to_have_text("fire_load")


def test_a_teammate_with_only_the_graph_sees_the_picture_and_no_reason(page, crew, visit):
    visit(crew.ben, "&at=fire_load")
    expect(page.locator(".picture strong")).to_have_text(["Shelf.stack_high", "top of the file", "ramp_rate"])
    expect(page.locator(".reasons")).to_contain_text("ana shares this code graph, but not the history behind it.")
    expect(page.locator(".reasons a")).to_have_count(0)
    address = f"{crew.url}/api/dashboard/code/why?vault=ana&target=fire_load"
    assert page.request.get(address, headers={"Authorization": f"Bearer {crew.ben}"}).status == 403
    page.goto(f"{crew.url}/#/code?vault=ben")
    expect(page.locator(".state")).to_contain_text("memfs attach DIR")


def test_two_hundred_callers_and_hostile_names_fit_a_phone_as_text(page, crew, visit):
    visit(crew.ana, f"&at={LONG_NAME}")
    expect(page.locator(".signature")).to_contain_text("<img src=x")
    expect(page.locator(".reasons")).to_contain_text(HOSTILE)
    button(page, "Show 193 more").click()
    expect(page.locator(".callers li")).to_have_count(200)
    expect(link(page, "pot_7")).to_be_focused()
    expect(centre(page)).to_be_in_viewport()
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.locator("main").evaluate("main => main.scrollWidth") <= 360
    link(page, "pot_199").click()
    expect(centre(page)).to_have_text("pot_199")
    link(page.locator(".centre"), ODD_FILE).click()
    expect(page.get_by_role("heading", name=f"Defined in {ODD_FILE}")).to_be_visible()
    assert page.locator("main").evaluate("main => main.scrollWidth") <= 360
    assert page.locator("main img, main script").count() == 0 and page.evaluate("window.ran") is None
