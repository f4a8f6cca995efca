"""Short-term memory: tool output goes to the vault, a small canvas stays in the context, and a skill may remain."""

from memfs.tasks.drawing import Canvas
from memfs.tasks.steps import Step
from memfs.tasks.task import Task

__all__ = ["Canvas", "Step", "Task"]
