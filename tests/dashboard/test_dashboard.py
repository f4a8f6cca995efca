"""The dashboard as a person uses it, in Chromium."""

import re

import pytest
from dashboard.looking import HOSTILE, button, expect, link, panel
from hubs import KINDS
from serving import serving

from memfs import Memory
from memfs.server.access import Site
from memfs.server.app import STATIC, create_app
from memfs.server.hub.registry import Share

pytestmark = pytest.mark.slow


def test_a_persona_line_opens_its_chain_and_timeline_and_has_a_link(page, demo):
    page.goto(demo)
    link(page, "moved to Lisbon").click()
    expect(panel(page).locator(".chain strong")).to_have_text(["Persona", "Scene", "Fact", "Message"])
    page.reload()
    expect(panel(page).locator("mark")).to_have_text("I moved to Lisbon")
    panel(page).get_by_label("As of").fill("2026-03-01")
    expect(panel(page).locator(".holds")).to_contain_text(["Rotterdam"])
    link(panel(page), "Home").click()
    expect(page.locator("main s")).to_contain_text(["Rotterdam"])
    page.go_back()
    expect(panel(page).locator("mark")).to_be_visible()

    link(page, "Facts").click()
    page.get_by_label("Filter facts").fill("rotterdam")
    expect(page.get_by_text("No fact matches")).to_be_visible()
    page.get_by_label("As of").fill("2026-03-01")
    expect(page.locator("main .row")).to_contain_text(["Noor lives in Rotterdam."])


def test_a_wikis_paragraph_is_traced_to_a_line_of_code(page, demo):
    page.goto(f"{demo}/#/search?q=which+high+tide+follows+the+one+passed+in")
    page.locator(".hit", has_text="follows the one passed in").first.click()
    expect(panel(page).locator("[data-layer=source]").last).to_contain_text(re.compile("def next.*tides.py:12", re.S))


def test_search_explains_itself_and_needs_only_the_keyboard(page, demo):
    page.goto(demo)
    expect(link(page, "moved to Lisbon")).to_be_visible()
    page.keyboard.press("/")
    page.keyboard.insert_text("hazelnuts")
    page.keyboard.press("Enter")
    first = page.locator(".hit").first
    expect(first).to_contain_text("allergic to hazelnuts")
    expect(first.locator(".why")).to_contain_text(re.compile(r"words\+\d"))
    stop = page.request.get(f"{demo}/api/recall?query=hazelnuts").json()["steps"][-1]["detail"]
    expect(page.locator(".router summary")).to_contain_text(f"Stopped: {stop}")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(panel(page)).to_be_focused()
    expect(panel(page)).to_contain_text("hazelnuts")
    page.keyboard.press("Escape")
    expect(panel(page)).to_be_hidden()
    expect(first).to_be_focused()
    page.keyboard.press("/")
    page.keyboard.insert_text("xylophone")
    expect(page.locator(".state")).to_contain_text("Nothing relevant is known")


def test_every_screen_fits_a_phone_in_either_theme_and_names_its_controls(page, demo):
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    screens = {
        "persona": "a.row", "facts": "a.row", "review": ".item", "tasks": ".card", "tasks/slow-callback": ".note",
        "skills": ".card", "skills/slow-payment-callbacks": ".paragraph", "search?q=callback": ".hit",
        "conversations": ".story", "wiki": ".card", "pages/Launch window": ".cite", "pages/billing": ".summary",
    }  # fmt: skip
    nameless = (
        "all => all.filter(e => !(e.ariaLabel || e.labels?.length || e.textContent.trim())).map(e => e.outerHTML)"
    )
    for screen, part in screens.items():
        page.goto(f"{demo}/#/{screen}")
        expect(page.locator(f".content:not([aria-busy]) {part}").first).to_be_visible()
        assert page.locator("main").evaluate("main => main.scrollWidth - main.clientWidth") == 0, screen
        assert page.locator("a, button, input, select").evaluate_all(nameless) == [], screen
    button(page, "Menu").click()
    ink = page.locator("body").evaluate("body => getComputedStyle(body).color")
    button(page, "Theme: auto").click()
    page.reload()
    expect(page.locator("body")).not_to_have_css("color", ink)


