"""A fictional repository, and a scripted writer for its wiki."""

import os
import re
import subprocess

from standin import Model

README = """\
# Kiln

Kiln fires pottery on a schedule.

## Releasing

A release is tagged on Fridays, and needs two approvals.

## Cooling

The door stays locked above 80 degrees.
"""
FIRING = '''\
"""Firing."""

PEAK = 1240


def ramp_rate(clay):
    """Stoneware cracks above 150 degrees an hour."""
    return 150


def fire_load(clay):
    return PEAK / ramp_rate(clay)
'''
REASON = (
    "Cap ramp_rate at 150 degrees an hour\n\n"
    "Stoneware mugs cracked at their handles when the kiln heated faster, so never raise the cap for a quicker firing."
)


def git(folder, *arguments, day="2026-03-01T10:00:00+00:00"):
    env = os.environ | {"GIT_AUTHOR_DATE": day, "GIT_COMMITTER_DATE": day}
    command = ["git", "-c", "user.name=Ilse", "-c", "user.email=ilse@example.invalid", "-C", folder, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True, env=env).stdout.strip()


def save(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(text if isinstance(text, bytes) else text.encode())


def commit(folder, message, files, day="2026-03-01T10:00:00+00:00"):
    save(folder, files)
    git(folder, "add", "-A")
    git(folder, "commit", "--allow-empty", "-m", message, day=day)
    return git(folder, "rev-parse", "HEAD")


def kiln(parent):
    (folder := parent / "kiln").mkdir()
    git(folder, "init", "-b", "main")
    commit(folder, "Begin", {"README.md": README, "kiln/firing.py": FIRING.replace("150", "300")}, "2026-02-01T10:00Z")
    commit(folder, REASON, {"kiln/firing.py": FIRING})
    return folder


def working(time, prompt, *calls, reply="Done."):
    """A turn of an agent. A call is a tool and its arguments."""
    messages = [{"role": "user", "content": prompt}]
    for number, (tool, arguments) in enumerate(calls):
        use = {"type": "tool_use", "id": f"call-{time}-{number}", "name": tool, "input": arguments}
        result = {"type": "tool_result", "tool_use_id": use["id"], "content": "ok"}
        messages += [{"role": "assistant", "content": [use]}, {"role": "user", "content": [result]}]
    return [each | {"time": time} for each in (*messages, {"role": "assistant", "content": reply})]


class WikiModel(Model):
    """A paragraph for each source that holds one of its `cues`: the line with that cue, word for word."""

    def __init__(self, *facts, cues=("fires pottery", "is tagged", "stays locked", "cracks above"), **more):
        self.plan = more.pop("plan", {"Overview": ["README.md"], "Firing": ["kiln/"]})
        self.cues, self.extra = cues, more.pop("extra", [])
        super().__init__(*facts, **more)

    def __call__(self, prompt):
        opening = prompt.partition("<memfs-job>\n")[2]
        if not opening.startswith(("Plan the", "Write the")):
            return super().__call__(prompt)
        self.prompts.append(prompt)
        return self._plan(prompt) if opening.startswith("Plan") else self._paragraphs(prompt)

    def _plan(self, prompt):
        pages = [{"question": 0, "title": title, "files": files} for title, files in self.plan.items()]
        questions = re.findall(r"^Question (\d+): (.*)", prompt, re.M)
        return {"pages": pages + [{"question": int(n), "files": [], "words": text} for n, text in questions]}

    def _paragraphs(self, prompt):
        shown = re.findall(r"^Paragraph (\d+)(.*?): (.*)", prompt, re.M)
        paragraphs, removed = [], prompt.partition("# Removed by")[2].partition("# Sources")[0]
        for number, label, text in re.findall(r"^\[(\d+)\] (.*)((?:\n>.*)+)", prompt, re.M):
            for cue in (cue for cue in self.cues if cue in text and cue not in removed):
                line = next(line for line in text.split("\n") if cue in line).strip('>" ')
                old = next((int(n) for n, marks, said in shown if cue in said), 0)
                heading = label.rpartition(" › ")[2] if label.count(" › ") > 1 else ""
                paragraphs.append({"replaces": old, "heading": heading, "sources": [int(number)], "text": line})
        return {"paragraphs": paragraphs + self.extra, "related": [1]}
