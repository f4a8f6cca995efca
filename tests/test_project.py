"""The docs and the example vault agree with the code."""

import inspect
import re
import shlex
import subprocess
import sys
import sysconfig

import pytest
from generated import PROJECT, cli_reference
from vaults import tracked

from memfs import Memory

PAGES = [PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md"))]
STALE = "Run `python tests/generated.py`."


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (PROJECT / page).read_text("utf-8"), re.M | re.S)


def test_the_example_vault_is_what_the_demo_writes(cli, root, monkeypatch):
    monkeypatch.setenv("TZ", "XXX+8")
    shown = cli("demo", root).stdout
    assert tracked(root) == tracked(PROJECT / "vault-example"), STALE
    layers = " ".join(re.findall(r"^[ │└├─]*(\w+)  [a-z]-", shown, re.M))
    assert layers.endswith("persona scene fact event step output wiki source source")
    line = int(re.findall(r"tidebook/tides.py:(\d+)\n +def next_high_tide", shown)[0])
    assert "def next_high_tide" in (root / "repositories/tidebook/tidebook/tides.py").read_text().split("\n")[line - 1]
    assert cli("demo", root).stdout == shown
    cli("check")


def test_the_demo_refuses_a_folder_with_files(cli, root):
    root.mkdir()
    (root / "Mine.md").write_text("Mine.")
    assert "not empty" in cli("demo", root, check=False).stderr
    assert list(tracked(root)) == ["Mine.md"]


def test_the_readme_shows_what_its_commands_print(cli, root):
    cli("demo", root)
    printed = (*blocks("README.md", "console"), *blocks("docs/projects.md", "console"))
    sessions = [step for block in printed for step in block.split("$ memfs ")[1:]]
    assert sessions
    for command, _, output in (step.partition("\n") for step in sessions):
        # Doubt grows with the date.
        assert cli(*shlex.split(command)).stdout.replace("[may be out of date] ", "").startswith(output.strip())


@pytest.mark.slow
def test_the_readme_shows_the_demos_page_with_and_without_a_writer(cli, root):
    cli("demo", root, "--no-writer")
    pages = [(vault / "scenes/tidebook.md").read_text("utf-8") for vault in (PROJECT / "vault-example", root)]
    assert blocks("README.md", "markdown") == [re.sub(r"(?s:^.*?\n---\n)| \[\[.*| \^f-.*", "", page) for page in pages]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_python_example_runs(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(blocks(page, "python")[0], {})
    assert "Lisbon" in capsys.readouterr().out


def test_a_clone_that_is_not_installed_writes_pages(root):
    """In the clone's root, Python imports the source in place of what pip installed."""
    libraries = sysconfig.get_paths()["purelib"]  # without `site`, so that no editable install helps
    code = f"import sys; sys.path.append({libraries!r}); import memfs; memfs.Memory.init({str(root)!r}).close()"
    subprocess.run([sys.executable, "-S", "-c", code], cwd=PROJECT, check=True)
    assert "# Persona" in (root / "persona.md").read_text("utf-8")


def test_every_command_is_documented():
    assert (PROJECT / "docs/cli.md").read_text("utf-8") == cli_reference(), STALE


def test_every_public_method_is_documented():
    page = (PROJECT / "docs/python.md").read_text("utf-8")
    public = [name for name, _ in inspect.getmembers(Memory) if not name.startswith("_")]
    assert [name for name in public if not re.search(rf"[`.]{name}[(`]", page)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_in_the_docs_leads_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.S)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings], anchor