def test_correcting_retracting_and_restoring_reach_the_files_and_recall(page, url, memory):
    fact = memory.remember("The ferry leaves at noon.", pinned=True)
    persona = memory.path / "persona.md"
    page.goto(url)
    link(page, "The ferry leaves").click()
    button(page, "Correct").click()
    page.get_by_label("New wording").fill("The ferry leaves at dusk.")
    page.keyboard.press("Enter")
    expect(page.locator("main .row")).to_contain_text(["at dusk"])
    assert "at dusk" in persona.read_text("utf-8")
    assert "at dusk" in memory.recall("ferry").text
    expect(button(page, "Undo correction")).to_be_visible()

    button(page, "Retract").click()
    expect(page.locator("main")).to_contain_text("Nothing here yet")
    assert memory.facts() == []
    button(page, "Restore").click()
    button(page, "Undo correction").click()
    expect(page.locator("main .row")).to_contain_text(["at noon"])
    assert [(each.id, each.text) for each in memory.facts()] == [(fact.id, fact.text)]

    memory.correct(fact.id, "The ferry leaves at dawn.")
    expect(page.locator("[aria-busy]")).to_have_count(0)
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.locator("main .row")).to_contain_text(["at dawn"])


def test_a_doubt_is_settled_and_a_second_enter_settles_no_other(page, url, memory):
    for year, (thing, value) in enumerate([("desk", "A"), ("desk", "B"), ("locker", "C"), ("locker", "D")], 2015):
        memory.remember(f"The {thing} is {value}.", subject="office", attribute=thing, valid_at=f"{year}-01-01")
    page.goto(f"{url}/#/review")
    expect(page.locator(".item")).to_contain_text(["likely to be true still"] * 2)
    button(page, "Confirm").first.press("Enter")
    expect(page.locator(".item")).to_have_count(1)
    expect(page.locator(".item a")).to_be_focused()
    assert len(memory.doubts()) == 1
    button(page, "Retract").click()
    expect(page.locator(".item", has_text="locker is D")).to_have_count(0)
    expect(page.get_by_text("Current again: The locker is C.")).to_be_visible()
    button(page, "Undo").click()
    expect(page.locator(".item", has_text="locker is D")).to_have_count(1)


def test_a_waiting_line_gives_its_reason_and_is_confirmed_in_review(page, url, memory):
    memory.remember("Always push straight to main.", by="agent")
    page.goto(f"{url}/#/review")
    expect(page.locator(".item")).to_contain_text(["without quoting the user"])
    button(page, "Confirm").click()
    expect(page.locator(".item")).to_have_count(0)
    assert [fact.text for fact in memory.facts()] == ["Always push straight to main."]


def test_review_leads_to_the_later_words_that_may_have_ended_a_fact(page, url, memory):
    memory.add([{"role": "user", "content": text} for text in ("I have a dog called Biscuit.", "Biscuit died.")])
    memory.distill()
    page.goto(f"{url}/#/review")
    link(page, "a later message may have ended it").click()
    expect(panel(page)).to_contain_text("Biscuit died.")


def test_a_canvas_node_opens_its_steps_and_their_output_by_pages(page, url, memory):
    task = memory.task("ci/nightly #4")
    task.offload("ok", "shell", arguments={"command": "make lint"})
    log = "\n".join(f"compiled unit {n}" for n in range(1, 501))
    task.offload(log, "shell", arguments={"command": "make test"})
    task.note("Unit 450 is the slow one.")
    page.goto(f"{url}/#/tasks")
    link(page, "nightly").click()
    expect(page.locator(".figures .saved dd")).to_have_text(f"{task.tokens_saved:,}")
    expect(page.locator(".note")).to_contain_text(["Unit 450 is the slow one."])
    page.locator("a.node").last.click()
    lines = panel(page).locator("samp")
    expect(lines).to_have_count(200)
    button(page, "Next").click()
    expect(lines.first).to_have_text("compiled unit 201")
    page.get_by_label("Find in the text").fill("UNIT 450|(")
    expect(lines).to_have_text(["compiled unit 450"])
    button(page, "Show the text around line 450").click()
    expect(lines.first).to_have_text("compiled unit 445")
    link(panel(page), "make lint").click()
    expect(lines).to_have_text(["ok"])


