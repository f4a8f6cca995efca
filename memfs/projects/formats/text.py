"""Plain text. People underline its headings as in Markdown, but a `#` is as often a comment or a prompt."""

from memfs.pages.passages import readable
from memfs.projects.formats.draft import Draft, text_of
from memfs.projects.formats.markdown import marked_up


def draft(data: bytes) -> Draft:
    return marked_up([line.rstrip() for line in readable(text_of(data)).split("\n")], strict=True)
