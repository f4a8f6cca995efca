"""Procedures drafted from finished tasks, in the Agent Skills format."""

from memfs.skills.shelf import Skill

__all__ = ["Skill"]
