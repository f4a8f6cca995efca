"""What the person lays down for a project: its rules and its settings. Any other prompt is only evidence.

A rule is told from a direction by its grammar: it speaks of a whole kind of thing, and points at no particular one.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from memfs.distill.chat.stance import is_order
from memfs.distill.coding.claims import FOR_A_PAGE, claim
from memfs.distill.coding.prose import Sentence, as_sentence, is_whole, masked
from memfs.distill.statements import is_setting, slotted
from memfs.english import words as w
from memfs.english.cues import LASTING, NEGATION, PASSING
from memfs.english.lexicon import classes, form_of, is_a, is_adverb, verb_forms
from memfs.records import Claim, Event
from memfs.records.facts import span_in

STANDING = 0.8
LONGEST_SETTING = 10  # words
MOST_CLAUSES = 4
JOINT = re.compile(r"[,;] (?:but |and |so )?| but ")
OPENER = re.compile(
    r"(?:(?:no(?=,)|yes|ok|okay|and|also|but|so|please|btw|fyi|actually|note|remember(?: that)?)[,:]? )+", re.I
)
REMEMBER = re.compile(r"remember(?: that|,) ", re.I)
HERE = re.compile(r"\b(?:in |on )?th(?:is|e) (?:repo(?:sitory)?|project|codebase)\b", re.I)
ALWAYS = re.compile(r"(?:(?:you|we) (?:should |must )?)?(?:always|never) (?!mind)([a-z]+)", re.I)
CUSTOM = re.compile(
    r"(?:we (?:only |usually )?(?:use|prefer|follow|keep|avoid|don'?t(?! (?:need|have|want|know|care)))|i prefer"
    r"|whenever|every time|use .{2,60}(?:, not| everywhere| for (?:all|every)))\b"
)
BANNED = re.compile(r"\b(?:(?:is|are)(?: not|n'?t) allowed|(?:is|are) (?:forbidden|banned))\b")
PROHIBITION = re.compile(r"(?:(?:don'?t|do not|avoid|stop) \w+|no) (.+)")
POINTING = w.listed("it this they them those these there")
PARTICULAR = POINTING | w.listed("now still again yet my just")


def from_prompt(prompt: Event, typed: Sequence[Sentence]) -> Iterator[Claim]:
    # Reviews and specifications, which people paste, are full of general statements.
    brief = prompt.text.strip().count("\n\n") < 2
    for sentence in typed:
        if PASSING.search(sentence.text):
            continue
        asked = sentence.label.lower() == "remember" or bool(REMEMBER.match(sentence.text))
        cited = span_in(prompt, sentence.start, sentence.end)
        for words in _endings(sentence.text):
            rule = claim(as_sentence(words), "instruction", FOR_A_PAGE, prompt.speaker, cited)
            if found := _as_meant(rule, words, asked, brief):
                yield found
                break


def _endings(sentence: str) -> Iterator[str]:
    """The sentence from each place where a clause may start: a rule often follows a "no" or a complaint."""
    sentence = sentence[1:-1] if sentence[0] + sentence[-1] == "()" else sentence
    for start in [0, *(joint.end() for joint in JOINT.finditer(masked(sentence)))][:MOST_CLAUSES]:
        opener = OPENER.match(sentence, start)
        if words := sentence[opener.end() if opener else start :]:
            yield words
        if (w.SUBORDINATORS | w.MODALS) & set(w.words_of(words)[:1]):
            return  # what follows is part of a condition, or of a request


def _as_meant(rule: Claim, words: str, asked: bool, brief: bool) -> Claim | None:
    """As a standing order, a setting or a convention, if the words are one."""
    grammar = w.fold(HERE.sub("", masked(words)).strip(", "))
    said = w.words_of(grammar)
    if len(said) < 3 or not is_whole(words) or POINTING & set(said[:6]):
        return None
    first = w.words_of(re.split(r"[,;]| that ", grammar)[0])
    general = PARTICULAR.isdisjoint(first)
    always = general and (found := ALWAYS.match(grammar)) and "base" in verb_forms(found[1])
    if asked or always or LASTING.match(grammar) or (LASTING.search(grammar) and is_order(said)):
        return replace(rule, weight=STANDING, lasting=True)
    if len(said) <= LONGEST_SETTING and is_setting(words):
        return slotted(rule)  # with its key and outline, so that a later value replaces it
    forbids = (found := PROHIBITION.match(grammar)) and _after_a_kind(w.words_of(found[1])) is not None
    convention = forbids or CUSTOM.match(grammar) or BANNED.search(grammar) or _is_generic(first)
    return rule if convention and general and brief else None


def _after_a_kind(words: Sequence[str]) -> Sequence[str] | None:
    """What follows words with no article that name a whole kind: "table names", "all timestamps", "logging must"."""
    words = words[1:] if words[:1] in (["all"], ["our"]) else words
    for at, word in enumerate(words[:3]):
        if word in w.FUNCTION or not word.replace("-", "").isalpha():
            break
        if (word.endswith("s") and not is_a("noun", word)) or {"must", "should"} & set(words[at + 1 : at + 2]):
            return words[at + 1 :]
    return None


def _is_generic(words: Sequence[str]) -> bool:
    """Whether it says how a kind of thing is, or must be. "Tests are failing" says how some are doing."""
    rest = [word for word in _after_a_kind(words) or () if not is_adverb(word)]
    if len(rest) < 2 or (is_order(words[:2]) and "noun" not in classes(words[0])):
        return False
    if rest[0] in ("must", "should"):
        return rest[1] != "have"
    present = rest[0] == "are" or (rest[0] not in w.FUNCTION and form_of(rest[0]) == "base")
    going_on = any(form_of(word) == "gerund" for word in rest[1:3]) or "fail" in rest
    return present and not going_on and not NEGATION.search(" ".join(rest[:2]))
