"""The spans that a remembered fact cites. Each is checked against what is stored."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from memfs.editing.editor import Editor
from memfs.errors import MemfsError, NotFoundError, TooLargeError
from memfs.facts.grounding import content
from memfs.records import Event, Record, Span
from memfs.records.facts import LONGEST_FACT
from memfs.store.capture import clean, copy_source, require_text
from memfs.store.resolve import resolve
from memfs.text.ids import make_id

UNQUOTED = "an agent gave this instruction without quoting the user"
MOST_SOURCES = 50
LONGEST_QUOTE = 300  # of a source that is cited whole, its start
RECENT = 2000  # events in which a quote without a source is looked for
ALIKE = {"'": "['’‘]", "’": "['’‘]", "‘": "['’‘]", '"': '["“”]', "“": '["“”]', "”": '["“”]'}


def spans_for(editor: Editor, sources: Iterable[str], quote: str | None) -> list[Span]:
    """`sources` are events, steps, passages or facts. With `quote`, one of them must hold those words."""
    store = editor.store
    require_text(quote=quote)
    names = list(sources) if isinstance(sources, Iterable) and not isinstance(sources, str) else [sources]
    names = [] if sources is None else names
    if len(names) > MOST_SOURCES:
        raise TooLargeError(f"A fact cites at most {MOST_SOURCES} sources.", "Name the ones that matter.")
    if quote and len(quote) > LONGEST_FACT:
        raise TooLargeError(f"A quote has at most {LONGEST_FACT:,} characters.", "Quote the words that matter.")
    ids = [resolve(store.index, name) for name in names]
    facts = [fact for id in ids if id[0] in "fp" and (fact := store.index.facts.holder(f"f{id[1:]}"))]
    events = [_event(editor, id) for id in ids if id[0] not in "fp"]
    spans = {event.id: _start(event) for event in events}
    if quote and quote.strip():
        pattern = re.compile(r"\s+".join(map(_loosely, clean(quote).split())), re.I)
        texts = ((event, store.output(event)) for event in events) if events else _recent(editor)
        found = next(((event, match) for event, text in texts if (match := pattern.search(text))), None)
        if not found:
            where = "the sources given" if events else "the recent conversations"
            raise NotFoundError(f"That quote is not in {where}.", "Copy the words exactly, or leave the quote out.")
        event, match = found
        spans = {event.id: Span(event.node_id or event.id, match.start(), match.end(), match[0])} | {
            id: span for id, span in spans.items() if id != event.id
        }
    return list(dict.fromkeys(chain(spans.values(), *(fact.spans[:1] for fact in facts))))


def reason_to_wait(editor: Editor, text: str, quoted: Span | None = None) -> str | None:
    """An agent may have read an instruction anywhere, so it counts only with the person's own words behind it."""
    if not editor.by:
        return None
    from memfs.distill.authorship import Authorship, is_a_programs, reads_as_an_order

    if quoted and (event := editor.store.index.events.get(quoted.source)) and content(text) & content(quoted.quote):
        typed = event.role == "user" and event.kind in ("message", "statement") and not is_a_programs(event)
        if typed and not Authorship(event.text).doubt(quoted):
            return None
    return UNQUOTED if reads_as_an_order(text) else None


def _recent(editor: Editor) -> Iterator[tuple[Event, str]]:
    """Never a tool's output: a web page must not be able to vouch for a fact."""
    return ((event, event.text) for event in editor.store.index.events.recent_messages(RECENT))


def _loosely(word: str) -> str:
    return "".join(ALIKE.get(character) or re.escape(character) for character in word)


def _start(event: Event) -> Span:
    quote = event.text[:LONGEST_QUOTE]
    return Span(event.node_id or event.id, 0, len(quote), quote)


def _event(editor: Editor, id: str) -> Event:
    """A note can change, so a passage is copied into an event before it is cited."""
    index = editor.store.index
    if place := index.sources.place(id):
        from memfs.projects import excerpts

        return excerpts.copy(editor.store, filter(None, [excerpts.passage(index, place)]))[0]
    if id[0] == "d" and (passage := index.docs.get(id)):
        copier = Editor(editor.store, where=passage.session)
        event = copier.say(passage.text, "note", "noted", copy_source(id))
        done = {"events": [event.id], "by": "none"}
        editor.store.append([Record(id=make_id("l", "copied", id), type="distilled", target=event.session, body=done)])
        return event
    if not (found := index.events.get(id)):
        raise MemfsError(f"{id} is a page, and a fact cannot cite one whole.", "Cite a message, step or passage.")
    return found
