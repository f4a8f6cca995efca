"""Running a command, with its output read as it comes."""

import codecs
import os
import shlex
import shutil
import signal
import subprocess
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from memfs.tasks.digest import SHOWN_WHOLE
from memfs.tasks.skim import CHUNK

NOT_FOUND, NOT_EXECUTABLE, SIGNALLED = 127, 126, 128  # as shells report them
SHELL_SIGNS = set(" \t\n|&;<>()$`*?")


@dataclass(frozen=True, slots=True, kw_only=True)
class Ran:
    exit_code: int
    node_id: str
    result_ref: str
    text: str  # the output, or its digest
    exact: bytes | None = None  # a small output, as the command wrote it


class Command:
    """A program and its arguments, or one line for the shell."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)
        self.in_shell = len(words) == 1 and bool(set(words[0]) & SHELL_SIGNS) and not shutil.which(words[0])
        self.line = words[0] if self.in_shell else shlex.join(words)
        self.exit_code = 0
        self.start = b""  # enough bytes for any output that is shown whole

    def output(self) -> Iterator[str]:
        """Run it. Standard output and error come interleaved, as on a terminal."""
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        for data in self._bytes():
            self.start += data[: 4 * SHOWN_WHOLE + 1 - len(self.start)]
            yield decoder.decode(data)
        yield decoder.decode(b"", final=True)

    def _bytes(self) -> Iterator[bytes]:
        command = self.line if self.in_shell else self.words
        try:
            process = subprocess.Popen(command, shell=self.in_shell, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        except OSError as error:
            missing = isinstance(error, FileNotFoundError)
            self.exit_code = NOT_FOUND if missing else NOT_EXECUTABLE
            yield f"{self.words[0]}: {'command not found' if missing else error.strerror}\n".encode(errors="replace")
            return
        with _signals_to(process), process:
            while process.stdout and (data := os.read(process.stdout.fileno(), CHUNK)):
                yield data
        self.exit_code = process.returncode if process.returncode >= 0 else SIGNALLED - process.returncode


@contextmanager
def _signals_to(process: "subprocess.Popen[bytes]") -> Iterator[None]:
    """An interrupt ends the command, not memfs, so that the output so far is kept."""
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    before = {number: signal.signal(number, lambda number, _: process.send_signal(number)) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
