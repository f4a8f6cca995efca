"""Instructions to the assistant. Only those that say that they last may reach the persona."""

import re
from dataclasses import dataclass

from memfs.distill.chat.clauses import matched
from memfs.distill.chat.person import third_person
from memfs.distill.chat.vocabulary import among
from memfs.english import words as w
from memfs.english.cues import LASTING, PASSING
from memfs.english.lexicon import is_adverb, third_form, verb_forms

STANDING = rf"{LASTING.pattern}|in (?:all|every|any) (?:of )?(?:your )?(?:answers?|repl(?:y|ies)|responses?)"
LEADING = re.compile(rf"({STANDING}),? ", re.I)
CONDITION = re.compile(
    r"((?:when(?:ever)?|every time|each time|any ?time|if) "
    r"(?:I (?:ask|say|write|send|give|paste|share|mention)|(?<!if )you"
    r"|(?:writ|answer|explain|reply|respond|giv|suggest|recommend)ing)\b[^,]{0,100}), (?:please )?",
    re.I,
)
# A taste in answers, put as a feeling.
DISLIKE = re.compile(
    r"I(?: (?:really )?(?:hate|dislike|don['’]t like)(?: it)? when you"
    r"|(?:['’]d| would)? (?:prefer|rather)(?: that| it if)? you"
    r" (?:didn['’]t|don['’]t|not)) ",
    re.I,
)
ALWAYS = re.compile(rf"\b(?:{STANDING}|always|never|whenever|every time|ever again|any ?more)\b", re.I)
ONE_OFF = re.compile(
    rf"{PASSING.pattern}|\b(?:right now|in this (?!repo|project|codebase|house)|for th(?:ese|at)\b|ignore|never ?mind)",
    re.I,
)
POLITE = re.compile(
    r"(?:(?:please|kindly|just|also|(?:can|could|would|will) you|you (?:should|must|need to|can)|remember to"
    r"|make sure (?:to|you)"
    r"|be sure to|i(?: want| need|['’]d like| would like| prefer|['’]d prefer| would prefer) (?:you to|that you"
    r"|it if you)"
    r"|i['’]d rather you),? ){0,4}",
    re.I,
)
ORDER = re.compile(r"(?:(always|never|only|don['’]?t|do not) )?([a-z]+)\b", re.I)
ADDRESS = re.compile(r"(?:call me|address me as|refer to me as) ((?-i:(?:[A-Z][\w.'’-]{0,30} ?){1,3})|\w{2,20}$)", re.I)
# How answers should look is a preference that outlives the request, even with no "always".
MANNER = re.compile(
    r"(?:keep|make) (?:your |all |the )?(?:answers|replies|responses|explanations)\b"
    r"|be (?:more )?(?:brief|concise|direct|blunt)$"
    r"|stop (?:using|saying|adding|apologi[sz]ing|calling|asking|starting|ending)\b",
    re.I,
)
CHOICE = re.compile(
    r"(?:(?:don['’]?t|do not|only) )?(?:use(?! an? [a-z])|switch (?:back )?to|prefer|avoid|indent with"
    r"|format (?:the )?code with|(?:answer|reply|respond) (?:only )?in)\b",
    re.I,
)
NESTED = re.compile(r"\b(?:why|how|what|which|that|so|will|might|could|about)\b")
NO_ORDER = w.listed("saw found felt wonder wish expect thank hope love like want know worry feel")  # "I" was dropped
LONGEST_ORDER = 300  # characters
LONGEST_CHOICE = 12  # words


@dataclass(frozen=True, slots=True)
class Instruction:
    text: str
    lasting: bool


