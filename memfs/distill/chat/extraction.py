"""From a stretch of conversation to claims."""

import re
from collections.abc import Iterator
from dataclasses import replace

from memfs.distill.chat import bullets, stance, topics, voice, worth
from memfs.distill.chat.instructions import Instruction, instruction
from memfs.distill.chat.remarks import Remark, Setting, remarks
from memfs.distill.statements import slotted
from memfs.english.case import recased, unshouted
from memfs.english.language import is_english
from memfs.facts import outlines
from memfs.records import Claim, Event, Extraction, Span, Window
from memfs.records.facts import PAGE_WEIGHT, span_in
from memfs.text.tokens import one_line
from memfs.text.unicode import plainly_spaced

UNNAMED = "The user"
UNFILED = {"preference": "Preferences", "profile": topics.ABOUT}  # the page for a fact on no known subject
BRIEF = 300  # characters
SECTIONS = {"profile": "About", "preference": "Preferences", "plan": "Plans", "event": "Events"}
CENTRAL = {"home": topics.HOME, "employer": topics.WORK, "job": topics.WORK}
ABOUT_ANSWERS = re.compile(r"\b(?:answers?|repl(?:y|ies)|respond|responses|call me|use)\b", re.I)
REMEMBER = re.compile(r"(?:^|[.!,] |\n)(?:please )?(?:remember|keep in mind|don['’]t forget)(?: that|[:,])? $", re.I)


def extract(window: Window) -> Extraction:
    """The claims in the window's fresh messages. Only what people wrote is read."""
    claims: list[Claim] = []
    skipped = {}
    for event, setting in settings(window):
        if is_english(event.text):
            claims += sorted(_claims(event, setting), key=lambda claim: claim.spans[0].start)
        else:
            skipped[event.id] = "not in English"
    return Extraction(tuple(claims), skipped)


def settings(window: Window) -> Iterator[tuple[Event, Setting]]:
    """Each fresh message of a person. Nothing that comes after a message bears on it."""
    names: frozenset[str] = frozenset()
    opens, assistant, playing = True, False, False
    for event in window.events:
        if event.kind != "message" or event.role not in ("user", "assistant"):
            continue
        assistant |= event.role == "assistant"
        if event.role == "user":
            speaker = one_line(event.name or window.owner or UNNAMED)
            names |= {speaker} - {UNNAMED}
            if event.id in window.fresh:
                owns = not event.name or event.name == window.owner
                setting = Setting(
                    speaker=speaker,
                    names=names,
                    owns_vault=owns,
                    to_assistant=assistant or (owns and len(names) < 2),
                    opens=opens,
                    playing=playing,
                )
                yield event, setting
            playing |= voice.starts_play(event.text)
        opens = False


def _claims(event: Event, setting: Setting) -> Iterator[Claim]:
    plain, text = [], plainly_spaced(event.text)
    text = text if unshouted(text) == text else recased(text)
    for start, end in voice.own_sentences(text):
        # A named person's first words may be to anyone, unless they are about answers.
        addressed = setting.to_assistant or (setting.opens and ABOUT_ANSWERS.search(event.text, start, end))
        order = instruction(one_line(text[start:end]), setting.speaker) if addressed else None
        if not order:
            plain.append((start, end))
        elif not setting.playing:
            yield slotted(_order(event, span_in(event, start, end), order, setting))
    for remark in remarks(event, text, plain, setting):
        if claim := _claim(event, remark, setting):
            yield claim


def _order(event: Event, span: Span, order: Instruction, setting: Setting) -> Claim:
    return Claim(
        text=f"{order.text}.",
        spans=(span,),
        kind="instruction",
        speaker=event.speaker,
        topic="Instructions" if setting.owns_vault else setting.speaker,
        section=None if setting.owns_vault else "Instructions",
        weight=0.9 if order.lasting else 0.4,
        lasting=order.lasting,
    )


