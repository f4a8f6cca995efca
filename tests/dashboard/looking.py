"""Finding things on a screen as a person does."""

import pytest

expect = pytest.importorskip("playwright.sync_api").expect

HOSTILE = '<img src=x onerror="window.ran=1"><script>window.ran=1</script>'


def link(scope, words):
    return scope.get_by_role("link", name=words).first


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def panel(page):
    return page.get_by_role("complementary")


def toast(page):
    return page.locator(".toast")


def item(page, words):
    """A row of Review."""
    return page.locator(".item").filter(has=page.locator(".item-text", has_text=words))


def sign_in(page, key, lasting=False):
    page.get_by_label("Key").fill(key)
    page.get_by_label("Stay signed in").set_checked(lasting)
    page.keyboard.press("Enter")
    expect(button(page, "Sign out")).to_be_visible()
