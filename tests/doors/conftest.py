import pytest
from doors.agents import Agent, settle


@pytest.fixture(autouse=True)
def no_real_client(monkeypatch):
    """These would lead out of the temporary home, to the settings of whoever runs the tests."""
    for name in ("CLAUDE_CONFIG_DIR", "CLAUDE_PROJECT_DIR", "CODEX_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def root(tmp_path, home, monkeypatch):
    monkeypatch.setenv("APPDATA", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))
    folder = tmp_path / "Ada's $vault; `x` é"
    yield folder
    settle(folder)


@pytest.fixture
def agent(memory, tmp_path):
    return Agent(memory.path, tmp_path / "billing")
