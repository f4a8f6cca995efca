"""Short-term memory: tool output goes to the vault, and a small canvas stays in the context."""

from memfs.offload.drawing import Canvas
from memfs.offload.steps import Step
from memfs.offload.task import Task

__all__ = ["Canvas", "Step", "Task"]
