"""What the tombstones mean for one line of a log."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from typing import Any

from memfs.purge.masking import Phrases, Range, everywhere, masked
from memfs.records import Record
from memfs.records.ledger import MASK
from memfs.store.capture import purged_name
from memfs.text.ids import ID
from memfs.vault.refs import PREVIEW

Line = dict[str, Any]
OWN_WORDS = ("text", "subject", "attribute", "value", "previous", "outline", "topic", "section", "project", "speaker")
# A purged text may itself be a time or an id, and must not spoil the lines that hold the same one.
STRUCTURE = (
    "id", "v", "type", "kind", "role", "time", "clock", "replaces", "node_id", "result_ref", "amends",
    "source", "said_at", "valid_at", "event", "view", "with", "page", "overrules", "origin", "mode",
)  # fmt: skip
WORDLESS = ("purge", "rev", "distilled")


class Tombstones:
    def __init__(self, records: Iterable[Record], holders: dict[str, str]) -> None:
        """`holders` gives, for a step's node_id, the event or ref that has its text."""
        self.facts: set[str] = set()
        self.spans: defaultdict[str, set[Range]] = defaultdict(set)
        self.clocks: dict[str, str] = {}
        self._holders = holders
        for record in records:
            self.facts.add(record.target)
            for source, start, end in record.body["spans"]:
                self.spans[source].add((start, end))
                self.clocks[source] = record.clock

    def refs(self) -> list[str]:
        return sorted(name for name in self.spans if name[:1] == "r" and ID.fullmatch(name))

    def nodes(self) -> list[str]:
        return list(self._holders)

    def covers(self, span: Line) -> bool:
        return any(start < len(span["quote"]) and end > 0 for start, end in self._in_span(span))

    def survivors(self, line: Line) -> Iterator[str]:
        """Purged words that this line still has, as after a merge with an older clone."""
        for holder, name, ranges in self._places(line):
            pieces = (holder[name][max(start, 0) : max(end, 0)] for start, end in ranges)
            found = [piece for piece in pieces if masked(piece, [(0, len(piece))]) != piece]
            # A topic or a key is masked in its record, and is no quote to look for elsewhere.
            yield from found if name in ("text", "quote") else [MASK] * len(found)

    def apply(self, line: Line, phrases: Phrases, sessions: set[str], names: Container[str]) -> Line:
        """`sessions` held the words, and those in `names` are also named after them."""
        if line.get("type") not in WORDLESS:
            self._mask_places(line, phrases, sessions)
        for holder, key in ((line, "session"), (line, "target"), (line.get("body"), "session")):
            if isinstance(holder, dict) and isinstance(holder.get(key), str) and holder[key] in names:
                holder[key] = purged_name(holder[key])
        if line.get("type") in WORDLESS:
            return line
        changed: Line = everywhere(line, phrases.mask, STRUCTURE)
        return changed | {"target": line["target"]} if ID.fullmatch(str(line.get("target"))) else changed

    def _mask_places(self, line: Line, phrases: Phrases, sessions: set[str]) -> None:
        for holder, name, ranges in self._places(line):
            holder[name] = masked(holder[name], ranges)
        if line.get("type") == "fold" and line.get("target") in sessions and isinstance(line.get("body"), dict):
            line["body"]["text"] = MASK  # it lists single words of the output, so the task folds anew
        if isinstance(line.get("title"), str) and line.get("session") in sessions:
            line["title"] = phrases.mask_words(line["title"])

    def _places(self, line: Line) -> Iterator[tuple[Line, str, list[Range]]]:
        """Each string of the line that tombstones cover, with the ranges in it."""
        body = line.get("body")
        if isinstance(line.get("text"), str):
            yield line, "text", self._in_event(line)
        elif isinstance(body, dict) and line.get("type") not in WORDLESS:
            purged = line.get("target") in self.facts
            yield from (
                (body, name, [(0, len(body[name]))]) for name in OWN_WORDS if purged and isinstance(body.get(name), str)
            )
            for span in body.get("spans", ()) if line.get("type") == "fact" else ():
                yield span, "quote", [(0, len(span["quote"]))] if purged else self._in_span(span)

    def _in_span(self, span: Line) -> list[Range]:
        source = str(span["source"])
        ranges = self.spans.get(self._holders.get(source, source), ())
        return [(start - span["start"], end - span["start"]) for start, end in ranges]

    def _in_event(self, line: Line) -> list[Range]:
        text, amended = line["text"], line.get("amends", "")
        if amended in self.spans and MASK not in text and str(line.get("clock")) < self.clocks[amended]:
            return [(0, len(text))]  # made from the words, by someone who had not seen the purge
        if not line.get("size"):
            return list(self.spans.get(line["id"], ()))
        # The event holds only the head and the tail of an output that has a file.
        shift, tail = len(text) - line["size"], len(text) - PREVIEW
        ranges = self.spans.get(line.get("result_ref", ""), ())
        return [(s, min(e, PREVIEW)) for s, e in ranges] + [(max(s + shift, tail), e + shift) for s, e in ranges]
