"""What a group of facts is about, in their own words: the title of a page that splits off."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache

from memfs.english.normal import singular
from memfs.english.words import GRAMMAR
from memfs.pages.duplicates import CREDIT
from memfs.records import Fact

MOST = 0.15  # a word in more of the facts than this is the whole topic's, not a theme's
MOST_FOR_A_PAIR = 0.6
ABSTRACT = ("tion", "ment")  # such a noun names a subject, where a plain one may only be a common thing
SPACED = re.compile(r"`[^`]*`|[^\w\s'’-]")
# A word that follows one of these is used as a noun.
BEFORE_NOUN = frozenset(
    ("the", "a", "an", "each", "every", "her", "his", "their", "my", "our", "its", "of", "for", "on", "in")
)
# Nouns and adjectives that any subject has.
GENERAL = frozenset(
    re.findall(
        r"\w+",
        """actual agent added another assistant bug case change check claude code codex command commit correct current
        data day default different empty error existing field file first fix fixed full function good great issue last
        life line log logic lot main message method more most name new next not old one only original other output own
        part path people person problem prompt result same second single state step string test thing time two type
        asked said use used user using value way week work year""",
    )
)
HEADS = frozenset(("code", "command", "data", "file", "log", "message", "state", "test"))


@lru_cache(20_000)
def phrases(text: str) -> dict[str, tuple[str, bool]]:
    """The words and word pairs that could name a theme: by stem, their spelling and whether used as a noun."""
    found: dict[str, tuple[str, bool]] = {}
    before = earlier = stem_before = spelt_before = ""
    for word in SPACED.sub(" . ", CREDIT.sub("", text)).split():
        low = word.lower()
        stem = "" if low in GRAMMAR or len(low) < 3 or not low.replace("-", "").isalpha() else singular(low)
        if stem and stem not in GENERAL:
            name = word[0].isupper() and before not in ("", ".")
            found[stem] = (word, name or before in BEFORE_NOUN or stem.endswith(ABSTRACT))
        # A general word can still end a telling pair, as in "session state".
        if stem and stem_before and stem_before not in GENERAL and (stem not in GENERAL or stem in HEADS):
            found[f"{stem_before} {stem}"] = (f"{spelt_before} {word}", earlier in BEFORE_NOUN)
        earlier, before, stem_before, spelt_before = before, low, stem, word
    return found


def theme_of(facts: Sequence[Fact], least: int, taken: set[str]) -> tuple[str, str] | None:
    """The stem and title of the phrase that best marks out at least `least` of the facts."""
    holders: defaultdict[str, list[Fact]] = defaultdict(list)
    for fact in facts:
        for stem in phrases(fact.text):
            holders[stem].append(fact)
    themes = [
        theme
        for stem, held in holders.items()
        if least <= len(held) <= len(facts) * (MOST_FOR_A_PAIR if " " in stem else MOST) and stem not in taken
        if (theme := _rated(stem, held))
    ]
    return max(themes)[1:] if themes else None


def _rated(stem: str, facts: list[Fact]) -> tuple[float, str, str] | None:
    uses = [phrases(fact.text)[stem] for fact in facts]
    pair = " " in stem
    if sum(noun for _, noun in uses) < (2 if pair else max(2, len(facts) / 4)):
        return None
    spelling = _spelling(stem, facts)
    # A theme fills some conversations, where a merely common word is spread over all. A pair or a name says more.
    density = len(facts) / len({fact.session for fact in facts})
    if not (pair or spelling.istitle() or density >= (1.2 if stem.endswith(ABSTRACT) else 1.8)):
        return None
    return len(facts) * density * (3 if pair else 1), stem, spelling[0].upper() + spelling[1:]


def _spelling(stem: str, facts: list[Fact]) -> str:
    """The usual one. A word that mostly comes in one pair is titled by the pair."""
    pairs = Counter(pair for fact in facts for pair in phrases(fact.text) if pair != stem and stem in pair.split())
    usual = next((pair for pair, count in pairs.most_common(1) if 2 * count > len(facts)), stem)
    return Counter(phrases(fact.text)[usual][0] for fact in facts if usual in phrases(fact.text)).most_common(1)[0][0]
