"""The local distiller for chat: rules and word lists, with no model."""

from memfs.distill.chat.extraction import extract

__all__ = ["extract"]
