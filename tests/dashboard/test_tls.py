"""The dashboard as a team reaches it: in Chromium, over HTTPS, through nginx, from `memfs serve --allow-host`."""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager

import pytest
from dashboard.looking import button, expect, sign_in, toast
from serving import eventually, started

from memfs import Memory
from memfs.server.hub import Hub

pytestmark = pytest.mark.slow

NGINX = shutil.which("nginx", path=f"{os.environ.get('PATH', '')}{os.pathsep}/usr/sbin")
# The first server passes the browser's host name on. The second sends its own target, as nginx does by default.
SETTINGS = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    access_log off; ssl_certificate cert.pem; ssl_certificate_key key.pem;
    client_body_temp_path a; proxy_temp_path b; fastcgi_temp_path c; uwsgi_temp_path d; scgi_temp_path e;
    server {{
        listen 127.0.0.1:{port} ssl default_server;
        location / {{ proxy_pass {target}; proxy_set_header Host $http_host; }}
    }}
    server {{ listen 127.0.0.1:{port} ssl; server_name plain.test; location / {{ proxy_pass {target}; }} }}
}}
"""


@contextmanager
def reverse_proxy(target, folder):
    """Yields its port."""
    certify = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=memory.test -keyout key.pem -out cert.pem"
    subprocess.run(certify.split(), cwd=folder, check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (folder / "nginx.conf").write_text(SETTINGS.format(port=port, target=target))
    with subprocess.Popen([NGINX, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as nginx:
        try:
            eventually(lambda: (folder / "nginx.pid").exists() or nginx.poll() is not None)
            assert nginx.poll() is None
            yield port
        finally:
            nginx.terminate()


@pytest.mark.skipif(not (NGINX and shutil.which("openssl")), reason="nginx or openssl is not installed")
def test_a_member_signs_in_reads_and_writes_behind_a_tls_proxy(launch, tmp_path):
    hub = Hub(tmp_path / "hub")
    hub.add_account("ana", "user", {})  # she is fictional
    with Memory(hub.vault("ana")) as memory:
        memory.remember("The ferry leaves at noon.", pinned=True)
    key, names = hub.issue_key("ana")[0], ("memory.test", "plain.test")
    with (
        started("--hub", hub.root, "--workers", 1, *(f"--allow-host={name}" for name in names)) as (url, _),
        reverse_proxy(url, tmp_path) as port,
        launch(args=[f"--host-resolver-rules=MAP * 127.0.0.1:{port}", "--no-proxy-server"]) as chromium,
    ):
        page, asked = chromium.new_page(ignore_https_errors=True), []
        page.on("request", lambda request: asked.append(request.url))
        for name in names:
            page.goto(f"https://{name}/")
            sign_in(page, key)
            expect(page.locator("main")).to_contain_text("The ferry leaves at noon.")
            button(page, "Add a fact").click()
            page.get_by_label("New fact").fill(f"The hub answers at {name}.")
            page.keyboard.press("Enter")
            expect(toast(page)).to_contain_text("Added:")
        assert all(address.startswith("https://") and key not in address for address in asked)
        assert page.goto("https://unlisted.test/").status == 403
    with Memory(hub.vault("ana")) as memory:
        assert {f"The hub answers at {name}." for name in names} <= {fact.text for fact in memory.facts()}
