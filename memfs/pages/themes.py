"""What a group of facts is about, in their own words: the title of a page that splits off."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

from memfs.pages.likeness import CREDIT, FILLER, REMEMBERED
from memfs.records import Fact

MOST = 0.15  # a word in more of the facts than this is the whole topic's, not a theme's
SPACED = re.compile(r"`[^`]*`|[^\w\s'’-]")
# A word that follows one of these is used as a noun.
BEFORE_NOUN = frozenset(
    ("the", "a", "an", "each", "every", "her", "his", "their", "my", "our", "its", "of", "for", "on", "in")
)
# Nouns and adjectives that any subject has.
GENERAL = frozenset(
    re.findall(
        r"\w+",
        """actual agent added another assistant bug case change check code commit correct current data day default
        different error existing field file first fix fixed full function good great issue last life line logic lot
        main method more most name new next not old one only original other own part path people person problem same
        second single state test thing time two type use used user using value way week work year""",
    )
)


@lru_cache(REMEMBERED)
def phrases(text: str) -> dict[str, tuple[str, bool]]:
    """The words and word pairs that could name a theme: by stem, their spelling and whether used as a noun."""
    found: dict[str, tuple[str, bool]] = {}
    before = earlier = stem_before = spelt_before = ""
    for word in SPACED.sub(" . ", CREDIT.sub("", text)).split():
        low = word.lower()
        stem = "" if low in FILLER or len(low) < 3 or not low.replace("-", "").isalpha() else _singular(low)
        if stem and stem not in GENERAL:
            found[stem] = (word, before in BEFORE_NOUN or (word[0].isupper() and before not in ("", ".")))
            if stem_before and stem_before not in GENERAL:
                found[f"{stem_before} {stem}"] = (f"{spelt_before} {word}", earlier in BEFORE_NOUN)
        earlier, before, stem_before, spelt_before = before, low, stem, word
    return found


def theme_of(facts: Sequence[Fact], least: int, taken: set[str]) -> tuple[str, str] | None:
    """The stem and title of the phrase that best marks out at least `least` of the facts."""
    found = [(phrases(fact.text), fact.session) for fact in facts]
    best: tuple[float, str, str] | None = None
    for stem, count in Counter(chain.from_iterable(each for each, _ in found)).items():
        pair = " " in stem
        if count < least or count > len(facts) * (0.6 if pair else MOST) or stem in taken:
            continue
        uses = [(*each[stem], session) for each, session in found if stem in each]
        spelling = Counter(spelt for spelt, _, _ in uses).most_common(1)[0][0]
        # A theme fills some conversations, where a merely common word is spread over all. A pair or a name says more.
        density = count / len({session for _, _, session in uses})
        if sum(noun for _, noun, _ in uses) >= (2 if pair else max(2, count / 4)) and (
            pair or spelling.istitle() or density >= 2
        ):
            score = count * density * (3 if pair else 1)
            best = max(best or (0, "", ""), (score, stem, spelling[0].upper() + spelling[1:]))
    return best[1:] if best else None


def _singular(word: str) -> str:
    if word.endswith(("ches", "shes", "sses", "xes")):
        return word[:-2]
    return word[:-3] + "y" if word.endswith("ies") else word if word.endswith("ss") else word.removesuffix("s")
