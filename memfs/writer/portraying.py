"""The third arrange job: which lasting facts make the persona. It is part of cached prompts, so it seldom runs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta

from memfs.index.facts import scope_of
from memfs.pages.persona import WRITTEN, WRITTEN_WORDS, written_words
from memfs.pages.plans import PERSONA_FACTS
from memfs.pages.templating import render
from memfs.providers.chat import NUMBER, items, list_of, object_of
from memfs.records import Fact
from memfs.store import Store
from memfs.text.times import moment_of, stamp
from memfs.writer.stages import (
    Piece,
    Prompt,
    Reply,
    Stage,
    Taken,
    act_on,
    all_numbered,
    as_shown,
    in_order,
    marks,
    misshapen,
)

ROOMY = 250  # words. A fuller persona waits for
ENOUGH_NEW = 5  # so many new facts,
PATIENCE = timedelta(days=7)  # or this long, unless one says who the person is
MOST_NEW, MOST_SEEN = 120, 20  # facts shown beside the persona's own


def waiting(store: Store) -> Iterator[Piece[list[Fact]]]:
    facts = [fact for fact in store.index.facts.lasting(PERSONA_FACTS) if scope_of(fact) is not None]
    standing = [fact for fact in facts if fact.persona or fact.pinned]
    others = [fact for fact in facts if fact.lasting and fact.theme != "" and fact not in standing]
    new, long_ago = [fact for fact in others if fact.persona is None], stamp(moment_of(store.now()) - PATIENCE)
    urgent = any(fact.kind == "profile" or fact.known_from < long_ago for fact in new)
    if (
        new
        and any(fact.job for fact in facts)
        and (urgent or len(new) >= ENOUGH_NEW or written_words(standing) < ROOMY)
    ):
        seen = [fact for fact in others if fact.persona == ""]
        yield Piece(in_order([*standing, *new[:MOST_NEW], *seen[:MOST_SEEN]]), ("persona",), 0)


def prompt(store: Store, pieces: Sequence[list[Fact]]) -> Prompt:
    (facts,) = pieces
    text = render(store.vault, "write-persona.txt.j2", facts=facts, words=WRITTEN_WORDS - 50)  # less links and headings
    return Prompt(text, {"facts": marks(facts)})


def take(store: Store, reply: Reply) -> Taken:
    """Each part's first choices go in first, so that no part crowds out the others."""
    if not any(isinstance(reply.data.get(part), list) for part in WRITTEN):
        raise misshapen(f"it has none of {', '.join(WRITTEN)}")
    facts = as_shown(store, reply.shown["facts"])
    wanted = [
        (place, part, fact)
        for part in WRITTEN
        for place, fact in enumerate(all_numbered(facts, items(reply.data, part)))
    ]
    chosen = {fact.id: fact for fact in facts if fact and fact.pinned}
    for _, part, fact in sorted(wanted, key=lambda each: each[0]):
        placed = replace(fact, persona=part)
        if fact.id not in chosen and written_words([*chosen.values(), placed]) <= WRITTEN_WORDS:
            chosen[fact.id] = placed
    parts = {fact.id: (chosen[fact.id].persona or "") if fact.id in chosen else "" for fact in facts if fact}
    changed = [fact for fact in facts if fact and fact.persona != parts[fact.id]]
    store.append(each for fact in changed for each in act_on(reply.job, "place", fact, persona=parts[fact.id]))
    return Taken()


PORTRAY = Stage("persona", "arrange", object_of(**dict.fromkeys(WRITTEN, list_of(NUMBER))), waiting, prompt, take)
