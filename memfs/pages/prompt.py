"""A page as a model should see it: what it says, without the markup that serves Obsidian."""

import re

from memfs.pages import outline
from memfs.store.later_words import CHANGED
from memfs.text.ids import short
from memfs.text.private import MARK, without_private

COMMENT = re.compile(r"^\s*<!--.*-->\s*$", re.M)


def for_prompt(text: str) -> str:
    """Bullets carry a short id. A page that says nothing gives the empty text."""
    page = outline.parse(text)
    lines = list(page.lines)
    for bullet in page.bullets:
        if id := bullet.said.id:
            words = f"(no longer true) {bullet.said.text}" if bullet.said.struck else bullet.said.text
            words = f"({CHANGED}) {words}" if bullet.said.link and bullet.said.link.label.endswith(CHANGED) else words
            marker = "- " if page.marker(bullet) else ""
            lines[bullet.start : bullet.end] = [
                f"{marker}{words} [{short(id)}]\n",
                *[""] * (bullet.end - bullet.start - 1),
            ]
    body = COMMENT.sub("", "".join(lines[page.top :]).replace("\r\n", "\n"))
    body = without_private(body).replace(MARK, "")
    return re.sub(r"\n{3,}", "\n\n", body).strip()
