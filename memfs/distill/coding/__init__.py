"""The local distiller for coding work. Pages get recurring commands, the person's rules, and causes with fixes."""

from memfs.distill.coding.extraction import extract

__all__ = ["extract"]
