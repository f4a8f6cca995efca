"""Every test gets its own home folder, and no embedder unless it asks for one."""

import gc
import os
import subprocess
import sys
import time
from contextlib import closing

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick", max_examples=60, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

# Many containers set this. Each of the tests' thousands of processes would then compile all that it imports.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
os.environ["TZ"] = "UTC"  # in which the frozen vaults were written
if hasattr(time, "tzset"):
    time.tzset()


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="run the durability tests at their full size")


def pytest_xdist_auto_num_workers():
    """One more than the cores, since tests often wait for a server or a process."""
    return (os.cpu_count() or 1) + 1


def pytest_collection_finish():
    """The imported SDKs are so many objects that walking them at each garbage collection slows every test."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture
def size(request):
    """Choose between a quick size and the full one."""
    return lambda quick, full: full if request.config.getoption("--full") else quick


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    for name in [name for name in os.environ if name.startswith("MEMFS_")]:
        monkeypatch.delenv(name)
    # The model is downloaded once for all tests.
    monkeypatch.setenv("HF_HOME", os.environ.get("HF_HOME") or os.path.expanduser("~/.cache/huggingface"))  # noqa: PTH111
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("MEMFS_HOME", str(folder / "memfs-home"))
    monkeypatch.setenv("MEMFS_EMBEDDER", "off")
    return folder


@pytest.fixture(scope="session")
def hubs(tmp_path_factory):
    from hubs import Hubs

    with closing(Hubs(tmp_path_factory)) as made:
        yield made


@pytest.fixture
def root(tmp_path):
    """Where the test's vault is."""
    return tmp_path / "vault"


@pytest.fixture
def memory(root):
    from memfs import Memory

    with Memory.init(root) as opened:
        yield opened


@pytest.fixture
def cli(root):
    """Run `memfs` as a real process on the test's vault. It must succeed unless `check=False`."""

    def run(*arguments, check=True, input=None, cwd=None):
        done = subprocess.run(
            [sys.executable, "-m", "memfs", *map(str, arguments)],
            env=os.environ | {"MEMFS_VAULT": str(root)},
            input=input,
            cwd=cwd,
            capture_output=True,
            encoding="utf-8",
            timeout=300,
        )
        assert not check or done.returncode == 0, done.stderr
        return done

    return run
