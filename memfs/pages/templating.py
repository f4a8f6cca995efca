"""Templates: the package's, unless the vault's `memfs-templates/` has its own. Those run in a sandbox."""

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from memfs.errors import MemfsError
from memfs.markdown.escape import escape
from memfs.text.times import day
from memfs.text.unicode import decoded
from memfs.vault import Vault, files

if TYPE_CHECKING:
    from jinja2 import Template

PACKAGE = Path(__file__).parent.parent
# An installed package holds the templates. In a clone they stand beside it.
PACKAGED = PACKAGE / "templates" if (PACKAGE / "templates").is_dir() else PACKAGE.parent / "templates"
OVERRIDES = "memfs-templates"
LONGEST_TEMPLATE = 64 * 1024


def template_text(vault: Vault, name: str) -> str:
    own = files.read(vault.file(f"{OVERRIDES}/{name}"))
    if own and len(own) > LONGEST_TEMPLATE:
        raise MemfsError(f"{OVERRIDES}/{name} is larger than {LONGEST_TEMPLATE // 1024} KiB.", "Shorten it.")
    return decoded(own).text if own else _packaged(name)


def render(vault: Vault, name: str, **values: Any) -> str:
    """The filter `text` makes stored text inert, and `day` spells a time as `10 Jun 2026`."""
    text = template_text(vault, name)
    try:
        return _compiled(text, trusted=text == _packaged(name)).render(values)
    except Exception as error:
        if text == _packaged(name):
            raise
        raise MemfsError(f"{OVERRIDES}/{name} failed: {error}.", "Mend that template, or remove it.") from error


@lru_cache
def _packaged(name: str) -> str:
    return (PACKAGED / name).read_text("utf-8")


@lru_cache(maxsize=32)
def _compiled(text: str, trusted: bool) -> "Template":
    from jinja2 import Environment, StrictUndefined
    from jinja2.sandbox import ImmutableSandboxedEnvironment

    environment = (Environment if trusted else ImmutableSandboxedEnvironment)(
        undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True
    )
    environment.filters |= {"text": lru_cache(maxsize=2048)(escape), "day": day}
    return environment.from_string(text)
