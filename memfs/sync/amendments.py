"""What a saved transcript means: a message in other words is amended, and its original stays."""

from collections.abc import Iterator

from memfs.pages import transcript
from memfs.records.changes import Change
from memfs.records.ledger import MASK
from memfs.sync.edits import Reading


def amendments(reading: Reading) -> Iterator[Change]:
    index, entries = reading.index, reading.base.entries if reading.base else {}
    blocks = [block for block in transcript.blocks_of(reading.text) if block.text != MASK]
    amended = index.events.amendments(block.id for block in blocks)
    edited = {block.id for block in blocks if not entries.get(block.id, "").startswith(f"{block.mark}.")}
    events = index.events.many(edited | amended.keys())
    for block in blocks:
        if not (event := events.get(block.id)):
            continue
        versions = [event, *amended.get(event.id, ())]
        shown = next((each.text for each in reversed(versions) if transcript.says(block, each.text)), None)
        if block.id not in edited:
            # The page is back at an earlier revision. As with bullets, that undoes what was done on this device.
            if shown is None or not versions[-1].clock.endswith(f"-{reading.pages.store.vault.device}"):
                continue
        elif block.id not in entries and (event.kind.startswith("tool") or shown is not None or MASK in event.text):
            continue  # without a revision, only words that it never had are an edit; or the copy predates a purge
        text = block.text + versions[-1].text[transcript.SHOWN :] if shown is None else shown
        if not transcript.says(block, versions[-1].text) and reading.editor.amend(event, text):
            yield Change("amended", reading.page.path, event.id)
