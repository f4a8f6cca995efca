"""The child process. It is sent a line of JSON and then a file's bytes, and answers with a line of JSON."""

import faulthandler
import json
import os
import sys
from contextlib import suppress
from dataclasses import asdict
from queue import SimpleQueue
from threading import Thread
from typing import Any

from memfs.errors import MemfsError
from memfs.projects.formats.cutting import document_of

GRACE = 5  # seconds


def serve(seconds: float, memory: int) -> None:
    answers, sys.stdout = sys.stdout, sys.stderr
    requests = SimpleQueue[tuple[str, str, bytes]]()
    Thread(target=_listen, args=[requests], daemon=True).start()
    if sys.platform != "win32":
        import resource

        for kind, most in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_DATA, memory)):
            with suppress(ValueError, OSError):  # macOS refuses, and a lower limit may stand already
                resource.setrlimit(kind, (most, most))
    while True:
        request = requests.get()
        # A library that holds the interpreter's lock keeps `_listen` from seeing that the parent has gone.
        faulthandler.dump_traceback_later(seconds + GRACE, exit=True)
        print(json.dumps(_answer(*request, memory)), file=answers, flush=True)
        faulthandler.cancel_dump_traceback_later()


def _listen(requests: SimpleQueue[tuple[str, str, bytes]]) -> None:
    try:
        for line in sys.stdin.buffer:
            module, path, size = json.loads(line)
            requests.put((module, path, sys.stdin.buffer.read(size)))
    finally:
        os._exit(0)


def _answer(module: str, path: str, data: bytes, memory: int) -> dict[str, Any]:
    try:
        return asdict(document_of(module, path, data))
    except MemfsError as error:
        return {"error": [error.message, error.hint]}
    except ImportError:
        return {"error": ['It needs the extra "documents": pip install ".[documents]".']}
    except MemoryError:
        return {"error": [f"It needs more than {memory / 2**30:g} GiB."]}
    except RecursionError:
        return {"error": ["It is nested too deeply."]}
    except Exception:  # noqa: BLE001  # a parser may raise anything at what it does not expect
        return {"error": ["It is damaged."]}
