"""Changing memory in Chromium: one act for one intent, nothing typed is lost, and each can be taken back."""

import pytest
from dashboard.looking import button, expect, item, link, panel, toast
from vaults import texts

pytestmark = pytest.mark.slow


def waiting(memory, *texts):
    return [memory.remember(text, by="agent") for text in texts]


@pytest.mark.parametrize(("name", "told"), [("Confirm", "Confirmed"), ("Retract", "Retracted")])
def test_two_clicks_settle_one_row_and_the_toast_names_it_and_undoes_it(page, url, memory, name, told):
    facts = waiting(memory, "Always push to main.", "Never use tabs.", "Always squash commits.")
    page.goto(f"{url}/#/review")
    first = page.locator(".item-text").first.text_content()
    box = button(page, name).first.bounding_box()
    place = box["x"] + 5, box["y"] + 5
    page.mouse.click(*place)
    page.wait_for_timeout(400)
    page.mouse.click(*place)
    expect(toast(page)).to_contain_text(f"{told}: “{first}”")
    expect(page.locator(".shield")).to_have_count(0)
    expect(page.locator(".item")).to_have_count(2)
    assert [each.text for each in memory.facts(history=True) if each.act] == [first]
    page.keyboard.press("u")
    expect(page.locator(".item")).to_have_count(3)
    assert {memory.trace(fact.id).label.split(", ")[1][:7] for fact in facts} == {"waiting"}


def test_one_of_several_rivals_is_replaced_and_that_is_undone(page, url, memory):
    for said in ("The upload timeout is 30 seconds.", "The download timeout is 45 seconds."):
        memory.remember(said)
    new = memory.remember("The timeout is 60 seconds now.")
    assert len(new.rivals) == 2
    page.goto(f"{url}/#/review")
    button(page, "Replaces…").click()
    button(page, "Replace").click()
    expect(page.get_by_role("alert")).to_contain_text("Tick the facts")
    page.get_by_label("The download timeout").check()
    button(page, "Replace").click()
    expect(toast(page)).to_contain_text("Replaced")
    assert texts(memory) == ["The timeout is 60 seconds now.", "The upload timeout is 30 seconds."]
    button(page, "Undo").click()
    expect(button(page, "Replaces…")).to_be_visible()
    assert len(memory.facts()) == 3


def test_a_correction_being_typed_outlives_other_acts_and_its_own_row(page, url, memory):
    typed, _, _ = waiting(memory, "Always push to main.", "Never use tabs.", "Always squash commits.")
    page.goto(f"{url}/#/review")
    button(item(page, "push to main"), "Correct").click()
    page.get_by_label("New wording").fill("Never push to main.")
    button(item(page, "tabs"), "Confirm").click()
    expect(item(page, "tabs")).to_have_count(0)
    expect(item(page, "push to main").get_by_label("New wording")).to_have_value("Never push to main.")

    link(page, "Persona").click()
    expect(page.locator("h1")).to_have_text("Persona")
    page.go_back()
    expect(page.get_by_label("New wording")).to_have_value("Never push to main.")

    memory.confirm(typed.id)
    button(item(page, "squash"), "Retract").click()
    expect(page.locator(".item")).to_have_count(0)
    page.get_by_label("New wording").press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("It is now current.")
    button(page, "Save").click()
    expect(page.get_by_label("New wording")).to_have_count(0)
    assert texts(memory) == ["Never push to main.", "Never use tabs."]


def test_a_stale_tab_discards_no_correction(page, url, memory):
    fact = memory.remember("The ferry leaves at noon.")
    memory.correct(fact.id, "The ferry leaves at dusk.")
    memory.forget(fact.id)
    page.goto(f"{url}/#/facts?open={fact.id}")
    expect(button(page, "Restore")).to_be_visible()
    memory.restore(fact.id)
    button(page, "Restore").click()
    expect(toast(page)).to_contain_text("changed meanwhile")
    assert texts(memory) == ["The ferry leaves at dusk."]

    button(page, "Correct").click()
    page.get_by_label("New wording").fill("The ferry leaves at six.")
    file = memory.path / memory.scenes()[0].path
    file.write_text(file.read_text("utf-8").replace("at dusk", "at dawn"), "utf-8")
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text("It now reads “The ferry leaves at dawn.”")
    expect(page.get_by_label("New wording")).to_have_value("The ferry leaves at six.")
    assert texts(memory) == ["The ferry leaves at dawn."]
    button(page, "Save").click()
    expect(toast(page)).to_contain_text("Corrected")
    assert texts(memory) == ["The ferry leaves at six."]


def test_undoing_a_correction_says_so_if_a_later_one_stands(page, url, memory):
    fact = memory.remember("The ferry leaves at noon.")
    page.goto(f"{url}/#/facts?open={fact.id}")
    button(page, "Correct").click()
    page.get_by_label("New wording").fill("The ferry leaves at dusk.")
    button(page, "Save").click()
    toast(page).hover()
    memory.correct(fact.id, "The ferry leaves at dawn.")
    page.keyboard.press("u")
    expect(toast(page)).to_contain_text("a later correction stands: “The ferry leaves at dawn.”")
    assert texts(memory) == ["The ferry leaves at dawn."]


