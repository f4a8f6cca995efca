"""The local distiller for chat: rules and two small linear models, with no language model."""

from memfs.distill.chat.extraction import extract

__all__ = ["extract"]
