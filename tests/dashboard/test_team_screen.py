"""Members, keys, shares and the log, in Chromium. The people are fictional."""

from types import SimpleNamespace

import pytest
from dashboard.looking import HOSTILE, button, expect, link, sign_in, toast
from server.conftest import attach_kiln
from serving import client_of, serving

from memfs import Memory
from memfs.server.access import Site
from memfs.server.app import create_app
from memfs.server.hub import Hub
from memfs.server.hub.registry import Share
from memfs.store.wikis import wiki_id

pytestmark = pytest.mark.slow


@pytest.fixture
def crew(page, tmp_path):
    """Ada is the admin, and Ben has a scene. `enter` signs in on a screen."""
    hub = Hub(tmp_path / "hub")
    hub.create_team("crew")
    hub.add_account("ada", "user", {"crew": ["admin"]})
    hub.add_account("ben", "user", {"crew": []})
    with Memory(hub.vault("ben")) as memory:
        memory.remember("The ferry leaves at noon.", pinned=True)
        (scene,) = memory.scenes()

    def enter(key, screen):
        if button(page, "Sign out").count():
            button(page, "Sign out").click()
            expect(page.get_by_label("Key", exact=True)).to_be_visible()
        page.goto(f"{url}/#/{screen}")
        sign_in(page, key)

    with serving(create_app(Site(hub))) as url:
        keys = {name: hub.issue_key(name)[0] for name in ("ada", "ben")}
        yield SimpleNamespace(hub=hub, url=url, scene=scene, enter=enter, **keys)


def row(page, words):
    return page.locator("main .item", has_text=words)


def shown_key(page):
    key = page.get_by_role("dialog").locator("code").inner_text()
    button(page, "Done").click()
    expect(page.locator("dialog")).to_have_count(0)
    expect(page.locator("main")).to_be_focused()
    assert key not in page.content()
    return key


def works(crew, key):
    with client_of(crew.url, key) as client:
        return client.get("/api/me").status_code == 200


def test_an_admin_adds_a_member_who_then_replaces_the_key_that_the_admin_saw(page, crew):
    crew.enter(crew.ada, "team")
    button(page, "Add a member").click()
    page.get_by_label("Name").fill("ben")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("The name ben is taken.")
    page.get_by_label("Name").fill("cy")
    button(page, "Add").dblclick()
    expect(row(page, "cy")).to_be_visible()
    page.keyboard.press("Escape")
    page.evaluate("dispatchEvent(new Event('focus'))")  # as on coming back from a password manager
    first = shown_key(page)
    crew.enter(first, "team/keys")
    expect(page.locator(".notice")).to_contain_text("ada added you and has seen your first key.")
    button(page, "Replace it").click()
    page.keyboard.press("Enter")
    own = shown_key(page)
    expect(page.locator(".notice")).to_have_count(0)
    assert (works(crew, first), works(crew, own)) == (False, True)
    link(page, "Members").click()
    expect(page.locator("main .item")).to_contain_text(["ada", "ben", "you"])
    expect(page.locator("main button")).to_have_count(0)


def test_removing_a_member_asks_first(page, crew):
    crew.enter(crew.ada, "team")
    button(page, "Remove").press("Enter")
    expect(page.get_by_role("group")).to_be_focused()
    page.keyboard.press("Enter")
    page.keyboard.press("Escape")
    expect(button(page, "Remove")).to_be_focused()
    button(page, "Remove").dblclick()
    assert "ben" in crew.hub.registry().teams["crew"]
    button(page, "Remove ben").dblclick()
    expect(row(page, "ben")).to_have_count(0)
    expect(toast(page)).to_have_text("ben is no longer in crew.")
    link(page, "Log").click()
    expect(page.locator("main .row").first).to_contain_text("You took ben out of crew")


def test_an_owner_makes_and_revokes_keys(page, crew):
    crew.enter(crew.ben, "team/keys")
    expect(row(page, "this browser").get_by_role("button")).to_have_count(0)
    button(page, "Make a key").click()
    page.get_by_label("Label").fill(HOSTILE)
    button(page, "Make it").dblclick()
    made = shown_key(page)
    expect(page.locator("main .item")).to_contain_text(["this browser", HOSTILE])
    assert len(crew.hub.registry().keys_of("ben")) == 2
    spare = crew.hub.issue_key("ben")[0]
    button(row(page, HOSTILE), "Revoke").click()
    button(page, "Revoke this key").click()
    expect(row(page, HOSTILE)).to_have_count(0)
    button(row(page, "this browser"), "Revoke").click()
    expect(page.get_by_role("group")).to_contain_text("You will be signed out")
    button(page, "Revoke this key").click()
    expect(button(page, "Sign in")).to_be_visible()
    assert [works(crew, key) for key in (crew.ben, made, spare)] == [False, False, True]


