"""Asking for a window's facts, a batch at a time."""

import logging
from collections.abc import Iterator, Sequence

from memfs.distill import coding
from memfs.pages.templating import render
from memfs.providers.chat import Chat, CutOffError, field, object_of
from memfs.records import Claim, Extraction, Window
from memfs.store import Store
from memfs.writer.checks import SECTIONS, WEIGHTS, checked, summary
from memfs.writer.passages import Passage, batches

MOST_FACTS = 24  # of one batch
MOST_HINTS = 20  # titles, and keys, that the model is asked to reuse
TEXT = {"type": "string"}
# The quote comes before the fact, so that the model words the fact from it.
FACT = object_of(
    message={"type": "integer"},
    quote=TEXT,
    fact=TEXT,
    kind={"type": "string", "enum": list(SECTIONS)},
    worth={"type": "string", "enum": list(WEIGHTS)},
    topic=TEXT,
    subject=TEXT,
    attribute=TEXT,
    value=TEXT,
    holds={"type": "string", "enum": ["one", "many", "ended"]},
)
REPLY = object_of(facts={"type": "array", "items": FACT, "maxItems": MOST_FACTS}, summary=TEXT)

log = logging.getLogger("memfs")


class ModelDistiller:
    def __init__(self, store: Store, chat: Chat) -> None:
        self._store, self._chat = store, chat

    def extract(self, window: Window) -> Extraction:
        """Raises `ProviderError` unless every batch was answered, and the window then stays waiting."""
        claims: list[Claim] = []
        skipped: dict[str, str] = {}
        for batch in batches(window):
            claims += self._claims(batch, window.owner, skipped)
        cited = {claim.spans[0].source for claim in claims}
        skipped = {id: reason for id, reason in skipped.items() if id not in cited}
        return Extraction((*claims, *_from_calls(window)), skipped)

    def _claims(self, batch: Sequence[Passage], owner: str | None, skipped: dict[str, str]) -> list[Claim]:
        titles, keys = self._in_use(batch[0].event.project)
        instructions = render(self._store.vault, "distill-instructions.txt.j2")
        text = render(self._store.vault, "distill-messages.txt.j2", passages=batch, titles=titles, keys=keys)
        try:
            reply = self._chat.reply(instructions, text, REPLY)
        except CutOffError:
            if len(batch) == 1:
                raise
            middle = len(batch) // 2
            return self._claims(batch[:middle], owner, skipped) + self._claims(batch[middle:], owner, skipped)
        if not isinstance(proposals := reply.get("facts"), list):
            raise self._chat.unusable()
        claims: dict[tuple[str, str], Claim] = {}
        for proposal in proposals[: 2 * MOST_FACTS]:
            claim = checked(proposal, batch, owner, titles)
            if isinstance(claim, Claim):
                claims.setdefault((claim.spans[0].source, claim.text), claim)
            else:
                log.debug("Dropped a model's fact, as %s: %s", claim, field(proposal, "fact"))
                skipped |= dict.fromkeys(_named(proposal, batch), "the model's facts failed their checks")
        kept = list(claims.values())
        return [*kept, *filter(None, [summary(field(reply, "summary"), kept, batch[0].event.time)])]

    def _in_use(self, project: str | None) -> tuple[list[str], list[str]]:
        """Names alone, without values: a model would offer those as facts again."""
        facts = [fact for fact in self._store.index.facts.latest(400) if fact.project in (None, project)]
        titles = dict.fromkeys(fact.topic for fact in facts if fact.topic and not fact.project)
        keys = dict.fromkeys(fact.key for fact in facts if fact.key and fact.mode != "many")
        return list(titles)[:MOST_HINTS], list(keys)[:MOST_HINTS]


def _named(proposal: object, batch: Sequence[Passage]) -> list[str]:
    number = proposal.get("message") if isinstance(proposal, dict) else None
    return [passage.event.id for place, passage in enumerate(batch, 1) if place == number]


def _from_calls(window: Window) -> Iterator[Claim]:
    """Commands that worked and commit messages are read by rule, so that tool traffic is never sent."""
    if calls := {event.id for event in window.events if event.kind == "tool_call" and event.id in window.fresh}:
        yield from (claim for claim in coding.extract(window).claims if claim.spans[0].source in calls)
