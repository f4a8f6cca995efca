"""From a stretch of conversation to claims."""

import re
from collections.abc import Iterator
from dataclasses import replace

from memfs.distill.chat import reading, topics, worth
from memfs.distill.chat.instructions import Instruction, instruction
from memfs.distill.chat.language import is_english
from memfs.distill.chat.remarks import Remark, Setting, remarks
from memfs.distill.chat.voice import own_sentences
from memfs.distill.statements import slotted
from memfs.records import Claim, Event, Extraction, Span, Window
from memfs.records.facts import PAGE_WEIGHT
from memfs.text.tokens import one_line

UNNAMED = "The user"
SECTIONS = {"profile": "About", "preference": "Preferences", "plan": "Plans", "event": "Events"}


def extract(window: Window) -> Extraction:
    """The claims in the window's fresh messages. Only what people wrote is read."""
    claims: list[Claim] = []
    skipped = {}
    for event, setting in settings(window):
        if is_english(event.text):
            claims += _claims(event, setting)
        else:
            skipped[event.id] = "not in English"
    return Extraction(tuple(claims), skipped)


def settings(window: Window) -> Iterator[tuple[Event, Setting]]:
    """Each fresh message of a person. Nothing that comes after a message bears on it."""
    names: frozenset[str] = frozenset()
    before, assistant = "", False
    for event in window.events:
        if event.kind != "message" or event.role not in ("user", "assistant"):
            continue
        if event.role == "assistant":
            assistant = True
        else:
            speaker = one_line(event.name or window.owner or UNNAMED)
            names |= {speaker} - {UNNAMED}
            if event.id in window.fresh:
                alone = not event.name or event.name == window.owner or assistant
                yield event, Setting(speaker=speaker, names=names, to_assistant=alone and len(names) < 2, before=before)
        before = event.text


def _claims(event: Event, setting: Setting) -> Iterator[Claim]:
    plain = []
    for start, end in own_sentences(event.text):
        order = instruction(one_line(event.text[start:end]), setting.speaker) if setting.to_assistant else None
        if order:
            yield slotted(_order(event, _span(event, start, end), order))
        else:
            plain.append((start, end))
    for remark in remarks(event, plain, setting):
        if claim := _claim(event, remark, setting):
            yield claim


def _order(event: Event, span: Span, order: Instruction) -> Claim:
    return Claim(
        text=f"{order.text}.",
        spans=(span,),
        kind="instruction",
        speaker=event.speaker,
        topic="Instructions",
        weight=0.9 if order.lasting else 0.4,
        lasting=order.lasting,
    )


def _claim(event: Event, remark: Remark, setting: Setting) -> Claim | None:
    weight = reading.weight(remark, setting)
    if weight < PAGE_WEIGHT and not _is_kept(remark, setting):
        return None
    kind, heading = topics.kind_of(remark), topics.subject_heading(remark)
    claim = Claim(
        text=remark.text,
        spans=(_span(event, remark.start, remark.end),),
        kind=kind,
        speaker=event.speaker,
        valid_at=remark.valid_at,
        topic=heading if setting.to_assistant else setting.speaker,
        section=SECTIONS.get(kind, "Other") if setting.to_assistant else heading,
        weight=round(weight, 3),
        lasting=weight >= PAGE_WEIGHT and topics.is_lasting(remark, kind),
    )
    return _in_context(slotted(claim), event, remark)


def _is_kept(remark: Remark, setting: Setting) -> bool:
    if not worth.is_statement(remark, setting):
        return False
    return worth.is_told(remark) if setting.to_assistant else worth.is_dense(remark, setting, worth.weights())


def _in_context(claim: Claim, event: Event, remark: Remark) -> Claim:
    """Which noun an "it" stands for cannot be told safely, but what the talk was about can."""
    if not remark.about:
        return claim
    span = _span(event, *remark.about)
    phrase = re.sub(r"^(?:[Mm]y|[Oo]ur) ", "their ", one_line(span.quote))
    phrase = re.sub(r"^(?:An?|The|Some) (?=[a-z])", lambda match: match[0].lower(), phrase)
    if remark.quoted:
        text = claim.text.replace(" said: “", f" said, talking about {phrase}: “", 1)
    else:
        text = f"{claim.text[:-1]} (talking about {phrase})."
    return replace(claim, text=text, spans=(*claim.spans, span))


def _span(event: Event, start: int, end: int) -> Span:
    return Span(event.id, start, end, event.text[start:end])
