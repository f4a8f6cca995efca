"""A commit's message: what its author wrote, and whether that says why."""

import re

from memfs.text.tokens import word_count

TRAILER = re.compile(r"\n\s*[A-Z][A-Za-z]*(?:-[A-Za-z]+)+: .*")
REASON = re.compile(r"\b(?:because|since|so that|otherwise|instead of|rather than|due to)\b", re.I)
LISTED = re.compile(r"^[ \t]*[*+-] .{0,72}$|\bhttps?://\S+", re.M)  # as a squash lists its commits
FEWEST_EXPLAINING = 12  # words


def without_trailers(message: str) -> str:
    return TRAILER.sub("", message)


def holds_a_reason(message: str) -> bool:
    """Whether it does more than name what changed."""
    body = LISTED.sub("", without_trailers(message).partition("\n")[2])
    return word_count(body) >= FEWEST_EXPLAINING or bool(REASON.search(message))
