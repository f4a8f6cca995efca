"""Text that memfs puts into a conversation stands in a `<memfs-…>` tag, which the importers never distil."""

import re

OWN_TAG = re.compile(r"<(?=\s?/?\s?(?:memfs-|system-reminder))", re.I)


def inert(text: str) -> str:
    """Quoted text can neither close the tags around it nor open new ones."""
    return OWN_TAG.sub("&lt;", text)


def tagged(name: str, text: str) -> str:
    return f"<memfs-{name}>\n{inert(text)}\n</memfs-{name}>"
