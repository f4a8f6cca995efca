"""The check of a wiki's paragraphs: each beside only what it cites. Until it has passed, no page shows it."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from memfs.pages.templating import render
from memfs.providers.chat import NUMBER, TEXT, field, list_of, object_of, one_of
from memfs.records import Record
from memfs.store import Store, wikis
from memfs.store.wikis import Paragraph
from memfs.text.ids import make_id
from memfs.text.tokens import estimate_tokens
from memfs.writer.checking import VERDICTS, rejection, verdicts_in
from memfs.writer.controls import CONTROLS, mixed
from memfs.writer.receipts import fault_in
from memfs.writer.stages import Piece, Prompt, Reply, Taken
from memfs.writer.wiki.drafting import LONGEST, evidence_of
from memfs.writer.wiki.material import Source, stored

SCHEMA = object_of(verdicts=list_of(object_of(line=NUMBER, verdict=one_of(*VERDICTS), wording=TEXT)))


class Draft(NamedTuple):
    paragraph: Paragraph
    sources: list[Source]


def waiting(projects: Collection[str], store: Store) -> Iterator[Piece[Draft]]:
    for each in (each for each in wikis.drafts(store.index) if each.record.body["project"] in projects):
        draft = _draft(store, each)
        tokens = estimate_tokens(each.text) + sum(source.tokens for source in draft.sources)
        yield Piece(draft, (each.record.id,), tokens, run=each.record.body["page"])


def prompt(store: Store, drafts: Sequence[Draft]) -> Prompt:
    by_id = {draft.paragraph.record.id: draft for draft in drafts}
    order = mixed(list(by_id), "".join(draft.paragraph.text for draft in drafts))
    lines = [
        (by_id[each].paragraph.text, [(source.label, source.text) for source in by_id[each].sources])
        if isinstance(each, str)
        else (CONTROLS[each].line, [("The user said", CONTROLS[each].said)])
        for each in order
    ]
    return Prompt(render(store.vault, "write-wiki-check.txt.j2", lines=lines), {"lines": order})


def take(store: Store, reply: Reply) -> Taken:
    verdicts, trusted = verdicts_in(reply)
    records = []
    for each in (each for each in wikis.drafts(store.index) if each.record.id in verdicts):
        body = {"project": each.record.body["project"], "of": each.record.id}
        body |= _verdict(_draft(store, each), verdicts[each.record.id]) if trusted else rejection("untrusted")
        records.append(Record(id=make_id("l", "proof", each.record.id), type="proof", target=each.id, body=body))
    store.append(records)
    dropped = sum(each.body["verdict"] == "unsupported" for each in records)
    return Taken(kept=len(records) - dropped, dropped=dropped, untrusted=not trusted, noun="Paragraphs")


def _draft(store: Store, paragraph: Paragraph) -> Draft:
    return Draft(paragraph, list(filter(None, (stored(store.index, id) for id in paragraph.cites))))


def _verdict(draft: Draft, given: object) -> dict[str, str]:
    verdict, wording = field(given, "verdict").lower(), field(given, "wording")
    if verdict != "softer":
        return {"verdict": verdict}
    fault = fault_in(wording, evidence_of(draft.sources, draft.paragraph.text), longest=LONGEST)
    return rejection("wording") if fault else {"verdict": verdict, "text": wording}
