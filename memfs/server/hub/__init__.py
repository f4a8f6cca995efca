"""A hub: many vaults, and the registry of who may read them."""

from memfs.server.hub.folder import Hub

__all__ = ["Hub"]
