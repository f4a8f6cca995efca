"""The agent's diagnoses: why something went wrong, what came of it, and what fixed it. A page gets them together."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile

from memfs.distill.coding.claims import AGENT, FOR_A_PAGE, claim
from memfs.distill.coding.exchanges import Exchange
from memfs.distill.coding.prose import (
    POINTS_AWAY,
    Sentence,
    as_sentence,
    is_whole,
    length,
    masked,
    names,
    sentences_of,
    stands_alone,
)
from memfs.english.lexicon import form_of, is_adverb
from memfs.english.normal import stems
from memfs.english.words import AUXILIARIES, SECOND, SINGULAR, words_of
from memfs.records import Claim, Event
from memfs.records.facts import span_in

LONGEST_CAUSE, LONGEST = 65, 95  # words
REACH = 8  # sentences from a cause to its fix
SHARED = 3  # words of its cause that a fix must repeat, unless it repeats a name or is called the fix
CAUSE = r"(?:the )?(?:\w+ )?(?:causes?|problem|bug|issue)"
CAUSE_LABEL = re.compile(rf"(?:{CAUSE}(?: found| was)?|before)$", re.I)
CAUSE_OPENER = re.compile(rf"{CAUSE}(?: here)?(?: (?:is|was)(?: that|:)? |: | (?:occurred|happened) because )", re.I)
FIX_LABEL = re.compile(r"(?:the )?(?:fix|solution)\b|after$", re.I)
FIX_OPENER = re.compile(
    r"(?:the (?:\w+ )?)?(?:fix|solution)(?: (?:is|was)(?: to|:)? |: )|(?:I )?fixed (?:it |this )?by |the fix (?=\w+s )",
    re.I,
)
WRONG = re.compile(
    r"\b(?:(?:was|were) (?:\w+ly |only )?\w+ing|instead|fail\w*|wrong\w*|incorrect\w*|miss\w+|lost|caus(?:ed|ing)"
    r"|stale|not)\b|n't",
    re.I,
)
# What every change brings with it, and nobody looks up later.
UPKEEP = re.compile(
    r"(?<![a-z])test|(?-i:Test)|\b(?:lint\w*|imports?|unused|dead code|typos?|compil\w+|comments?"
    r"|docs?|document\w*|references|merge conflicts?)\b",
    re.I,
)
ABOUT_THE_TALK = re.compile(
    r"^(?:the )?user (?:\w+(?:ed|ion)|suggests|reports|wants|says|said|feedback)\b"
    r"|\b(?:should|will|needs?|needed|lines? \d+)\b|#\d|→|^(?:as a result|looking at)",
    re.I,
)
LEANS = re.compile(r"^(?:it|this|that|they)\b", re.I)
Told = tuple[Event, Sentence]


def is_cause(text: str) -> bool:
    """Whether it says what went wrong, and not what was done or said about it."""
    return (
        bool(WRONG.search(masked(text)))
        and len(words_of(masked(text))) >= 9
        and _is_statement(text)
        and not _is_deed(text)
    )


def _is_statement(text: str) -> bool:
    """Whether it stands alone and is about the product. Without a subject it describes some code, or the search."""
    words = words_of(masked(text))
    if not stands_alone(text) or _is_talk(text):
        return False
    return form_of(words[0]) not in ("base", "third", "gerund") or not AUXILIARIES.isdisjoint(words[1:4])


def is_upkeep(text: str) -> bool:
    return bool(UPKEEP.search(text))


def from_replies(exchange: Exchange) -> Iterator[Claim]:
    """Of a turn that changed the product. The fault may have been found in the turn before, which changed nothing."""
    if not (exchange.report and exchange.changed_product):
        return
    before = exchange.before.replies[-1:] if exchange.before and not exchange.before.changed_product else []
    said = [*reversed(exchange.replies), *before]  # a later diagnosis beats an earlier one
    offered = [(event, each) for event in said for each in _offered(event)]
    work = [(event, each) for event in said[: len(exchange.replies)] for each in sentences_of(event.text)]
    used: set[Told] = set()
    for event, first in (*offered, *_stated(exchange.prompt, exchange.report)):
        # A report may list several faults. Otherwise the turn had one.
        if used and not (event is exchange.report and (event, first) in offered):
            break
        cause = _diagnosis(event, first)
        near = [pair for pair in work if pair[0] is event and pair[1].start >= cause[-1][1].end][:REACH]
        later = [pair for pair in work if pair[0] is exchange.report or pair[0].position > event.position]
        after = [pair for pair in (*near, *([] if used else later)) if pair not in cause]
        if used.isdisjoint(cause) and (fixed := _with_fix(cause, after)):
            used.update(cause)
            yield fixed


def from_summary(event: Event) -> Iterator[Claim]:
    """An agent's summary lists each problem with its fix."""
    for (_, title), group in groupby(sentences_of(event.text), lambda each: (each.heading, each.item)):
        told = [(event, each) for each in group]
        at = next((at for at, (_, each) in enumerate(told) if _called_the_fix(each)), 0)
        cause = [pair for pair in told[:at] if is_whole(pair[1].text) and not _is_talk(pair[1].text)][-2:]
        title = "" if POINTS_AWAY.search(title) else title
        tells = any(is_cause(each.text) or " because " in masked(each.text) for _, each in cause)
        if tells and not _is_talk(title) and (found := _with_fix(cause, told[at:], title)):
            yield found


