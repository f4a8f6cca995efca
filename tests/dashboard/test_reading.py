"""Conversations and whole pages, in Chromium."""

import re

import pytest
from dashboard.looking import HOSTILE, button, expect, link, panel

pytestmark = pytest.mark.slow

PADDING = "Nothing much happened on the water that day. " * 150


@pytest.fixture
def long_talk(memory):
    said = [f"Remark number {n}." for n in range(200)]
    said[3], said[190] = "The Écluse key hangs by the door.", "I moved the écluse key to İzmir."
    said[100] = f"{PADDING}The spare rudders are in the loft. {PADDING}"
    roles = ("user", "assistant")
    return memory.add([{"role": roles[n % 2], "content": text} for n, text in enumerate(said)], "talk", title="Boats")


def test_a_hit_opens_its_conversation_with_the_words_marked_and_in_view(page, url, long_talk):
    page.goto(f"{url}/#/search?q=where+is+the+spare+rudder")
    page.locator(".hit", has_text="rudders").click()
    marks = panel(page).locator("mark")
    expect(marks).to_have_text(["spare", "rudders"])
    expect(marks.last).to_be_in_viewport()
    expect(panel(page).locator(".turn").first).to_contain_text("Remark number 60.")
    button(page, "Earlier").click()
    expect(panel(page).locator(".turn").first).to_contain_text("Remark number 20.")
    expect(panel(page).get_by_text("Remark number 60.")).to_be_in_viewport()
    button(page, "Later").click()
    expect(panel(page).locator(".turn").last).to_contain_text("Remark number 180.")

    find = page.get_by_label("Find in the conversation")
    find.fill("ÉCLUSE")
    expect(panel(page).locator(".focus")).to_contain_text("hangs by the door")
    expect(panel(page).get_by_text("1 of 2")).to_be_in_viewport()
    find.press("Enter")
    expect(marks).to_have_text(["écluse"])
    expect(marks).to_be_in_viewport()
    link(page, "Persona").click()
    expect(panel(page)).to_be_hidden()
    page.go_back()
    expect(panel(page).get_by_text("2 of 2")).to_be_in_viewport()
    expect(panel(page).locator(".focus")).to_contain_text("I moved the")
    find.fill("izmir")
    expect(marks).to_have_text(["İzmir"])
    find.fill("anchor")
    expect(panel(page).get_by_text("No match")).to_be_visible()
    expect(marks).to_have_count(0)


def test_a_fact_and_a_step_open_their_conversations(page, demo):
    page.goto(demo)
    link(page, "moved to Lisbon").click()
    link(panel(page), "Read the conversation").click()
    expect(panel(page).locator(".focus mark")).to_have_text("I moved to Lisbon")
    expect(panel(page).locator(".turn")).to_have_count(4)
    link(panel(page), "Noor is learning Portuguese").click()
    expect(panel(page).locator(".statement")).to_contain_text("Portuguese")

    page.goto(f"{demo}/#/tasks/slow-callback")
    page.locator("main a.step").first.click()
    link(panel(page), "Read the conversation").click()
    expect(panel(page).locator(".focus")).to_contain_text("TimeoutError")
    expect(panel(page).locator(".turn").first).to_contain_text("Payment callbacks keep timing out")


def test_a_match_in_the_middle_of_a_large_output_is_shown_in_its_conversation(page, url, memory):
    log = "\n".join("the gasket split" if n == 2000 else f"compiled unit {n}" for n in range(1, 4000))
    task = memory.task("build")
    task.offload(log, "shell", arguments={"command": "make"})
    page.goto(f"{url}/#/search?q=gasket&open={task.steps[0].node_id}&as=conversation&mark=gasket")
    expect(panel(page).locator(".focus")).to_contain_text("2000: the gasket split")
    expect(panel(page).locator("mark")).to_be_in_viewport()


