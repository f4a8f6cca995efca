"""What a clause does: tell something about its speaker, ask for something, suppose, or point at other words."""

import re
from collections.abc import Sequence
from itertools import pairwise

from memfs.distill.chat.vocabulary import among, is_concrete, is_specific, vocabulary
from memfs.english import words as w
from memfs.english.lexicon import classes, is_adverb, is_finite, verb_forms

ADVERB = r"(?:(?:\w{2,12}ly|also|just|still|now|so|very|quite|a bit|kind of) ){0,3}"
AM = rf"(?:i|we)(?:'m|'re| am| are| was| were|'ve been| have been) {ADVERB}"
WANT = rf"i(?:'d| would)? {ADVERB}(?:like|love|want|wanted|need|could use) "
# Turns of a conversation with an assistant, which say nothing once it is over.
REQUEST = re.compile(
    rf"{AM}(?:looking (?:for|to (?:get|find) some)|wondering|curious|not sure|asking|confused|sorry|open to|glad"
    r"|trying to (?:find|figure|decide|understand|get some|come up|remember|think)|hoping (?:you|to get)"
    r"|interested in (?:learning|hearing|knowing) more|getting (?:an?|the|this) (?:\w+ )?(?:error|warning))"
    rf"|{WANT}(?:to (?:know|ask|hear|understand|see|learn more|explore|confirm|make sure)|you\b)"
    rf"|{WANT}(?:some |a little |a few |more )?(?:help|advice|ideas|tips|suggestions|recommendations)"
    rf"|{WANT}(?:the|that|this|these|those|your) (?:\w+ )?(?:idea|sound|suggestion|tip|option|version|one)"
    rf"|i(?:'d)? {ADVERB}(?:like|love|prefer|want) (?:option|approach|version|number|idea) "
    r"|i (?:have|use) (?:an?|some|the|this) (?:\w+ )?(?:function|list of|array|string|variable|query|dataframe|loop)\b"
    rf"|i {ADVERB}(?:wonder|see(?:$|,| what| that| why| how| your)|agree|appreciate|understand|meant?\b|had no idea"
    rf"|apologi"
    r"|have (?:a|another|one more) (?:\w+ )?question|(?:didn't|don't) (?:know|realize|understand))"
    rf"|(?:i think )?i(?:'ll| will) {ADVERB}(?:try|check|look|keep|make sure|give|consider|start|take a look|let|be"
    rf"|ask|do)\b"
)
ORDERED = re.compile(r"i(?: need| want|'d like| would like) (?:an?|some|the|this|\d+) (\w+(?: \w+)?)")
UNREAL = re.compile(
    r"^(?:if|unless|suppose|supposing|imagine|assuming|maybe if|let's|in theory|had i|wish)\b"
    r"|\b(?:if (?:i|we) (?:were|had|could|won|ever|was)|(?:i|we) wish|would have|would've|what if|as if)\b"
    r"|\bhypothetical|\b(?:i|we)(?:'d| would)\b.{0,200}\bif\b"
)
CALLED = re.compile(rf"{AM}(?:such )?an? (\w+(?: \w+)?)(?:$|,| at | for | when | with )")
HYPERBOLE = re.compile(
    r"^i(?:'m| am) (?:basically|practically|literally|secretly|the (?:king|queen|worst|best)|dying|dead|starving)\b"
    r"|\bkill(?:s|ing) me\b|\bi could (?:eat a|kill|die|sleep for)|\b(?:a million|a billion|zillion) (?:times|years)\b"
)
LEADING_ADVERBS = w.listed("just finally recently also even already still currently always never really actually")
OBJECT_START = w.DETERMINERS | w.listed("my our this to up out into back on")
OBJECTS = w.DETERMINERS | w.listed("why how what me my this these")


def is_request(clause: str) -> bool:
    ordered = ORDERED.match(w.fold(clause))
    nouns = {word.removesuffix("s") for word in ordered[1].split()} if ordered else set()
    wants_text = nouns & (vocabulary()["document"] | vocabulary()["product"])
    conditional = re.match(r"(?:when|whenever|once|after) [^,]{1,100}, (.{1,200})", w.fold(clause))
    if conditional and is_order(w.words_of(conditional[1])):
        return True
    return bool(wants_text or REQUEST.match(w.fold(clause)))


def is_unreal(clause: str) -> bool:
    return bool(UNREAL.search(w.fold(clause)))


def is_figurative(clause: str) -> bool:
    """Such as "I'm an idiot" or "this bug is killing me"."""
    called = CALLED.match(w.fold(clause))
    names = called and any(among(word, "figurative") for word in called[1].split())
    return bool(names or HYPERBOLE.search(w.fold(clause)))