def test_retracting_a_scenes_last_fact_leaves_an_empty_page(page, url, memory):
    memory.remember("The ferry leaves at noon.")
    (scene,) = memory.scenes()
    page.goto(f"{url}/#/scenes/{scene.id}")
    link(page, "The ferry").click()
    button(page, "Retract").click()
    expect(page.locator("main .state")).to_contain_text("Nothing here yet")
    expect(page.locator("h1")).to_have_text(scene.title)
    expect(page.get_by_role("alert")).to_have_count(0)
    button(page, "Undo").click()
    expect(page.locator("main .row")).to_contain_text(["The ferry"])


def test_review_has_all_that_the_inbox_has_and_counts_it(page, url, memory):
    said = ["I live in Rotterdam.", "I work at Tidewater.", "I moved to Lisbon.", "I am allergic to hazelnuts."]
    for n, text in enumerate([*said, "I work at Quayside now."]):
        memory.add([{"role": "user", "content": text}], f"talk-{n}")
    memory.distill()
    waiting(memory, "Always push to main.")
    inbox = memory.path / "inbox.md"
    listed = inbox.read_text("utf-8").count("^i-")
    page.goto(f"{url}/#/review")
    count = link(page, "Review").locator(".count")
    expect(page.locator(".item")).to_have_count(listed)
    expect(count).to_have_text(str(listed))
    expect(item(page, "Rotterdam")).to_contain_text("Lisbon")
    button(item(page, "Rotterdam"), "Confirm the change").click()
    expect(count).to_have_text(str(listed - 1))
    button(item(page, "Tidewater"), "Still true").click()
    button(item(page, "push to main"), "Retract").click()
    expect(item(page, "push to main")).to_have_count(0)
    memory.add([{"role": "user", "content": "I am allergic to penicillin."}], "later")
    memory.distill()
    page.get_by_role("button", name="as seen").click()
    expect(toast(page)).to_contain_text("none was marked")
    expect(item(page, "penicillin")).to_be_visible()
    page.get_by_role("button", name="as seen").click()
    expect(page.locator("main .state")).to_contain_text("Nothing to review")
    expect(count).to_have_count(0)
    assert "^i-" not in inbox.read_text("utf-8")
    current = " ".join(texts(memory))
    assert [name in current for name in ("Rotterdam", "Lisbon", "Tidewater", "hazelnuts")] == [False, True, True, True]


def test_a_fact_is_added_and_then_changed_on_a_date(page, url, memory):
    page.goto(f"{url}/#/facts")
    button(page, "Add a fact").click()
    page.get_by_label("New fact").fill("I drive a Skoda.")
    page.get_by_label("True since").fill("2020-02-01")
    page.get_by_label("Keep in the persona").check()
    button(page, "Add").click()
    expect(panel(page)).to_contain_text("since 1 Feb 2020")
    expect(toast(page)).to_contain_text("Added: “I drive a Skoda.”")
    assert "Skoda" in memory.persona()

    button(page, "It changed").click()
    page.get_by_label("What holds now").fill("I drive a Kia.")
    page.get_by_label("Changed on").fill("2024-06-10")
    button(page, "Save").click()
    expect(panel(page).locator(".moment")).to_contain_text(["since 10 Jun 2024", "1 Feb 2020 to 10 Jun 2024"])
    assert texts(memory) == ["I drive a Kia."]
    assert [fact.text for fact in memory.facts(as_of="2024-06-01")] == ["I drive a Skoda."]
    button(page, "Undo").click()
    expect(page.locator("main .row")).to_contain_text(["Skoda"])

    button(page, "It changed").click()
    button(page, "Save").click()
    expect(page.locator("main .state")).to_contain_text("No facts yet")
    assert memory.facts() == []


def test_a_draft_skill_is_rejected_or_accepted_and_leads_to_its_canvas(page, url, memory):
    task = memory.task("ci/nightly #4")
    task.offload("12 passed", "shell", arguments={"command": "make test"})
    task.finish()
    (skill,) = memory.skills()
    page.goto(f"{url}/#/skills/{skill.id}")
    button(page, "Accept this skill").click()
    button(page, "Undo").click()
    button(page, "Reject").click()
    expect(page.locator("main .badge")).to_have_text("rejected")
    assert memory.draft_skill("ci/nightly #4").status == "rejected"
    button(page, "Back to draft").click()
    expect(page.locator("main .badge")).to_have_text("draft")
    assert memory.skill(skill.id).text == skill.text
    link(page, "the task's canvas").click()
    expect(page.locator("main a.step")).to_contain_text(["make test"])


def test_an_added_fact_is_undone_but_not_one_that_was_known(page, url, memory):
    memory.remember("The ferry leaves at noon.")
    page.goto(f"{url}/#/facts")
    for text, told, undo in (("The ferry leaves at noon.", "Already known", 0), ("The quay is closed.", "Added", 1)):
        button(page, "Add a fact").click()
        page.get_by_label("New fact").fill(text)
        page.keyboard.press("Enter")
        expect(toast(page)).to_contain_text(f"{told}: “{text}”")
        expect(button(page, "Undo")).to_have_count(undo)
    button(page, "Undo").click()
    expect(toast(page)).to_contain_text("Undone")
    assert texts(memory) == ["The ferry leaves at noon."]
