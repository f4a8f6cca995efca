"""Several people, tabs and shares on a hub, in Chromium."""

from types import SimpleNamespace

import pytest
from dashboard.looking import button, expect, link, panel, sign_in
from serving import serving

from memfs import Memory
from memfs.server.access import Site
from memfs.server.app import create_app
from memfs.server.hub import Hub
from memfs.server.hub.registry import Share

pytestmark = pytest.mark.slow


@pytest.fixture
def crew(browser, tmp_path):
    """Ana and Ben, who are fictional, each have a scene, and the two have one id."""
    hub, scenes = Hub(tmp_path / "hub"), set()
    hub.create_team("crew")
    for name, time in (("ana", "noon"), ("ben", "dusk")):
        hub.add_account(name, "user", {"crew": []})
        with Memory(hub.vault(name)) as memory:
            memory.remember(f"The ferry leaves at {time}.", pinned=True)
            scenes |= {scene.id for scene in memory.scenes()}
    (scene,) = scenes
    with serving(create_app(Site(hub))) as url:
        keys = {name: hub.issue_key(name)[0] for name in ("ana", "ben")}
        share = Share(vault="ana", page=scene, visibility="team")
        yield SimpleNamespace(hub=hub, url=url, scene=scene, share=share, **keys)


@pytest.mark.parametrize("lasting", [True, False])
def test_signing_out_in_one_tab_signs_out_the_other(page, crew, lasting):
    page.goto(crew.url)
    sign_in(page, crew.ana, lasting)
    expect(page.locator("main .row")).to_contain_text(["noon"])
    second = page.context.new_page()
    second.goto(crew.url)
    if not lasting:
        sign_in(second, crew.ana)
    button(second, "Sign out").click()
    expect(page.get_by_label("Key")).to_be_visible()
    assert "noon" not in page.content()
    assert page.evaluate("sessionStorage.length + localStorage.length") == 0
    sign_in(second, crew.ben, lasting=True)
    expect(page.locator(".sidebar footer")).to_contain_text("ben")
    expect(page.locator("main .row")).to_contain_text(["dusk"])


def test_a_tab_that_missed_a_change_of_key_asks_nothing_under_the_old_name(page, crew):
    page.goto(crew.url)
    sign_in(page, crew.ana, lasting=True)
    expect(page.locator("[aria-busy]")).to_have_count(0)
    page.evaluate("key => localStorage.setItem('memfs.key', key)", crew.ben)  # its own change sends a tab no event
    link(page, "Facts").click()
    expect(page.locator(".sidebar footer")).to_contain_text("ben")
    expect(page.locator("main .row")).to_contain_text(["dusk"])


def test_a_share_that_comes_and_goes_while_one_is_signed_in_is_followed(page, crew):
    page.goto(crew.url)
    sign_in(page, crew.ben)
    crew.hub.share(crew.share)
    page.get_by_label("Search memory").fill("when does the ferry leave")
    hit = page.locator(".hit", has_text="noon")
    expect(hit.locator(".badge.accent")).to_have_text("ana")
    hit.click()
    expect(panel(page)).to_contain_text("the trace stops here")
    page.locator(".sidebar select").select_option("ana")
    expect(page.locator("main .card")).to_have_count(1)

    crew.hub.unshare("ana", crew.scene)
    page.locator("main .card").click()
    expect(page.locator("main .state")).to_contain_text("The vault ana is not shared with you")
    assert "/api/" not in page.locator("body").inner_text()
    link(page, "Go to your own memory").click()
    expect(page.locator("main .row")).to_contain_text(["dusk"])


def test_the_address_of_ones_own_scene_opens_that_scene_for_a_teammate(page, crew):
    crew.hub.share(crew.share)
    page.goto(f"{crew.url}/#/scenes/{crew.scene}")
    sign_in(page, crew.ana)
    link(page, "The ferry").click()
    expect(panel(page)).to_contain_text("noon")
    theirs = page.context.new_page()
    theirs.goto(page.url)
    sign_in(theirs, crew.ben)
    expect(theirs.locator("main .row")).to_contain_text(["noon"])
    expect(panel(theirs)).to_contain_text("in ana's vault")


def test_a_mistyped_key_gets_a_message_for_a_person(page, crew):
    for typed in ("memfs_key_abc", crew.ana[:-1], crew.ana.replace("_key_", "_key__")):
        page.goto(crew.url)
        page.get_by_label("Key").fill(typed)
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_have_text(
            "This key is unknown or revoked. Check that you copied all of it, or ask for a new one."
        )
