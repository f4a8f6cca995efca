"""A real server on loopback, in a thread of the test or as a process."""

import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import httpx

from memfs.server.listening import address_of, server_for


@contextmanager
def serving(app, wait=True, listener=None):
    """Yields the address of an ASGI application. Stopping takes 0.2 s, which a mock need not `wait` for."""
    server = server_for(app)
    listener = listener or socket.create_server(("127.0.0.1", 0))  # the server closes it
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    eventually(lambda: server.started or not thread.is_alive())
    assert server.started
    try:
        yield address_of(listener)
    finally:
        server.should_exit = True
        thread.join(60 if wait else 0)


@contextmanager
def started(*arguments):
    """Yields the address and the process of `memfs serve`, which must stop cleanly."""
    command = [sys.executable, "-m", "memfs", "serve", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process.stderr.readline().split()[-1], process
        finally:
            process.send_signal(signal.SIGINT)
            assert "Traceback" not in process.stderr.read()
    assert process.returncode in (0, -signal.SIGKILL)


def client_of(url, key=None):
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    return httpx.Client(base_url=url, headers=headers, timeout=120, trust_env=False, verify=False)  # it is plain HTTP


def eventually(check, seconds=120):
    """What `check` returns, once that is true."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result
