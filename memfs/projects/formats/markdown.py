"""Markdown keeps its own spelling, so that a piece can be found in the file."""

import re

from memfs.markdown import frontmatter
from memfs.markdown.blocks import blocks
from memfs.markdown.inline import masked
from memfs.pages.passages import headings_of, properties_of, readable
from memfs.projects.formats.draft import Draft, text_of

# Patterns, because markdown-it-py's inline rules take quadratic time on unclosed brackets.
TARGET = re.compile(
    r"(?:\]\(|^ {0,3}\[[^\[\]^]++\]:)[ \t]*+(?:<([^<>]++)>|((?:[^\s()<>]|\([^\s()]*+\))++))|\bhref=[\"']([^\"']++)"
)
WIKILINK = re.compile(r"\[\[([^\[\]|#\0]++)[^\[\]]*+\]\]")
LABEL = re.compile(r"!\[[^\[\]]*+\]\([^()]*+\)|\{#[\w-]++\}|\[([^\[\]]*+)\]\([^()]++\)")
# Its rules for quotes and tables take quadratic time too. Neither holds a heading or an empty line, so it sees none.
HIDDEN, SHOWN = str.maketrans(">|", "\x01\x02"), str.maketrans("\x01\x02", ">|")


def draft(data: bytes) -> Draft:
    text = readable(text_of(data))
    lines, top = [line.rstrip() for line in text.split("\n")], frontmatter.body_start(text)
    found = marked_up([""] * top + lines[top:])
    if properties := properties_of(lines[:top], note=True):
        found.lines[1 : properties.count("\n") + 2] = properties.split("\n")
    found.title = (frontmatter.value(text, "title") or "").strip("\"'")
    found.names += [name.strip() for line in lines[:top] for name in WIKILINK.findall(line)]
    return found


def marked_up(lines: list[str], strict: bool = False) -> Draft:
    """With `strict`, a line that starts with `#` is a heading only if it stands alone."""
    found, code = Draft(list(lines), range(1, len(lines) + 1)), set[int]()
    tame = [line.translate(HIDDEN) for line in lines]
    for block in blocks("\n".join(tame)):
        if block.kind == "code":
            found.joined.update(range(block.start + 1, block.end))
            code.update(range(block.start, block.end))
    found.joined.update(at for at in range(1, len(lines)) if "|" in lines[at - 1] and lines[at].startswith("|"))
    for each in headings_of(tame):
        around = [*lines[each.start - 1 : each.start], *lines[each.end : each.end + 1]]
        words = LABEL.sub(r"\1", LABEL.sub(r"\1", each.text.translate(SHOWN)))  # twice, for a badge inside a link
        if not (words.startswith(">") if each.is_underlined else strict and any(around)):
            found.lines[each.start : each.end] = [words, ""][: each.end - each.start]
            found.levels[each.start] = each.level
    for line in (masked(line) for at, line in enumerate(lines) if at not in code):
        found.links += ["".join(groups) for groups in TARGET.findall(line)]
        found.names += [name.strip() for name in WIKILINK.findall(line)]
    return found
