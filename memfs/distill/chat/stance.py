"""What a clause does: tell something about its speaker, state something else, or neither."""

import re

from memfs.distill.chat import words as w

ADVERB = r"(?:(?:\w{2,12}ly|also|just|still|now|so|very|quite|a bit|kind of) ){0,3}"
AM = rf"(?:i|we)(?:'m|'re| am| are| was| were|'ve been| have been) {ADVERB}"
# Turns of a conversation with an assistant, which say nothing once it is over.
REQUEST = re.compile(
    rf"{AM}(?:looking (?:for|to (?:get|find) some)|wondering|curious|not sure|asking|confused|sorry|open to|glad"
    rf"|hoping (?:you|to get)"
    r"|trying to (?:find|figure|decide|understand|get some|come up|remember|think)"
    r"|interested in (?:learning|hearing|knowing) more)"
    rf"|i(?:'d| would)? {ADVERB}(?:like|love|want|wanted"
    rf"|need) (?:to (?:know|ask|hear|understand|see|learn more|explore|confirm)|you\b)"
    rf"|i {ADVERB}(?:need|want|could use|'d like) (?:some |a little |a few |more )?(?:help|advice|ideas|tips"
    rf"|suggestions|recomm)"
    rf"|i {ADVERB}(?:(?:like|love) (?:the|that|this|these|those|your) (?:idea|sound|sugg|tip|option)|wonder|see\b"
    rf"|agree|appreciate"
    r"|understand|meant?\b|have (?:a|another|one more) question|(?:didn't|don't) (?:know|realize|understand)"
    r"|had no idea|apologi)"
    rf"|(?:i think )?i(?:'ll| will) {ADVERB}(?:try|check|look|keep|make sure|give|consider|start|take a look|let"
    rf"|be sure|ask|do)"
)
UNREAL = re.compile(
    r"^(?:if|unless|suppose|supposing|imagine|assuming|maybe if|let's|in theory|had i)\b"
    r"|\bif (?:i|we) (?:were|had|could|won|ever|was)\b"
    r"|\b(?:i|we) wish\b|\bhypothetical|\bwould have\b|\bwould've\b|\bwhat if\b|\bas if\b"
    r"|\b(?:i|we)(?:'d| would)\b.{0,200}\bif\b"
)
HEDGE = re.compile(
    r"\b(?:might|(?:i|we) may|maybe|perhaps|probably|possibly|not sure|i think|i guess|i believe|some ?day|one day"
    r"|hopefully"
    r"|considering|thinking (?:of|about))\b"
)
LEADING_ADVERBS = w.listed("just finally recently also even already still currently always never really actually")
OBJECT_START = w.DETERMINERS | w.listed("my our this to up out into back on in at with for from")


def is_request(clause: str) -> bool:
    return bool(REQUEST.match(w.fold(clause)))


def is_unreal(clause: str) -> bool:
    return bool(UNREAL.search(w.fold(clause)))


def is_hedged(clause: str) -> bool:
    return bool(HEDGE.search(w.fold(clause)))


def is_order(words: tuple[str, ...]) -> bool:
    """ "Keep going", "just try it"."""
    first = next((word for word in words if not w.is_adverb(word) and word != "maybe"), "")
    if first in ("let's", "don't"):
        return True
    return "VB" in w.verb_forms(first) and not any(
        word in w.AUXILIARIES or "VBZ" in w.verb_forms(word) for word in words[1:3]
    )


def with_subject(clause: str) -> str:
    """Chat drops its "I": "Just got a dog" → "I just got a dog"."""
    words = w.words_of(clause)
    at = next((at for at, word in enumerate(words) if word not in LEADING_ADVERBS), 0)
    if len(words) < at + 3 or w.SECOND & set(words) or not clause[0].isalpha():
        return clause
    verb, following = words[at], words[at + 1]
    forms, lowered = w.verb_forms(verb), clause[0].lower() + clause[1:]
    if verb == "been":
        return f"I've {lowered}" if "VBG" in w.verb_forms(following) else clause
    if following in ("be", "me", "us") or verb in ("sounded", "looked", "seemed", "turned", "felt"):
        return clause
    if verb in ("gonna", "thinking", "planning", "trying", "hoping", "working") or (at and "VBG" in forms):
        return clause if any(word in w.AUXILIARIES or word.endswith("'s") for word in words) else f"I'm {lowered}"
    if verb in ("gotta", "haven't"):
        return f"I {lowered}"
    if (
        "VBD" in forms
        and (verb == "had" or verb not in w.FUNCTION)
        and (at or "VB" not in forms or verb in ("saw", "found"))
    ):
        adjective = w.among(verb, "feeling") or w.among(verb, "praise") or verb in ("based", "compared", "given")
        acts = following in OBJECT_START or "VBG" in w.verb_forms(following) or at > 0
        return f"I {lowered}" if acts and not adjective else clause
    return clause


def subject_of(words: list[str]) -> tuple[str, int]:
    """The first pronoun or possessive that can open the main clause, and where it is; or no subject."""
    for at, word in enumerate(words[:9]):
        pronoun = word.partition("'")[0]
        if pronoun in ("i", "we") or (
            pronoun in ("my", "our", "me") and (not at or words[at - 1] not in w.PREPOSITIONS)
        ):
            return pronoun, at
        if pronoun in ("it", "he", "she", "they", "you", "there") or word in w.AUXILIARIES or word == "that's":
            break
        if at and w.is_finite(word) and "NOUN" not in w.classes(word):
            break
    return "", 0


def leans(words: list[str]) -> bool:
    """Whether it points at something outside itself: "I loved it", "that trip was long"."""
    things = 0
    for at, word in enumerate(words):
        before, after = words[at - 1] if at else "", words[at + 1] if at + 1 < len(words) else ""
        if word in ("this", "these", "those", "here", "here's") and not w.among(after, "time"):
            return True
        if word in ("that", "that's") and (not before or not after or before in w.PREPOSITIONS or not things):
            return after not in w.FIRST or not before
        pointing = word in w.THIRD_PLURAL | w.THIRD_SINGULAR | {"it", "it's", "its", "it'll", "there", "ones"}
        if not things and (pointing or (word == "one" and after != "of" and not w.is_specific(after))):
            return True
        things += w.is_concrete(word) and before not in ("i", "we", "to") and not w.verb_forms(word) & {"VBD", "VBG"}
    return False