def is_order(words: Sequence[str]) -> bool:
    """Such as "keep going" or "just try it"."""
    first = next((word for word in words if not is_adverb(word) and word != "maybe"), "")
    if first in ("let's", "don't", "please"):
        return True
    has_subject = any(word in w.AUXILIARIES or "third" in verb_forms(word) for word in words[1:3])
    return "base" in verb_forms(first) and (not has_subject or not OBJECTS.isdisjoint(words[1:2]))


def is_sentence(words: Sequence[str]) -> bool:
    """Whether words with no "I" in them have a verb."""
    plural = any(noun.endswith("s") and "base" in verb_forms(verb) for noun, verb in pairwise(words[:4]))
    return (
        plural or any(map(is_finite, words[1:])) or not {"it's", "that's", "he's", "she's", "they're"}.isdisjoint(words)
    )


def with_subject(clause: str) -> str:
    """Chat drops its "I": "Just got a dog" → "I just got a dog"."""
    words = w.words_of(clause)
    at = next((at for at, word in enumerate(words) if word not in LEADING_ADVERBS), 0)
    if len(words) < at + 3 or w.SECOND & set(words) or not clause[0].isalpha():
        return clause
    if words[0] == "as" and words[1] in ("a", "an") and len(words) < 7 and not w.FIRST & set(words):
        return f"I'm{clause[2:]}"
    named = clause.split()[1][:1].isupper() if " " in clause else False
    subject = _dropped(words, at, named)
    return f"{subject} {clause[0].lower()}{clause[1:]}" if subject else clause


def _dropped(words: list[str], at: int, named: bool) -> str | None:
    verb, following = words[at : at + 2]
    forms, continues = verb_forms(verb), "gerund" in verb_forms(following)
    if following in ("be", "me", "us") or verb in ("sounded", "looked", "seemed", "turned", "felt"):
        return None
    if verb == "been":
        return "I've" if continues else None
    if verb in ("planning", "trying", "working", "allergic") or (at and "gerund" in forms):
        return None if any(word in w.AUXILIARIES or word.endswith("'s") for word in words) else "I'm"
    if verb in ("gotta", "haven't"):
        return "I"
    past = (
        "past" in forms and verb not in w.FUNCTION - {"had"} and (at or "base" not in forms or verb in ("saw", "found"))
    )
    adjective = among(verb, "feeling") or among(verb, "praise") or verb in ("based", "compared", "given")
    other_subject = "but" in words and "i" in words  # "took some doing, but I…"
    return (
        "I"
        if past and not adjective and not other_subject and (following in OBJECT_START or continues or named or at)
        else None
    )


def subject_of(words: list[str]) -> tuple[str, int]:
    """The first-person word that opens the main clause, and where it is; or no subject."""
    for at, word in enumerate(words[:9]):
        pronoun = word.partition("'")[0]
        if pronoun in ("my", "our") and (not at or words[at - 1] not in w.PREPOSITIONS):
            joined = (end for end in range(at + 3, at + 6) if words[end - 1 : end + 1] == ["and", "i"])
            end = next((end for end in joined if not any(x in w.AUXILIARIES for x in words[at:end])), None)
            return (pronoun, at) if end is None else ("i", end)
        if pronoun in ("i", "we") or words[at : at + 2] == ["me", "and"]:
            return pronoun, at
        if pronoun in ("it", "he", "she", "they", "you", "there") or word in w.AUXILIARIES or word == "that's":
            break
        if at and is_finite(word) and "noun" not in classes(word):
            break
    return "", 0


def leans(words: list[str]) -> bool:
    """Whether it points at something outside itself: "I loved it", "that trip was long"."""
    things = 0
    for at, word in enumerate(words):
        before, after = words[at - 1] if at else "", words[at + 1] if at + 1 < len(words) else ""
        if word in ("this", "these", "those", "here", "here's") and not among(after, "time") and after != "past":
            return True
        if word in ("that", "that's") and (not before or not after or before in w.PREPOSITIONS or not things):
            return after not in w.FIRST or not before
        pointing = word in w.THIRD_PLURAL | w.THIRD_SINGULAR | {"it", "it's", "its", "it'll", "there", "ones"}
        if not things and (pointing or (word == "one" and after != "of" and not is_specific(after))):
            return True
        things += is_concrete(word) and before not in ("i", "we", "to") and not verb_forms(word) & {"past", "gerund"}
    return False
