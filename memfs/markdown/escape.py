"""Stored text inside a page stays text: `escape` makes it inert in Obsidian, and `unescape` reverses that."""

import re
from urllib.parse import quote

from memfs.text.patterns import lazy

# Obsidian shows a code span as it is. One that starts with `=` or `$=` would run as a Dataview query,
# and Templater runs what follows `<%` anywhere in a new file.
CODE = r"(?<![`\\])`(?!`|[^\S\n]*[=$])(?:[^`\n<]|<(?!%))++`(?!`)"
LIVE = (
    r"[\\`*\[\]<^$~|]"  # emphasis, links, images, HTML, block ids, maths, strike-through, tables
    r"|(?<![^\W_])_|_(?![^\W_])"  # but not the underscore inside snake_case
    r"|#(?=\S)|&(?=#?\w+;)"  # tags, entities
    # Plugins read the file, not the Markdown, so the backslash goes between the two marks.
    r"|(?<=[%<])%|(?<==)=|(?<=:):"  # comments, Templater, highlights, inline fields
)
INLINE = lazy(f"({CODE})|{LIVE}")
LINE_START = lazy(r"^([ \t]*)(?:([#>+=-])|(\d+)([.)])(?=\s|$))", re.M)
ESCAPED = lazy(rf"\\([!-/:-@\[-`{{-~])|({CODE})")
UNLINKABLE = lazy(r"[][#|^`\\]")  # in a name that was not given in Obsidian
COLOUR = lazy(r"\x1b\[[0-9;?]{0,32}[ -/]?[@-~]")  # and a terminal's other commands
CONTROL = lazy("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff]")


def printable(text: str) -> str:
    """Without the control characters that move a terminal's cursor or reorder what a reader sees."""
    return text if text.isprintable() else CONTROL.sub("", text)


def escape(text: str) -> str:
    """Markdown that shows exactly `text`, with its code spans as code."""
    inert = INLINE.sub(lambda match: match[1] or "\\" + match[0], printable(text))
    return LINE_START.sub(lambda m: f"{m[1]}\\{m[2]}" if m[2] else f"{m[1]}{m[3]}\\{m[4]}", inert)


def unescape(markdown: str) -> str:
    return ESCAPED.sub(lambda match: match[1] or match[2], markdown)


def wikilink(path: str, block: str | None = None, label: str | None = None) -> str:
    """A link to a page of the vault, or to one block of it."""
    target = path.removesuffix(".md") + (f"#^{block}" if block else "")
    if UNLINKABLE.search(path):
        shown = re.sub(r"[][|<>\\`]", "", label or path)
        return f"[{shown}]({quote(path)}{f'#^{block}' if block else ''})"
    return f"[[{target}|{re.sub(r'[][|<>]', '', label)}]]" if label else f"[[{target}]]"