def _offered(event: Event) -> Iterator[Sentence]:
    """What the agent calls the cause."""
    sentences = sentences_of(event.text)
    for before, each in zip((None, *sentences), sentences, strict=False):
        labelled = CAUSE_LABEL.match(each.label) and (not before or before.block != each.block)
        headed = CAUSE_LABEL.match(each.heading) and (not before or before.heading != each.heading)
        text = _without_opener(each)
        if (labelled or headed or text != each.text) and length(text) >= 8 and _is_statement(text):
            yield each


def _stated(prompt: Event | None, report: Event) -> Iterator[Told]:
    """What the report, or a finding that was pasted as the prompt, says went wrong."""
    yield from (
        (report, each) for each in sentences_of(report.text) if is_cause(each.text) and not _called_the_fix(each)
    )
    pasted = sentences_of(prompt.text)[:4] if prompt else ()
    yield from ((prompt, each) for each in pasted if prompt and _is_finding(each) and is_cause(each.text))


def _diagnosis(event: Event, first: Sentence) -> list[Told]:
    """With the rest of its paragraph, as far as that goes on about the fault."""

    def goes_on(each: Sentence) -> bool:
        text = LEANS.sub("X", each.text)
        about_it = each.block == first.block and not (_called_the_fix(each) or _is_deed(text) or _is_talk(text))
        return about_it and text.endswith(".") and is_whole(text) and SECOND.isdisjoint(words_of(masked(text)))

    told, words = [first], length(first.text)
    for each in takewhile(goes_on, (each for each in sentences_of(event.text) if each.start >= first.end)):
        if (words := words + length(each.text)) <= LONGEST_CAUSE:
            told.append(each)
    return [(event, each) for each in told]


def _with_fix(cause: Sequence[Told], after: Sequence[Told], title: str = "") -> Claim | None:
    problem = " ".join(map(as_sentence, filter(None, [title, *(_without_opener(each) for _, each in cause)])))
    event, last = cause[-1]
    beside = [pair for pair in after[:2] if pair[0] is event and pair[1].start > last.start]
    told = [pair for pair in after if _is_fix(pair[1], leans=pair in beside[:1])]
    plainly = [pair for pair in told if _called_the_fix(pair[1]) or pair in beside]
    fitting = [pair for pair in told if _answers(problem, pair[1].text)]
    text, cited = f"{problem} Fix:", list[Told]()
    for pair in list(dict.fromkeys([*plainly[:1], *fitting]))[:2]:
        if length(longer := f"{text} {as_sentence(_bare(pair[1]))}") <= LONGEST:
            text, cited = longer, [*cited, pair]
    if not (cited and names(text)):
        return None
    # The fix comes first: it is the agent's own, and of this turn.
    return claim(
        text, "cause", FOR_A_PAGE, AGENT, *(span_in(each, said.start, said.end) for each, said in (*cited, *cause))
    )


def _answers(problem: str, fix: str) -> bool:
    return bool(names(problem) & names(fix)) or len(stems(problem) & stems(fix)) >= SHARED


def _without_opener(sentence: Sentence) -> str:
    opener = CAUSE_OPENER.match(sentence.text)
    return sentence.text[opener.end() :].removeprefix("both ") if opener else sentence.text


def _is_talk(text: str) -> bool:
    """Whether it is about the conversation, the search or the upkeep, and not about the product."""
    return bool(ABOUT_THE_TALK.search(masked(text)) or SINGULAR & set(words_of(masked(text))) or is_upkeep(text))


def _is_finding(sentence: Sentence) -> bool:
    text = sentence.text
    return text.endswith(".") and not text[0].islower() and length(text) > 15 and bool(names(text))


def _called_the_fix(sentence: Sentence) -> bool:
    return bool(FIX_OPENER.match(sentence.text) or FIX_LABEL.match(sentence.label) or FIX_LABEL.match(sentence.heading))


def _is_fix(sentence: Sentence, leans: bool) -> bool:
    """Where it `leans` on the cause just before it, it may begin with "it"."""
    text, called = _bare(sentence), _called_the_fix(sentence)
    words = words_of(masked(text))
    if len(words) < (3 if called else 5) or (SINGULAR | SECOND) & set(words) or is_upkeep(text):
        return False
    status = re.search(r"\b(?:is|are) (?:now )?(?:complete|fixed|done|working)\b|^fixed (?:a|the) ", text, re.I)
    done = _is_deed(text) or (called and form_of(words[is_adverb(words[0])]) in ("base", "gerund", "third"))
    return done and not status and is_whole(LEANS.sub("X", text) if leans else text)


def _is_deed(text: str) -> bool:
    """ "Added a check" and "it now checks" tell what was done. "Used by the hooks" does not."""
    words = words_of(masked(text))
    return "now" in words or (bool(words) and form_of(words[0]) == "past" and words[1:2] != ["by"])


def _bare(sentence: Sentence) -> str:
    opener = FIX_OPENER.match(sentence.text) or re.match(r"I(?:'ve)? (?=\w+ed )", sentence.text)
    return sentence.text[opener.end() :] if opener else sentence.text
