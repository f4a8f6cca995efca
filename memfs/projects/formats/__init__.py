"""One document of an attached folder, as passages to search and cite. Nothing in it is fetched, included or run."""

from memfs.projects.formats.document import Document, Heading, Piece
from memfs.projects.formats.names import is_document, largest
from memfs.projects.formats.reader import Reader

__all__ = ["Document", "Heading", "Piece", "Reader", "is_document", "largest"]
