"""The agent's diagnoses: why something went wrong, and what fixed it. Only the two together reach a page."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from memfs.distill.coding.claims import AGENT, FOR_A_PAGE, claim, span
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
from memfs.english.lexicon import form_of
from memfs.english.normal import stems
from memfs.english.words import AUXILIARIES, SECOND, SINGULAR, words_of
from memfs.records import Claim, Event

LONGEST = 70  # words
REACH = 8  # sentences from a cause to its fix
MOST_FIXES = 2
SHARED = 3  # words of its cause that a fix must repeat, unless it repeats a name or is called the fix
CAUSE = r"(?:the )?(?:\w+ )?(?:causes?|problem|bug|issue)"
CAUSE_LABEL = re.compile(rf"{CAUSE}(?: found| was)?$", re.I)
CAUSE_OPENER = re.compile(rf"{CAUSE}(?: here)?(?: (?:is|was)(?: that|:)? |: | (?:occurred|happened) because )", re.I)
FIX_LABEL = re.compile(r"(?:the )?(?:fix|solution)\b", re.I)
FIX_OPENER = re.compile(
    r"(?:the (?:\w+ )?)?(?:fix|solution)(?: (?:is|was)(?: to|:)? |: )|(?:I )?fixed (?:it |this )?by |the fix (?=\w+s )",
    re.I,
)
WRONG = re.compile(
    r"\b(?:(?:was|were) (?:\w+ly |only )?\w+ing"
    r"|instead|fail\w*|wrong\w*|incorrect\w*|miss\w+|lost|caus(?:ed|ing)|stale)\b",
    re.I,
)
SOLVED = re.compile(r"(?:(?:re)?solved|fixed) (?:\S+ ){3,}by \w+ing\b", re.I)
REASON = re.compile(
    r"\b(?:because|since|so (?:that|it|they|X+)|(?:to avoid|to prevent|avoiding|preventing))\b|, so ", re.I
)
# What every change brings with it, and nobody looks up later.
UPKEEP = re.compile(
    r"(?<![a-z])test|Test"
    r"|\b(?:lint\w*|imports?|unused|dead code|typos?|compil\w+|comments?|docs?"
    r"|document\w*|references|merge conflicts?)\b",
    re.I,
)
ABOUT_THE_TALK = re.compile(
    r"^(?:the )?user (?:\w+(?:ed|ion)|suggests|reports|wants|says|said|feedback)\b"
    r"|\b(?:should|will|needs?|needed|lines? \d+)\b|#\d|→|^(?:as a result|looking at)",
    re.I,
)
Told = tuple[Event, Sentence]


def is_cause(text: str) -> bool:
    """Whether it says what went wrong, and not what was done or said about it."""
    words = words_of(grammar := masked(text))
    if not (WRONG.search(grammar) or re.search(r"\bnot\b|n't", grammar)) or not stands_alone(text) or len(words) < 9:
        return False
    # Without a subject it describes some code, or tells of the search.
    subjectless = form_of(words[0]) in ("base", "third", "gerund") and AUXILIARIES.isdisjoint(words[1:4])
    return not (subjectless or _is_deed(text) or _is_talk(text))


def is_reasoned_fix(text: str) -> bool:
    """Whether one sentence says both what was done, and what for."""
    grammar = masked(text)
    if SOLVED.match(grammar):
        return length(text) >= 10 and stands_alone(text) and not _is_talk(text)
    explains = REASON.search(grammar) and "now" in words_of(REASON.split(grammar)[0])
    has_subject = not re.match(r"now\b|the (?:\w+ ){1,2}now\b", grammar, re.I)
    return bool(explains and has_subject and names(text)) and stands_alone(text) and not is_upkeep(text)


def is_upkeep(text: str) -> bool:
    return bool(UPKEEP.search(text))


def from_replies(exchange: Exchange) -> Iterator[Claim]:
    """Of a turn that changed the product. The fault may have been found in the turn before, which changed nothing."""
    if not (exchange.report and exchange.changed_product):
        return
    before = exchange.before.replies[-1:] if exchange.before and not exchange.before.changed_product else []
    said = [*reversed(exchange.replies), *before]  # a later diagnosis beats an earlier one
    offered = [cause for event in said for cause in _offered(event)]
    work = [(event, each) for event in said[: len(exchange.replies)] for each in sentences_of(event.text)]
    found = 0
    for cause in (*offered, *_stated(exchange.prompt, exchange.report)):
        event, last = cause[-1]
        # A report may list several faults. Otherwise the turn had one.
        if found and not (event is exchange.report and cause in offered):
            break
        near = [pair for pair in work if pair[0] is event and pair[1].start >= last.end][:REACH]
        later = [pair for pair in work if pair[0] is exchange.report or pair[0].position > event.position]
        if fixed := _with_fix(cause, [pair for pair in (*near, *([] if found else later)) if pair not in cause]):
            found += 1
            yield fixed
    yield from _reasoned(exchange.report)


def from_summary(event: Event) -> Iterator[Claim]:
    """An agent's summary lists each problem with its fix."""
    for (_, title), group in groupby(sentences_of(event.text), lambda each: (each.heading, each.item)):
        told = [(event, each) for each in group]
        at = next((at for at, (_, each) in enumerate(told) if _called_the_fix(each)), 0)
        cause = [pair for pair in told[:at] if is_whole(pair[1].text) and not _is_talk(pair[1].text)][-2:]
        title = "" if POINTS_AWAY.search(title) else title
        tells = any(
            is_cause(each.text) or (title and length(each.text) >= 8 and stands_alone(each.text)) for _, each in cause
        )
        if tells and not _is_talk(title) and (found := _with_fix(cause, told[at:], title)):
            yield found
    yield from _reasoned(event)


