"""What a person or an agent does to facts. A file edit, a command and the dashboard all come through here."""

from memfs.editing.editor import Editor

__all__ = ["Editor"]
