"""Shortcuts that spare a command a slow import must give what that import would."""

import platformdirs
import pytest
import yaml

from memfs import config


@pytest.mark.parametrize("given", [None, "", "/elsewhere"])
def test_the_own_folders_are_the_platforms(monkeypatch, given):
    monkeypatch.delenv("MEMFS_HOME")
    for name in ("XDG_CONFIG_HOME", "XDG_STATE_HOME"):
        monkeypatch.delenv(name, raising=False) if given is None else monkeypatch.setenv(name, given)
    assert config.config_folder() == platformdirs.user_config_path("memfs")
    assert config.state_folder() == platformdirs.user_state_path("memfs")


@pytest.mark.parametrize(
    "more", ["", "# owner: Sam\r\n", "owner: Sam\n", "# a\rowner: Sam\n", "# a\u2028owner: Sam\n", "format: 1\n"]
)
def test_settings_are_read_as_yaml_reads_them(memory, root, more):
    path = root / "copy.yaml"
    path.write_bytes((root / config.SETTINGS_FILE).read_bytes() + more.encode())
    assert config.read_yaml(path) == yaml.safe_load(path.read_bytes())