def _claim(event: Event, remark: Remark, setting: Setting) -> Claim | None:
    # What a person types to an assistant is evidence as it stands, so a quotation of it is no fact.
    if stance.is_figurative(remark.said) or (remark.quoted and setting.to_assistant):
        return None
    if not worth.is_statement(remark, setting):
        return _valued(event, remark, setting)
    claim = _filed(event, remark, setting)
    # A laugh may mark a joke, and a role-play a character's words: neither goes on a page unasked.
    if setting.playing or (setting.to_assistant and voice.laughs(event.text[remark.start : remark.end + 12])):
        doubted = replace(claim, weight=bullets.UNCLEAR, lasting=False, uncertain=claim.lasting)
        return doubted if claim.weight >= PAGE_WEIGHT else None
    asked = REMEMBER.search(event.text[max(0, remark.start - 40) : remark.start])
    if asked and setting.to_assistant and not remark.leans:
        lasting = not topics.is_passing(remark)
        return slotted(replace(claim, weight=max(claim.weight, 0.8), lasting=lasting), remark.said)
    if claim.weight >= PAGE_WEIGHT or worth.is_kept(remark, setting):
        return _promoted(slotted(claim, remark.said), remark, setting)
    return _valued(event, remark, setting)


def _filed(event: Event, remark: Remark, setting: Setting) -> Claim:
    """The vault's own person gets a page for each subject, and anyone else a page with a section for each."""
    weight, kind, heading = bullets.weight(remark, setting), topics.kind_of(remark), topics.subject_heading(remark)
    own_topic = UNFILED.get(kind, "Notes") if heading == topics.OTHER else heading
    own_section = SECTIONS.get(kind, topics.OTHER)
    return Claim(
        text=remark.text,
        spans=(span_in(event, remark.start, remark.end),),
        kind=kind,
        speaker=event.speaker,
        valid_at=remark.valid_at,
        topic=own_topic if setting.owns_vault else setting.speaker,
        section=heading if not setting.owns_vault else None if own_section == own_topic else own_section,
        weight=round(weight, 3),
        lasting=weight >= PAGE_WEIGHT and topics.is_lasting(remark, kind),
        uncertain=topics.is_guessed(remark),
    )


def _promoted(claim: Claim, remark: Remark, setting: Setting) -> Claim:
    """A new home or job belongs in the persona however it was put, since it takes the old one's place there."""
    heading = CENTRAL.get(claim.attribute or "")
    if (
        not heading
        or not claim.value
        or claim.mode == "end"
        or remark.subject not in ("i", "we")
        or claim.weight < PAGE_WEIGHT
    ):
        return claim
    if (topics.is_passing(remark) or "working on" in remark.said) and claim.kind != "event":
        return claim
    if claim.lasting and claim.topic in (topics.ABOUT, topics.HOME):
        return claim
    filed = (
        replace(claim, topic=heading, section=topics.ABOUT) if setting.owns_vault else replace(claim, section=heading)
    )
    return replace(filed, weight=max(claim.weight, 0.8), lasting=True)


def _valued(event: Event, remark: Remark, setting: Setting) -> Claim | None:
    """A brief message that gives something a value, in however plain words: "The staging port is 8080"."""
    if not setting.to_assistant or setting.playing or len(event.text) > BRIEF:
        return None
    claim = slotted(_filed(event, remark, setting), remark.said)
    if worth.gives_value(remark, outlines.loaded(claim.outline)) and not voice.laughs(event.text):
        clear = not remark.leans and remark.words[0] == "the" and "?" not in event.text
        return replace(claim, weight=max(claim.weight, PAGE_WEIGHT)) if clear else claim
    if not worth.may_give_value(remark):
        return None
    numbered = any(letter.isdigit() for letter in remark.said)
    if not (claim.attribute and claim.value) and not (numbered and remark.words[0] == "the"):
        return None
    definite = claim.attribute and remark.words[0] == "the" and (numbered or remark.names) and "?" not in event.text
    return replace(claim, weight=max(claim.weight, PAGE_WEIGHT)) if definite else claim