def test_conversations_are_listed_with_date_project_and_outcome_and_can_be_filtered(page, demo):
    page.goto(demo)
    link(page, "Conversations").click()
    stories = page.locator(".story")
    expect(stories).to_have_count(6)
    expect(stories.first).to_contain_text(
        re.compile(r"callback timeouts.*no longer time out.*10 Jun 2026billingtask", re.S)
    )
    page.get_by_label("Project").select_option("billing")
    expect(stories).to_have_count(2)
    page.get_by_label("Filter conversations").fill("CALLBACK")
    expect(stories).to_contain_text(["Payment callback timeouts"])
    expect(stories).to_have_count(1)
    page.reload()
    stories.click()
    expect(panel(page).locator(".turn").first).to_contain_text("Payment callbacks keep")
    link(panel(page), "Its canvas").click()
    expect(page.locator(".flow")).to_be_visible()
    page.goto(f"{demo}/#/conversations?on=2026-03-15")
    expect(stories).to_contain_text(["Balcony tomatoes"])
    expect(stories).to_have_count(1)


def test_an_earlier_line_is_found_after_a_jump_to_a_match(page, url, memory):
    task = memory.task("build")
    task.offload("\n".join(f"compiled unit {n}." for n in range(1, 501)), "shell")
    page.goto(f"{url}/#/tasks?open={task.steps[0].node_id}")
    lines = panel(page).locator("samp")
    page.get_by_label("Find in the text").fill("unit 450.")
    button(page, "Show the text around line 450").click()
    expect(lines.first).to_have_text("compiled unit 445.")
    page.get_by_label("Find in the text").fill("unit 12.")
    expect(lines).to_have_text(["compiled unit 12."])


def test_a_summary_and_a_wiki_lead_to_what_they_cite(page, demo):
    page.goto(demo)
    link(page.get_by_role("navigation"), "billing").click()
    expect(page.locator(".summary")).to_contain_text("stores amounts as integer cents and must never log")
    source = link(page, "Source 1")
    cited = source.get_attribute("title")
    source.click()
    expect(panel(page).locator(".statement")).to_have_text(cited.replace("`", ""))

    link(page, "Wiki").click()
    expect(page.locator("main .card").first).to_have_text("Overview")
    page.locator("main .card").first.click()
    expect(page.locator(".paragraph strong")).to_have_text("The sources disagree.")
    link(page.locator("main"), "Launch window").click()
    expect(page.locator("h1")).to_have_text("Launch window")
    link(page, "table.py:10").click()
    expect(panel(page)).to_contain_text("LAUNCH_WINDOW = timedelta(minutes=60)")
    page.go_back()
    page.go_back()
    expect(page.locator("h1")).to_have_text("Overview")


def test_a_persons_own_tables_tasks_and_code_are_shown_as_written(page, url, memory):
    memory.remember("The ferry leaves at noon.")
    (scene,) = memory.scenes()
    own = f"""
## Mine

| Boat | Seats |
|---|---|
| **Heron** | {HOSTILE} |

- [x] Oil the oars
- [ ] Read [[Rigging|the rigging notes]]

```sh
# not a heading
  rig --all <!-- kept -->
```
"""
    with (memory.path / scene.path).open("a", encoding="utf-8") as file:
        file.write(own)
    (memory.path / "Rigging.md").write_text("1. Step the mast\n2. Tighten the *shrouds*\n", "utf-8")
    memory.sync()
    page.goto(f"{url}/#/scenes/{scene.id}")
    expect(page.get_by_role("cell")).to_have_text(["Heron", HOSTILE])
    expect(page.get_by_label("Oil the oars")).to_be_checked()
    expect(page.get_by_label("Read the rigging notes")).not_to_be_checked()
    assert page.locator("main pre").text_content() == "# not a heading\n  rig --all <!-- kept -->"
    link(page, "the rigging notes").click()
    expect(page.locator(".paragraph")).to_have_text(["1.Step the mast", "2.Tighten the shrouds"])
    assert page.evaluate("window.ran") is None
