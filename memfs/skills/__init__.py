"""Procedures drafted from finished tasks, in the Agent Skills format."""
