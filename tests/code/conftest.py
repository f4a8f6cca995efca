from textwrap import dedent

import pytest

from memfs.projects.code import CodeGraph
from memfs.projects.listing import listing


class Folder:
    """A real folder, and its graph."""

    def __init__(self, root):
        self.root = root
        self.graph = CodeGraph(root.parent / "cache" / "code.db")
        root.mkdir()

    def write(self, files):
        for path, content in files.items():
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_bytes(content if isinstance(content, bytes) else dedent(content).encode())
        return self.update()

    def update(self):
        return self.graph.update(self.root, listing(self.root))


@pytest.fixture
def folder(tmp_path):
    made = Folder(tmp_path / "harbour")
    yield made
    made.graph.close()
