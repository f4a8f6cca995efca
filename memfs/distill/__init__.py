"""From raw events to claims."""

from typing import TYPE_CHECKING

from memfs.config import machine_settings
from memfs.records.progress import Progress
from memfs.vault import problems

if TYPE_CHECKING:
    from memfs.store import Store

MODEL_PART = "model distiller"  # what `status` calls it


def distill_waiting(store: "Store", progress: Progress | None = None) -> int:
    """Distil with the distiller that this machine's settings choose, and return how many facts were recorded."""
    settings = machine_settings()
    if settings.distiller == "model":
        from memfs.distill import model

        return model.distill(store, settings, progress)
    from memfs.distill import pipeline

    recorded = pipeline.distill(store, progress=progress)
    problems.clear(store.vault.root, MODEL_PART)  # what a model failed on waits no longer
    return recorded
