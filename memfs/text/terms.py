"""Text as keyword search sees it. SQLite splits and stems words; this adds what it would miss."""

import unicodedata

from memfs.text.patterns import lazy

UNSPACED = "\u0e00-\u0eff\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff"
UNSPACED_RUN = lazy(f"[{UNSPACED}]+")
HUMP = lazy(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
HUMPED = lazy(r"\b(?=[A-Za-z0-9]{0,60}[a-z][A-Z])[A-Za-z0-9]{3,80}\b")
HAS_HUMP = lazy(r"[a-z][A-Z]")


def searchable(text: str) -> str:
    """The text, with scripts that have no spaces cut into characters and camelCase names also in their parts."""
    if not text.isascii():
        text = UNSPACED_RUN.sub(lambda run: f" {' '.join(run[0])} ", unicodedata.normalize("NFKC", text))
    if HAS_HUMP.search(text):
        text += "\n" + " ".join(HUMP.sub(" ", name) for name in dict.fromkeys(HUMPED.findall(text)))
    return text
