"""The first release's names for `memfs.tasks`."""

from memfs.tasks import Canvas, Step, Task

__all__ = ["Canvas", "Step", "Task"]