def test_a_page_is_shared_where_it_stands_and_says_so_to_both_sides(page, crew):
    line, address = page.locator(".sharing > p"), f"scenes/{crew.scene.id}?vault=ben"
    crew.enter(crew.ben, address)
    expect(line).to_have_text("Private")
    button(page, "Share").click()
    page.get_by_label("Who reads it").select_option("Chosen people and agents")
    button(page, "Save").press("Enter")
    expect(page.get_by_role("alert")).to_have_text("Choose who reads it.")
    page.get_by_label("Other people").fill("nobody")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("This hub has no account nobody.")
    page.get_by_label("Other people").clear()
    page.get_by_label("ada", exact=True).check()
    page.get_by_label("every admin of crew").check()
    button(page, "Save").press("Enter")
    expect(line).to_have_text("Shared with ada and every admin of crew")
    crew.enter(crew.ada, address)
    expect(line).to_have_text("Shared with you by ben")
    expect(page.locator(".sharing button")).to_have_count(0)
    page.goto(f"{crew.url}/#/team/log")
    link(page.locator("main .row", has_text="ben shared"), crew.scene.title).click()
    expect(page.locator("main")).to_contain_text("The ferry leaves at noon.")


def test_a_page_that_is_withdrawn_does_not_fall_to_the_readers_of_its_vault(page, crew):
    crew.enter(crew.ben, "team/sharing")
    button(page, "Share a page").click()
    page.get_by_label("Page").select_option(crew.scene.title)
    button(page, "Save").click()
    expect(row(page, crew.scene.title)).to_contain_text("Shared with the team crew")
    button(page, "Share").click()
    page.get_by_label("Who reads it").select_option("The team crew")
    button(page, "Save").click()
    expect(row(page, "Everything in it")).to_contain_text("Shared with the team crew")
    before = set(crew.hub.registry().shares)
    button(row(page, crew.scene.title), "Stop sharing").dblclick()
    expect(row(page, crew.scene.title)).to_contain_text("Private")
    assert Share(vault="ben", page=crew.scene.id, visibility="private") in crew.hub.registry().shares
    expect(toast(page)).to_contain_text(f"“{crew.scene.title}”: Private.")
    button(toast(page), "Undo").click()
    expect(row(page, crew.scene.title)).to_contain_text("Shared with the team crew")
    assert set(crew.hub.registry().shares) == before
    crew.hub.unshare("ben", crew.scene.id)
    link(page.locator("main"), crew.scene.title).click()
    expect(page.locator(".sharing > p")).to_have_text("Shared with the team crew, as the whole vault is")


def test_a_page_of_a_shared_wiki_says_so(page, crew, tmp_path_factory):
    with Memory(crew.hub.vault("ben")) as memory:
        overview = attach_kiln(memory, tmp_path_factory.mktemp("kiln"))["page"]
    crew.hub.share(Share(vault="ben", page=wiki_id("kiln"), visibility="team"))
    crew.enter(crew.ben, f"wiki/{overview}")
    expect(page.locator(".sharing > p")).to_have_text("Shared with the team crew, as the whole wiki is")

    crew.hub.unshare("ben", wiki_id("kiln"))
    crew.hub.share(Share(vault="ben", visibility="team"))
    crew.hub.share(Share(vault="ben", page=crew.scene.id, visibility="private"))
    page.reload()
    expect(page.locator(".sharing > p")).to_contain_text("but not with anyone who is kept from one of its pages")
    crew.enter(crew.ada, f"wiki/{overview}?vault=ben")
    expect(page.locator("main .state")).to_contain_text("This page is not shared with you")


def test_a_vault_that_is_served_alone_offers_no_sharing(page, url, memory):
    memory.remember("The ferry leaves at noon.", pinned=True)
    page.goto(f"{url}/#/scenes/{memory.scenes()[0].id}")
    expect(page.locator("main")).to_contain_text("The ferry leaves at noon.")
    expect(page.locator(".sharing")).to_have_count(0)
    page.goto(f"{url}/#/team")
    expect(page.locator("main")).to_contain_text("Teams, keys and shares need a hub.")
