import re
from pathlib import Path
from textwrap import dedent

import pytest

from memfs.projects.code import CodeGraph
from memfs.projects.listing import listing

SAMPLES = Path(__file__).with_name("samples")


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


@pytest.fixture(params=sorted(path.stem for path in SAMPLES.iterdir()))
def sample(request):
    """The files of a small project, in each language."""
    text = (SAMPLES / f"{request.param}.txt").read_text("utf-8")
    return dict(re.findall(r"^--- (\S+)\n(.*?)(?=^--- |\Z)", text, re.M | re.S))
