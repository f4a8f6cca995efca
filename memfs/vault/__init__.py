"""The vault's files: where they are, and how they are written without losing anything."""

from memfs.vault.folder import Vault

__all__ = ["Vault"]
