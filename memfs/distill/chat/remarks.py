"""The things that a person stated in a message, each rewritten to stand alone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from memfs.distill.chat import stance
from memfs.distill.chat.clauses import clauses, is_called
from memfs.distill.chat.person import capitalised, spelt_out, third_person
from memfs.distill.chat.vocabulary import among, is_specific
from memfs.distill.statements import uncontracted
from memfs.english import words as w
from memfs.english.case import recased
from memfs.english.lexicon import classes, verb_forms
from memfs.english.relative_dates import resolve
from memfs.english.sentences import QUOTED, Range
from memfs.records import Event
from memfs.text.times import MONTHS
from memfs.text.tokens import one_line

EMPHASIS = re.compile(
    r"(?<!not)(?<!n['’]t)(?<!\ba)(?<!\ban) (?:actually|definitely|totally|really|honestly|absolutely)(?= \w)"
)
JUST = re.compile(r"(?:(?<=\bI)|(?<=\b[Ww]e)) (?:just|recently)(?= )")
ECHO = re.compile(r"(?<=\w) also(?= )|,? (?:too|as well)(?=$|,)|(?:(?<=\bI)|(?<=\b[Ww]e)|(?<=['’]ve)) even(?= )")


@dataclass(frozen=True, slots=True, kw_only=True)
class Setting:
    """What surrounds a message."""

    speaker: str
    names: frozenset[str]  # of everyone present
    to_assistant: bool
    owns_vault: bool
    opens: bool  # no message came before it
    playing: bool  # a role-play was set up earlier, so "I" may be a character


@dataclass(frozen=True, slots=True, kw_only=True)
class Remark:
    start: int
    end: int
    said: str  # the clause, with its "I" if that was dropped
    text: str  # as a fact would put it
    words: tuple[str, ...]  # of `said`, folded
    names: tuple[str, ...]  # the proper names in it, but for those of the people present
    subject: str  # "i", "we", "my", "our" or "me"; empty if it is about something else
    main: tuple[str, ...]  # the words from the subject on
    quoted: bool  # it could not be rewritten
    leans: bool  # it needs the words around it
    valid_at: str | None


def remarks(event: Event, text: str, sentences: list[Range], setting: Setting) -> Iterator[Remark]:
    for start, end, said in _statements(text, sentences, setting):
        words = _own_words(said)
        if not words or stance.is_unreal(said) or (setting.to_assistant and stance.is_request(said)):
            continue
        subject, at = stance.subject_of(words)
        leans = stance.leans(words)
        dated, valid_at = resolve(_tidied(said, setting), event.time, event.utc_offset)
        dated = JUST.sub("", dated) if valid_at else dated
        told = _rewritten(dated, words, setting)
        yield Remark(
            start=start,
            end=end,
            said=said,
            text=f"{told}." if told else f"{setting.speaker} said: “{capitalised(dated)}.”",
            words=tuple(words),
            names=_names(recased(said), setting.names),
            subject=subject,
            main=tuple(words[at:]),
            quoted=told is None,
            leans=leans,
            valid_at=valid_at,
        )


def _statements(text: str, sentences: list[Range], setting: Setting) -> list[tuple[int, int, str]]:
    """Each clause with its words."""
    found: list[tuple[int, int, str]] = []
    for start, end in (clause for sentence in sentences for clause in clauses(text, *sentence, setting.names)):
        said = one_line(text[start:end])
        said = spelt_out(stance.with_subject(uncontracted(said)))
        found.append((start, end, said))
    return found


def _own_words(said: str) -> list[str]:
    """The "I" or "it" of a title or a quotation is not the speaker's."""
    return w.words_of(re.sub(QUOTED, lambda m: " ".join(x for x in w.words_of(m[0]) if x not in w.FUNCTION), said))


def _tidied(said: str, setting: Setting) -> str:
    """Without the emphasis of speech. "Too" and "also" stay where they say that an earlier value still holds."""
    if not w.FIRST & set(w.words_of(said)) or '"' in said or "“" in said:
        return said
    said = re.sub(r"^I(?:['’]ve| have) got(?! to\b)", "I have", EMPHASIS.sub("", said))
    adds = " now " in said or (setting.to_assistant and not any("past" in verb_forms(x) for x in w.words_of(said)[1:4]))
    return said if adds else ECHO.sub("", said)


def _rewritten(said: str, words: list[str], setting: Setting) -> str | None:
    timely = words[0] in ("this", "these") and any(among(word, "time") for word in words[1:2])
    if w.SECOND & set(words) or (words[0] in w.POINTERS | w.THIRD_PLURAL | w.THIRD_SINGULAR and not timely):
        return None
    if w.FIRST & set(words):
        return third_person(said, setting.speaker)
    # Between people, a bare statement is an opinion as often as not, so it keeps its speaker.
    return capitalised(said) if setting.to_assistant and stance.is_sentence(words) else None


def _names(said: str, present: frozenset[str]) -> tuple[str, ...]:
    found = []
    for at, word in enumerate(w.WORD.findall(said)):
        folded = w.fold(word)
        if word.islower() or not word[0].isalpha() or folded in w.FUNCTION or is_called(word, present):
            continue
        if not among(folded, "time") and word not in MONTHS and (at or (not classes(folded) and is_specific(folded))):
            found.append(word)
    return tuple(found)