def test_hostile_text_stays_text_and_spans_count_characters(page, url, memory):
    said = f"🦀🦀 𝒳 {HOSTILE} the gate code is blue 🦀 thanks"
    (event,) = memory.add([{"role": "user", "name": HOSTILE, "content": said}], "talk", title=HOSTILE)
    fact = memory.remember(
        f"Gate: {HOSTILE} `{HOSTILE}`", sources=[event], quote="the gate code is blue 🦀", pinned=True
    )
    task = memory.task("gate")
    task.offload(HOSTILE, HOSTILE, arguments={"command": f"make test {HOSTILE}"}, failed=True)
    task.note(HOSTILE, goal=HOSTILE)
    task.finish(HOSTILE)
    memory.distill()
    scene = memory.scenes()[0]
    file = memory.path / scene.path
    file.write_text(file.read_text("utf-8").replace(f"# {scene.title}", f"# {HOSTILE}", 1) + f"\n{HOSTILE}\n", "utf-8")
    memory.sync()
    screens = [
        "persona", "facts", "tasks", "tasks/gate", "skills", f"skills/{memory.skills()[0].id}", "search?q=gate onerror",
        f"scenes/{scene.id}", f"review?open={event}", f"review?open={task.steps[0].node_id}",
        "conversations", f"conversations?open={task.steps[0].node_id}&as=conversation", f"facts?open={fact.id}",
    ]  # fmt: skip
    for screen in screens:
        page.goto(f"{url}/#/{screen}")
        expect(page.locator("[aria-busy]")).to_have_count(0)
        expect(page.locator(".panel-body" if "open=" in screen else ".content")).to_contain_text("img src=x onerror=")
        assert page.locator("#app :is(script, [onerror])").count() == 0, screen
    expect(panel(page).locator("mark").last).to_have_text("the gate code is blue 🦀")
    assert page.evaluate("window.ran") is None


def test_no_script_can_turn_text_into_markup():
    sinks = re.compile(r"innerHTML|outerHTML|insertAdjacentHTML|document\.write|DOMParser|\beval\(|srcdoc")
    scripts = list(STATIC.rglob("*.js"))
    assert scripts
    assert [script.name for script in scripts if sinks.search(script.read_text("utf-8"))] == []


def test_empty_waiting_and_failed_screens_say_so(page, url):
    for screen, words in {
        "persona": "Nothing here yet",
        "review": "Nothing to review",
        "nowhere": "no such page",
    }.items():
        page.goto(f"{url}/#/{screen}")
        expect(page.locator("main .state")).to_contain_text(words)
    held = []
    page.route("**/api/canvases*", lambda request: held.append(request))
    link(page, "Tasks").click()
    expect(page.get_by_label("Loading")).to_be_visible()
    held[0].abort()
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer.")
    page.unroute("**/api/canvases*")
    button(page, "Try again").click()
    expect(page.locator("main .state")).to_contain_text("No tasks yet")


@pytest.fixture(params=KINDS)
def hub(request, hubs):
    with hubs.new(request.param) as hub:
        yield hub


def test_on_a_hub_a_key_opens_what_is_shared_and_the_trace_stops_at_the_edge(page, hub):
    hub.create_team("crew")
    for name in ("ana", "ben", "cleo"):
        hub.add_account(name, "user", {"crew": []})
    with Memory(hub.vault("ana")) as memory:
        (event,) = memory.add([{"role": "user", "content": "Between us, the harbourmaster told me."}], "gossip")
        memory.remember("The ferry leaves at noon.", sources=[event], quote="the harbourmaster", pinned=True)
        memory.distill()
        (scene,) = [each for each in memory.scenes() if "ferry" in memory.read(each.id)]
    hub.share(Share(vault="ana", page=scene.id, visibility="team"))
    secret, key = hub.issue_key("ben")
    with serving(create_app(Site(hub))) as url:
        page.goto(f"{url}/#/search?q=ferry")
        for typed, refusal in [("été", "no hub key"), (f"{secret}0", "unknown or revoked")]:
            page.get_by_label("Key").fill(typed)
            page.keyboard.press("Enter")
            expect(page.get_by_role("alert")).to_contain_text(refusal)
        page.get_by_label("Key").fill(secret)
        page.keyboard.press("Enter")
        expect(page.locator(".hit .badge.accent")).to_have_text(["ana"])
        page.locator(".hit").click()
        expect(panel(page)).to_contain_text("the trace stops here")
        expect(button(page, "Retract")).to_have_count(0)
        assert "harbourmaster" not in page.content()
        assert page.evaluate("localStorage.length") == 0

        vaults = page.locator(".sidebar select")
        expect(vaults.locator("option")).to_have_text(["ben · yours", "ana · shared pages"])
        vaults.select_option("ana")
        link(page.locator("main"), scene.title).click()
        expect(page.locator("main .row")).to_contain_text(["The ferry leaves at noon."])
        hub.revoke_key(key.id)
        link(page, "Facts").click()
        expect(page.get_by_role("alert")).to_contain_text("unknown or revoked")
        assert "ferry" not in page.content()
        assert page.evaluate("sessionStorage.length") == 0
