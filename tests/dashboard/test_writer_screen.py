"""The writer's screen in Chromium, and calling an injected line wrong."""

import pytest
from dashboard.looking import HOSTILE, button, expect, item, link, panel, toast
from server.furnished import COMPLAINT, FALSE, KEPT, decide, hook, write_with_faults
from vaults import said, texts

from memfs.vault import problems
from memfs.writer import running

pytestmark = pytest.mark.slow


def is_plain_text_that_fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 740})
    fits = page.locator("main").evaluate("main => main.scrollWidth") <= 360
    return fits and page.locator("main img, main script").count() == 0 and page.evaluate("window.ran") is None


def section(page, title):
    return page.locator("section").filter(has=page.get_by_role("heading", name=title))


def test_it_shows_what_waits_what_was_spent_what_changed_and_why_a_line_was_rejected(page, url, memory):
    page.goto(f"{url}/#/writer")
    for tab, advice in (("Muted", "Nothing is muted"), ("were told", "memfs connect"), ("Its work", "write --use")):
        link(page.locator("main"), tab).click()
        expect(page.locator(".state")).to_contain_text(advice)

    write_with_faults(memory, HOSTILE)
    memory.add([said("I also keep hens.")], "later")
    spent = memory.status().writer.tokens_today
    problems.record(memory.path, running.PART, "The model is over its limit.")
    page.reload()
    expect(section(page, "Waiting").locator("dl")).to_have_text("Conversation to read1")
    assert spent > 1000
    expect(section(page, "Spent").locator("dd")).to_have_text([f"{spent:,}"] * 2)
    expect(page.locator(".notice")).to_contain_text("The model is over its limit.")
    expect(section(page, "Dropped")).to_contain_text("Its quote is not in the conversation1 line")
    link(section(page, "Changed last"), f"{KEPT} {HOSTILE}").click()
    expect(button(panel(page), "Retract")).to_be_visible()
    link(section(page, "Rejected"), f"{FALSE} {HOSTILE} Its sources do not support it").click()
    expect(panel(page)).to_contain_text("I like quince.")
    page.keyboard.press("Escape")
    assert is_plain_text_that_fits_a_phone(page)


def test_wrong_mutes_a_message_or_retracts_a_fact_once_and_each_is_undone(page, url, memory):
    decide(memory)
    memory.remember(f"I sign my name {HOSTILE}", pinned=True)
    assert "sign my name" in hook(memory, "first") and "at most twice" in hook(memory, "first", COMPLAINT)
    page.goto(f"{url}/#/writer?show=told")
    prompted = page.locator("details", has_text="With a prompt")
    button(prompted.locator(".item", has_text="at most twice"), "Wrong").dblclick()
    expect(toast(page)).to_contain_text("No longer told: “Settled: a payment callback")
    expect(button(prompted, "Unmute")).to_have_count(1)
    expect(page.locator(".shield")).to_have_count(0)
    assert hook(memory, "second", COMPLAINT) == ""
    link(page, "Muted").click()
    expect(page.locator(".item")).to_have_count(1)
    button(page, "Undo").click()
    expect(page.locator(".state")).to_contain_text("Nothing is muted")
    assert "at most twice" in hook(memory, "third", COMPLAINT)

    link(page, "were told").click()
    page.get_by_label("Kind").select_option("persona")
    expect(page.locator("summary")).to_have_count(1)
    page.locator("summary").click()
    button(item(page, HOSTILE), "Wrong").click()
    expect(button(item(page, HOSTILE), "Restore")).to_be_visible()
    assert "sign my name" not in hook(memory, "fourth")
    assert is_plain_text_that_fits_a_phone(page)
    button(page, "Undo").click()
    expect(item(page, HOSTILE).locator("s")).to_have_count(0)
    assert any("sign my name" in text for text in texts(memory))

    hook(memory, "fifth")  # so that a folded briefing stands first
    page.get_by_label("Kind").select_option("")
    page.reload()
    expect(prompted.first).to_be_visible()
    page.keyboard.press("j")
    expect(prompted.locator(".item-text").first).to_be_focused()
