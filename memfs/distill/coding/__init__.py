"""The local distiller for coding work. It reads the shape of a conversation, and quotes rather than rewrites."""

from memfs.distill.coding.extraction import extract

__all__ = ["extract"]
