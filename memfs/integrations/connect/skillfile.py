"""An accepted skill, copied to where a client finds its skills."""

import json
import re
from pathlib import Path

from memfs.errors import MemfsError, StorageError
from memfs.integrations.connect.clients import Client
from memfs.markdown import frontmatter, inline
from memfs.tasks.skills import Skill
from memfs.text.ids import fingerprint
from memfs.vault import files

NAME = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*")
LONGEST_NAME, LONGEST_DESCRIPTION = 64, 1024
SEAL = re.compile(r"(.*)<!-- Installed by memfs: (\w+) -->\s*", re.S)
# As it loads a skill, Claude Code runs what follows these, and a skill quotes tools' output.
RUNS = re.compile(r"(?<=!)(?=`)|(?<=```)(?=!)")


def install(skill: Skill, client: Client) -> Path:
    """A copy that somebody has changed, or another skill of that name, is never overwritten."""
    if not client.skills:
        raise MemfsError(f"{client.name} has no folder of skills.", "Add the skill in its settings.")
    if skill.status != "accepted":
        state = "was rejected" if skill.status == "rejected" else "is a draft"
        raise MemfsError(f"{skill.name} {state}.", f"Read it, and run `memfs skills accept {skill.name}`.")
    if not NAME.fullmatch(skill.name) or len(skill.name) > LONGEST_NAME:
        raise MemfsError(
            f"No client takes the name `{skill.name}`.", "Rename its folder, with a-z, digits and hyphens."
        )
    path = client.skills / skill.name / "SKILL.md"
    stored = files.read(path)
    sealed = SEAL.fullmatch((stored or b"").decode(errors="replace"))
    if stored is not None and not (sealed and fingerprint(sealed[1], length=8) == sealed[2]):
        raise MemfsError(f"{path} is not as memfs left it.", "Move or delete it, and run this again.")
    text = _for_a_client(skill)
    if not files.replace(path, f"{text}<!-- Installed by memfs: {fingerprint(text, length=8)} -->\n".encode(), stored):
        raise StorageError(f"{path} changed meanwhile.", "Run this again.")
    return path


def _for_a_client(skill: Skill) -> str:
    """Other properties could grant tools or add hooks, and links lead nowhere outside the vault."""
    body = inline.WIKILINK.sub(r"\1", frontmatter.body_of(skill.text)).replace("\r\n", "\n")
    description = json.dumps(skill.description[:LONGEST_DESCRIPTION] or skill.name, ensure_ascii=False)
    return f"---\nname: {skill.name}\ndescription: {description}\n---\n{RUNS.sub(' ', body).strip()}\n\n"
