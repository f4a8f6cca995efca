"""Distilling what waits: with the model where this machine has chosen one, and else by the rules."""

import logging
import random

from memfs.config import MachineSettings
from memfs.distill import pipeline
from memfs.errors import MemfsError, ProviderError
from memfs.records.progress import Progress
from memfs.store import Store
from memfs.vault import problems

MODEL_PART = "model distiller"  # what `status` calls it
STRETCH = 60  # events recorded together: a failure wastes few calls that were paid for
PATIENCE = 10  # conversations in a row without a usable reply, before the run gives up

log = logging.getLogger("memfs")


def distill_waiting(store: Store, settings: MachineSettings, progress: Progress | None = None) -> int:
    """Return how many facts were recorded."""
    if settings.distiller == "model":
        return _with_model(store, settings, progress)
    recorded = pipeline.distill(store, progress=progress)
    problems.clear(store.vault.root, MODEL_PART)  # what a model failed on waits no longer
    return recorded


def _with_model(store: Store, settings: MachineSettings, progress: Progress | None) -> int:
    """Like `pipeline.distill`. What the model fails on stays waiting, and `status` says why."""
    from memfs.providers.chat import SET_UP, ReplyError, chat_for
    from memfs.writer.distiller import ModelDistiller

    if not (chat := chat_for(settings)):
        raise MemfsError("The distiller `model` needs a chat model.", SET_UP)
    extract, waiting = ModelDistiller(store, chat).extract, store.index.events.pending()
    sessions, total = list(waiting), sum(waiting.values())
    recorded = done = in_a_row = 0
    failure = None
    while sessions and in_a_row < PATIENCE:
        # Conversations that always fail gather at the front, so after a failure the next is drawn at random.
        session = sessions.pop(random.randrange(len(sessions)) if in_a_row else 0)
        try:
            for window in pipeline.windows(store, session, STRETCH):
                if progress:
                    progress("Distilling", done, max(done, total))
                recorded += pipeline.record(store, window, extract(window), f"model {chat.model}")
                done, in_a_row = done + len(window.fresh), 0
        except ProviderError as error:
            # A bad reply is about one conversation; any other failure would meet them all.
            failure, in_a_row = error, in_a_row + 1 if isinstance(error, ReplyError) else PATIENCE
    if failure:
        problems.record(store.vault.root, MODEL_PART, failure)
        log.warning("%s Nothing is lost: the next distill tries again.", failure)
    else:
        problems.clear(store.vault.root, MODEL_PART)
    return recorded
