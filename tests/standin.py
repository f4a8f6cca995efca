"""A scripted stand-in for a model. It answers each job from its prompt, and runs as a command too."""

import json
import re
import sys

from memfs.writer.controls import CONTROLS

FALSE = {control.said for control in CONTROLS if not control.holds}


def fact(text, *quotes, kind="profile", worth="lasting", **more):
    """What the stand-in reads wherever it meets the first quote. Other facts are named by their text."""
    return {"fact": text, "quotes": quotes, "kind": kind, "worth": worth, **more}


class Model:
    def __init__(self, *facts, verdicts=None, pages=None, merges=None, outdated=None, account=None, summary=True):
        self.facts, self.verdicts, self.pages, self.merges = list(facts), verdicts or {}, pages or {}, merges or {}
        self.outdated, self.account, self.summary, self.prompts = outdated or {}, account, summary, []

    def __call__(self, prompt):
        self.prompts.append(prompt)
        answers = {
            "Read the": self.read,
            "Each numbered": self.check,
            "File the": self.file,
            "Arrange each": self.arrange,
        }
        opening = prompt.partition("<memfs-job>\n")[2]
        return next((answer for words, answer in answers.items() if opening.startswith(words)), self.portray)(prompt)

    def read(self, prompt):
        lines = re.findall(r"^\[(\d+)\] (.*)", prompt, re.M)
        labels = {text: label for label, text in re.findall(r"^(F\d+) \(.*?\) (.*)", prompt, re.M)}
        met = [each for each in self.facts if any(each["quotes"][0] in line for _, line in lines) or each.get("anyway")]
        labels = {each["fact"]: f"N{number}" for number, each in enumerate(met, 1)} | labels
        facts = [
            each
            | {
                "id": f"N{number}",
                "quotes": [
                    {"line": next((int(n) for n, line in lines if quote in line), 1), "quote": quote}
                    for quote in each["quotes"]
                ],
                "replaces": [labels[text] for text in each.get("replaces", ()) if text in labels],
                "narrows": labels.get(each.get("narrows"), ""),
                "repeats": labels.get(each.get("repeats"), ""),
            }
            for number, each in enumerate(met, 1)
        ]
        return {"facts": facts, "conversations": [{"conversation": 1} | self.account] if self.account else []}

    def check(self, prompt):
        verdicts = []
        for number, text, rest in re.findall(r"^(\d+)\. (.*)((?:\n.+)*)", prompt, re.M):
            given = "unsupported" if any(said in rest for said in FALSE) else self.verdicts.get(text, "supported")
            known = given in ("supported", "unsupported", "no conflict")
            verdicts.append({
                "line": int(number), "verdict": given.replace("no conflict", "supported") if known else "softer",
                "wording": "" if known else given,
                "conflicts": [] if given == "no conflict" else list(map(int, re.findall(r"^Rival (\d+)", rest, re.M))),
            })  # fmt: skip
        return {"verdicts": verdicts}

    def file(self, prompt):
        pages = {}
        for number, text in re.findall(r"^(\d+)\. (.*)", prompt, re.M):
            pages.setdefault(self.pages.get(text, "Life"), []).append(int(number))
        off = pages.pop("", [])
        return {"pages": [{"title": title, "facts": facts} for title, facts in pages.items()], "off": off}

    def arrange(self, prompt):
        return {"pages": [self._page(at, page) for at, page in enumerate(prompt.split("\n# Page ")[1:], 1)]}

    def portray(self, prompt):
        return {"about": [int(number) for number in re.findall(r"^(\d+)\. ", prompt, re.M)]}

    def _page(self, number, page):
        facts = {text: int(n) for n, text in re.findall(r"^(\d+)\. \(.*?\) (.*)", page, re.M)}
        outdated = [(facts[a], facts[b]) for a, b in self.outdated.items() if a in facts and b in facts]
        left = {text: n for text, n in facts.items() if n not in dict(outdated)}
        merges = {text: parts for text, parts in self.merges.items() if all(part in left for part in parts)}
        lines = [{"facts": [left[part] for part in parts], "wording": text} for text, parts in merges.items()]
        lines += [
            {"facts": [n], "wording": ""} for text, n in left.items() if not any(text in p for p in merges.values())
        ]
        first = next(iter(left))
        return {
            "page": number, "outdated": [{"fact": old, "by": new} for old, new in outdated],
            "sections": [{"heading": "About", "lines": lines}],
            "summary": f"In short: {first[0].lower()}{first[1:]}" if self.summary else "",
            "summary_facts": [left[first]],
        }  # fmt: skip


def write(memory, model):
    """Do every job that waits, as an agent would."""
    from memfs import writing
    from memfs.memory import workspace_of

    told = []
    while job := writing.next_job(workspace_of(memory)):
        told.append(writing.submit(workspace_of(memory), job.id, model(job.prompt)))
        assert len(told) < 200
    return " ".join(told)


if __name__ == "__main__":
    print(json.dumps(Model(*json.loads(sys.argv[1]))(sys.stdin.read())))
