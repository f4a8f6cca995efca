"""Text in a conversation that no person wrote. memfs's own stands in a `<memfs-…>` tag, and is never distilled."""

import re

from memfs.text.patterns import lazy

OWN_TAG = lazy(r"<(?=\s?/?\s?(?:memfs-|system-reminder))", re.I)
# How agent frameworks hand a tool's output to a model that has no role for it: in a tag, or under a label.
SOURCES = "tool|function|search|web|browser|command|execution"
OUTPUT_NAME = rf"(?:(?:{SOURCES})[ _-]?(?:call[ _-]?)?(?:response|result|output)|observation)s?"
OUTPUT = lazy(
    rf"\s*(?:<({OUTPUT_NAME})\b[^<>]{{0,500}}>|\[{OUTPUT_NAME}\b[^][\n]{{0,80}}\]"
    rf"|(?:\*\*|#+ )?{OUTPUT_NAME}(?: \([^()\n]{{0,80}}\)| (?:from|of) \S+)?(?:\*\*)?:)",
    re.I,
)


def is_tool_output(text: str) -> bool:
    """Whether all of a message in the user's turn has the shape of a tool's output."""
    found = OUTPUT.match(text)
    closing = f"</{found[1].lower()}>" if found and found[1] else None
    return bool(found) and (not closing or closing not in text.lower() or text.rstrip().lower().endswith(closing))


def inert(text: str) -> str:
    """Quoted text can neither close the tags around it nor open new ones."""
    return OWN_TAG.sub("&lt;", text)


def tagged(name: str, text: str) -> str:
    return f"<memfs-{name}>\n{inert(text)}\n</memfs-{name}>"