def instruction(sentence: str, name: str) -> Instruction | None:
    """What a sentence tells the assistant to keep doing. A request for one piece of work is None."""
    if len(sentence) > LONGEST_ORDER:
        return None
    if sentence.endswith("?") and not re.search(r"\b(?:can|could|would|will) you\b", sentence[:60], re.I):
        return None
    if ONE_OFF.search(sentence):
        return None
    frame, order = _unwrapped(sentence)
    address = ADDRESS.match(order)
    if (
        address
        and not (address[1].islower() and (address[1] in w.FUNCTION or is_adverb(address[1])))
        and not among(address[1].lower(), "time")
    ):
        return Instruction(f"{name} wants to be called {address[1].strip()}", lasting=True)
    parts = ORDER.match(order)
    if not parts or not _imperative(parts[2].lower(), order[parts.end() :]):
        return None
    marked = (parts[1] or "").lower() in ("always", "never") or bool(frame) or sentence.startswith("I prefer")
    lasting = marked or bool(MANNER.match(order) or (ALWAYS.search(order) and _about_manner(order)))
    chosen = CHOICE.match(order) and len(order.split()) <= LONGEST_CHOICE and not sentence.endswith("?")
    if not lasting and (not chosen or {"it", "that", "them", "these", "those"} & set(w.words_of(order))):
        return None
    order = order[0].lower() + order[1:]
    negated = re.match(r"(?:don['’]?t|do not) ", order)
    wish = f"not to {order[negated.end() :]}" if negated else f"to {order}"
    if frame:
        wish += f" {frame[1][0].lower()}{frame[1][1:]}"
    text = third_person(f"I want the assistant {_about_assistant(wish)}", name)
    return Instruction(text, lasting) if text else None


def _unwrapped(sentence: str) -> tuple[re.Match[str] | None, str]:
    """The words that say when it applies, and the bare order."""
    order = re.sub(
        r"^(?:(?:ok|okay|also|and|oh|btw|by the way|hey|thanks|actually)[,!]? ){1,3}", "", sentence, flags=re.I
    )
    if dislike := DISLIKE.match(order):
        order = f"never {order[dislike.end() :]}"
    order = re.sub(r"^don['’]?t ever ", "never ", order[matched(POLITE, order) :].rstrip(".!? "), flags=re.I)
    frame = LEADING.match(order) or CONDITION.match(order)
    order = order[frame.end() if frame else 0 :]
    order = re.sub(r",? (?:please|thanks)$", "", order[matched(POLITE, order) :])
    banned = re.fullmatch(r"[Nn]o (?:more )?([\w -]{3,30})", order)
    return frame, f"don't use {banned[1]}" if banned and _is_style(order) else order


def _is_style(order: str) -> bool:
    return any(among(word, "style") for word in w.words_of(order))


def _imperative(verb: str, rest: str) -> bool:
    if verb in w.AUXILIARIES - {"do"} or verb in NO_ORDER or "base" not in verb_forms(verb):
        return False
    if {"is", "are", "should", "will", "has"} & set(w.words_of(rest)[:2]) and not w.FUNCTION & set(
        w.words_of(rest)[:1]
    ):
        return False  # "Book club is on Friday"
    return (w.AUXILIARIES | {"you", "i", "we"}).isdisjoint(w.words_of(rest)[:1])


def _about_manner(order: str) -> bool:
    """Thus "use metric from now on" lasts, and "explain why cats always land on their feet" does not."""
    if len(order.split()) > LONGEST_CHOICE or NESTED.search(order):
        return False
    return bool(
        re.search(STANDING, order, re.I) or CHOICE.match(order) or re.search(r"whenever (?:I|you)|again$", order)
    )


def _about_assistant(wish: str) -> str:
    wish = re.sub(r"\byour\b", "its", re.sub(r"\byourself\b", "itself", wish))
    wish = re.sub(r"\byou(?:['’]re| are)\b", "it is", wish)

    def agree(match: re.Match[str]) -> str:
        verb = match[1]
        if w.fold(verb) == "don't":
            return "it doesn't"
        return f"it {verb if verb in w.MODALS or 'base' not in verb_forms(verb) else third_form(verb)}"

    return re.sub(r"\byou ([a-z'’]+)", agree, wish)
