"""The agent's commit messages. One that repairs something, and says what was wrong, is a cause with its fix."""

import re
from collections.abc import Iterator

from memfs.distill.coding.causes import is_cause, is_upkeep
from memfs.distill.coding.claims import AGENT, FOR_A_PAGE, FOR_RECALL, claim
from memfs.distill.coding.exchanges import Call
from memfs.distill.coding.prose import as_sentence, is_whole, length, sentences_of, stands_alone
from memfs.records import Claim

COMMITS = re.compile(r"\bgit (?:-C \S+ )?commit\b")
HEREDOC = re.compile(r"<<-? ?['\"]?(\w{1,20})['\"]?[^\n]{0,200}\n")
QUOTED = re.compile(r"""(?:-a?m|--message)[ =](?:"((?:[^"\\$]|\\.)*)"|'([^']*)')""")
PREFIX = re.compile(r"^[a-z]+(?:\([^()]{1,40}\))?!?: ")
THROWAWAY = re.compile(r"/tmp|mktemp|git init")


def commit_message(call: Call) -> str:
    """Empty unless the call made a commit that is meant to stay."""
    command = call.action.command
    if not (commits := COMMITS.search(command)) or not call.worked or THROWAWAY.search(command):
        return ""
    return _message(command[commits.end() :]).strip()


def from_commit(call: Call) -> Iterator[Claim]:
    first, _, rest = commit_message(call).partition("\n")
    if length(subject := PREFIX.sub("", first)) < 3 or not is_whole(subject):
        return
    told = [each for each in sentences_of(rest)[:2] if not each.label and not each.block and not each.depth]
    body = told if told and stands_alone(told[0].text) else []
    spans = [call.span_of(first), *(call.span_of(rest[each.start : each.end]) for each in body)]
    problem = " ".join(as_sentence(each.text) for each in body)
    if body and is_cause(body[0].text) and not is_upkeep(subject):
        yield claim(f"{problem} Fix: {as_sentence(subject)}", "cause", FOR_A_PAGE, AGENT, *spans)
    else:
        yield claim(f"{as_sentence(subject)} {problem}".strip(), "fact", FOR_RECALL, AGENT, *spans)


def _message(arguments: str) -> str:
    heredoc = HEREDOC.search(arguments)
    parts = [double or single for double, single in QUOTED.findall(arguments[: heredoc.start() if heredoc else None])]
    if heredoc:
        parts.append(arguments[heredoc.end() :].partition(f"\n{heredoc[1]}")[0])
    return "\n\n".join(parts)
