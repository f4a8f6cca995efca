"""The errors that memfs raises on purpose. Each names its cause, and a remedy where there is one."""


class MemfsError(Exception):
    """Something that the caller can act on: `message` is the cause, and `hint` the remedy."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message, hint)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.message} {self.hint}".strip()


class NotFoundError(MemfsError):
    """An id, page, task or key names nothing in this vault."""


class TooLargeError(MemfsError):
    """Input is past a stated limit of size or nesting."""


class ConflictError(MemfsError):
    """A file has changed since the caller last saw it."""


class ProviderError(MemfsError):
    """A chat or embedding model could not be reached, or gave nothing usable. Trying later may work."""


class StorageError(MemfsError):
    """The vault could not be read or written: a full disk, a read-only folder, a lock that is never freed."""
