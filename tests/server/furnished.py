"""Fictional vaults for the code and writer screens, and for their routes."""

from projects.repos import commit, kiln, working
from standin import Model, fact, write
from vaults import fictional_decision, said, talk

from memfs.integrations.hooks.handlers import handle
from memfs.integrations.hooks.protocol import read_signal

LOADING = """\
from kiln.firing import fire_load


class Shelf:
    def stack_high(self):
        return fire_load("porcelain")


def plan(shelf: Shelf):
    shelf.stack_high()
    shelf.stack_high()


def blind(thing):
    thing.stack_high()


fire_load("test tile")
"""
CAUSE = "`fire_load` ran short because the thermocouple lags by a minute."
COMPLAINT = "The payment callback keeps retrying and the provider refunds orders twice. Why?"
KEPT, SOFTENED, FALSE = "The user keeps bees.", "The user may move to Porto.", "The user owns a quince orchard."


def attach_kiln(memory, parent, files=None):
    """`fire_load` has callers, a callee, and a reason of each kind."""
    repo = kiln(parent)
    commit(repo, "Load the shelves", {"kiln/loading.py": LOADING, "tools/plan.py": "def plan(): ...", **(files or {})})
    old, new = "def fire_load(clay):\n    return PEAK", "def fire_load(clay):\n    return PEAK / ramp_rate(clay)"
    edit = "Edit", {"file_path": "/elsewhere/kiln/kiln/firing.py", "old_string": old, "new_string": new}
    memory.add(working("2026-02-10T10:00Z", "The firing ends too soon.", edit, reply=CAUSE), "short", project="kiln")
    memory.remember("`fire_load` returns hours, not minutes.", project="kiln")
    write(memory, Model(fact(CAUSE, "thermocouple lags", kind="cause", worth="useful"), summary=False))
    memory.attach(repo)
    return repo


def write_with_faults(memory, more=""):
    """The check passes one line, softens one and rejects one, and code drops another. Two end in `more`."""
    memory.add([said(f"I keep bees. {more}"), said("I might move to Porto."), said(f"I like quince. {more}")], "chat")
    kept, false, sure = (f"{KEPT} {more}".strip(), f"{FALSE} {more}".strip(), "The user will move to Porto.")
    proposed = fact(kept, "I keep bees"), fact(sure, "move to Porto"), fact(false, "I like quince")
    invented = fact("The user sails.", "I sail", anyway=True)
    write(memory, Model(*proposed, invented, verdicts={sure: SOFTENED, false: "unsupported"}, summary=False))


def decide(memory):
    """A decision that `COMPLAINT` names, among other work on its project. It is the project's last conversation."""
    for day, subject in enumerate(("invoice fonts", "ledger exports", "tax rounding", "login timeouts"), 10):
        memory.add(talk(f"2026-02-{day}", f"The {subject} look odd.", "Mended."), subject, project="billing")
    ids = memory.add(fictional_decision(), "decision", project="billing")
    memory.distill()
    return ids


def hook(memory, session, prompt=None):
    """What the hook tells a conversation in the project: with a prompt, or else at its start."""
    (folder := memory.path.parent / "billing").joinpath(".git").mkdir(parents=True, exist_ok=True)
    event = {"hook_event_name": "UserPromptSubmit", "prompt": prompt} if prompt else {"hook_event_name": "SessionStart"}
    return handle(memory.path, read_signal("claude-code", event | {"session_id": session, "cwd": str(folder)})).context
