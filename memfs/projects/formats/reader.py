"""Reads documents, and keeps a library that hangs, swells or crashes from taking memfs with it."""

import json
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from threading import Lock, Timer
from time import monotonic
from typing import Any, Self

from memfs.errors import MemfsError, TooLargeError
from memfs.projects.formats.document import Document, Heading, Piece
from memfs.projects.formats.names import MIB, format_of

HERE = Path(__file__).resolve().parent
START = "import sys; sys.path[:] = sys.argv[1:]; from memfs.projects.formats.child import serve; serve({}, {})"


class Reader:
    """`seconds` is the cap for one file, and `memory` the bytes that the child process may take."""

    def __init__(self, seconds: float = 30, memory: int = 2**30) -> None:
        self._seconds, self._memory = seconds, memory
        self._child: subprocess.Popen[bytes] | None = None
        self._turn = Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def read(self, path: str, data: bytes) -> Document:
        """`path` is from the attached folder. Raises MemfsError with the reason why the file is skipped."""
        from memfs.projects.formats.cutting import document_of

        if not (kind := format_of(path)):
            raise MemfsError("It is no document.")
        if path.lower().endswith(".doc"):
            raise MemfsError("It is in Word's old format.", "Save it as .docx.")
        if len(data) > kind.largest:
            raise TooLargeError(f"It is larger than {kind.largest // MIB} MiB.")
        if not kind.apart:
            return document_of(kind.module, path, data)
        with self._turn:
            found = self._ask(json.dumps([kind.module, path, len(data)]).encode() + b"\n" + data)
        if "error" in found:
            raise MemfsError(*found["error"])
        pieces, headings = (Piece(**each) for each in found["pieces"]), (Heading(**each) for each in found["headings"])
        return Document(found["title"], tuple(pieces), tuple(headings), tuple(found["links"]))

    def close(self) -> None:
        child, self._child = self._child, None
        if child:
            with suppress(OSError), child:  # closing its input fails if it left some unread
                child.kill()

    def _ask(self, request: bytes) -> Any:
        if not self._child or self._child.poll() is not None:
            self.close()
            self._child = self._started()
        child, deadline, answer = self._child, monotonic() + self._seconds, b""
        assert child.stdin and child.stdout
        timer = Timer(self._seconds, child.kill)
        timer.start()
        try:
            with suppress(OSError):
                child.stdin.write(request)
                child.stdin.flush()
                answer = child.stdout.readline()
        finally:
            timer.cancel()
            if not answer.endswith(b"\n") or monotonic() >= deadline:
                self.close()
        if answer.endswith(b"\n"):
            return json.loads(answer)
        if monotonic() >= deadline:
            raise TooLargeError(f"It took longer than {self._seconds:g} s.")
        raise MemfsError(f"It is damaged, or needs more than {self._memory / 2**30:g} GiB.")

    def _started(self) -> subprocess.Popen[bytes]:
        """It imports from where this process does, but not from the working directory, which may be anyone's."""
        folders = [each for each in sys.path if Path(each).is_absolute() and Path(each).resolve() != Path.cwd()]
        command = [sys.executable, "-I", "-c", START.format(self._seconds, self._memory), *folders, HERE.parents[2]]
        pipe = subprocess.PIPE
        return subprocess.Popen(list(map(str, command)), stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, cwd=HERE)
