"""From a stretch of conversation to claims."""

from collections.abc import Iterator

from memfs.distill.chat import topics
from memfs.distill.chat import words as w
from memfs.distill.chat.instructions import instruction
from memfs.distill.chat.language import is_english
from memfs.distill.chat.remarks import Remark, Setting, remarks
from memfs.distill.chat.voice import own_sentences
from memfs.distill.statements import slotted
from memfs.records import Claim, Event, Extraction, Span, Window
from memfs.text.tokens import one_line

UNNAMED = "The user"
SECTIONS = {"profile": "About", "preference": "Preferences", "plan": "Plans", "event": "Events"}


def extract(window: Window) -> Extraction:
    """The claims in the window's fresh messages. Only what people wrote is read."""
    claims: list[Claim] = []
    skipped = {}
    for event, setting in settings(window):
        if is_english(event.text):
            claims += map(slotted, _claims(event, setting))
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
            yield Claim(
                text=f"{order.text}.",
                spans=(_span(event, start, end),),
                kind="instruction",
                speaker=event.name or "user",
                topic="Instructions",
                weight=0.9 if order.lasting else 0.4,
                lasting=order.lasting,
            )
        else:
            plain.append((start, end))
    for remark in remarks(event, plain, setting):
        if any(map(w.is_specific, remark.words)) and (
            remark.subject or remark.names or any(c.isdigit() for c in remark.said)
        ):
            yield _claim(event, remark, setting)


def _claim(event: Event, remark: Remark, setting: Setting) -> Claim:
    kind, heading = topics.kind_of(remark), topics.subject_heading(remark)
    clean = not remark.quoted and not remark.leans and bool(remark.subject)
    return Claim(
        text=remark.text,
        spans=(_span(event, remark.start, remark.end),),
        kind=kind,
        speaker=event.name or "user",
        valid_at=remark.valid_at,
        topic=heading if setting.to_assistant else setting.speaker,
        section=SECTIONS.get(kind, "Other") if setting.to_assistant else heading,
        weight=0.6 if clean and kind != "fact" else 0.3,
        lasting=clean and topics.is_lasting(remark, kind),
    )


def _span(event: Event, start: int, end: int) -> Span:
    return Span(event.id, start, end, event.text[start:end])