def _offered(event: Event) -> Iterator[list[Told]]:
    """What the agent calls the cause, with the next sentence if that tells what came of it."""
    sentences = sentences_of(event.text)
    for before, each, after in zip((None, *sentences), sentences, (*sentences[1:], None), strict=False):
        labelled = CAUSE_LABEL.match(each.label) and (not before or before.block != each.block)
        headed = CAUSE_LABEL.match(each.heading) and (not before or before.heading != each.heading)
        text = _without_opener(each)
        if (
            (labelled or headed or text != each.text)
            and stands_alone(text)
            and length(text) >= 8
            and not _is_talk(text)
        ):
            follows = after and after.block == each.block and WRONG.search(after.text) and not _is_talk(after.text)
            yield [(event, each), *([(event, after)] if after and follows and after.text.endswith(".") else [])]


def _stated(prompt: Event | None, report: Event) -> Iterator[list[Told]]:
    """What the report, or a finding that was pasted as the prompt, says went wrong."""
    yield from (
        [(report, each)] for each in sentences_of(report.text) if is_cause(each.text) and not _called_the_fix(each)
    )
    pasted = sentences_of(prompt.text)[:4] if prompt else ()
    yield from ([(prompt, each)] for each in pasted if prompt and _is_finding(each) and is_cause(each.text))


def _reasoned(event: Event) -> Iterator[Claim]:
    for each in sentences_of(event.text):
        if is_reasoned_fix(text := _bare(each)) and not is_upkeep(each.label):
            yield claim(as_sentence(text), "cause", FOR_A_PAGE, AGENT, span(event, each.start, each.end))


def _with_fix(cause: Sequence[Told], after: Sequence[Told], title: str = "") -> Claim | None:
    problem = " ".join(map(as_sentence, filter(None, [title, *(_without_opener(each) for _, each in cause)])))
    told = [pair for pair in after if _is_fix(pair[1])]
    fitting = (pair for pair in told if _answers(problem, pair[1].text))
    plainly = [
        pair
        for pair in told
        if _called_the_fix(pair[1])
        or (pair in after[:2] and pair[0] is cause[-1][0] and pair[1].start > cause[-1][1].start)
    ]
    fixes = list(dict.fromkeys([*plainly[:1], *fitting]))
    text, cited = f"{problem} Fix:", list[Told]()
    for pair in fixes[:MOST_FIXES]:
        if length(longer := f"{text} {as_sentence(_bare(pair[1]))}") <= LONGEST:
            text, cited = longer, [*cited, pair]
    # The fix comes first: it is the agent's own, and of this turn.
    spans = (span(event, each.start, each.end) for event, each in (*cited, *cause))
    return claim(text, "cause", FOR_A_PAGE, AGENT, *spans) if cited and names(text) else None


def _answers(problem: str, fix: str) -> bool:
    return bool(names(problem) & names(fix)) or len(stems(problem) & stems(fix)) >= SHARED


def _without_opener(sentence: Sentence) -> str:
    opener = CAUSE_OPENER.match(sentence.text)
    return sentence.text[opener.end() :] if opener else sentence.text


def _is_talk(text: str) -> bool:
    """Whether it is about the conversation, the search or the upkeep, and not about the product."""
    return bool(ABOUT_THE_TALK.search(masked(text)) or SINGULAR & set(words_of(masked(text))) or is_upkeep(text))


def _is_finding(sentence: Sentence) -> bool:
    text = sentence.text
    return text.endswith(".") and not text[0].islower() and length(text) > 15 and bool(names(text))


def _called_the_fix(sentence: Sentence) -> bool:
    return bool(FIX_OPENER.match(sentence.text) or FIX_LABEL.match(sentence.label) or FIX_LABEL.match(sentence.heading))


def _is_fix(sentence: Sentence) -> bool:
    text = _bare(sentence)
    words = words_of(masked(text))
    told = _is_deed(text) or (
        _called_the_fix(sentence) and bool(words) and form_of(words[0]) in ("base", "gerund", "third")
    )
    status = re.search(r"\b(?:is|are) (?:now )?(?:complete|fixed|done|working)\b|^fixed (?:a|the) ", text, re.I)
    return (
        not status
        and told
        and len(words) >= (3 if _called_the_fix(sentence) else 5)
        and is_whole(text)
        and not (SINGULAR | SECOND) & set(words)
        and not is_upkeep(text)
    )


def _is_deed(text: str) -> bool:
    """ "Added a check" and "it now checks" tell what was done."""
    words = words_of(masked(text))
    return "now" in words or (bool(words) and form_of(words[0]) == "past")


def _bare(sentence: Sentence) -> str:
    opener = FIX_OPENER.match(sentence.text) or re.match(r"I(?:'ve)? (?=\w+ed )", sentence.text)
    return sentence.text[opener.end() :] if opener else sentence.text
