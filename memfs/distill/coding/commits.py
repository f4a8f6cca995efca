"""The agent's commit messages. One that repairs something, and says what was wrong, is a cause with its fix."""

import re
from collections.abc import Iterator

from memfs.distill.coding.causes import is_cause, is_reasoned_fix, is_upkeep
from memfs.distill.coding.claims import AGENT, FOR_A_PAGE, FOR_RECALL, claim
from memfs.distill.coding.exchanges import Call
from memfs.distill.coding.prose import as_sentence, is_whole, length, sentences_of, stands_alone
from memfs.records import Claim

COMMITS = re.compile(r"\bgit (?:-C \S+ )?commit\b")
HEREDOC = re.compile(r"<<-? ?['\"]?(\w{1,20})['\"]?[^\n]{0,200}\n")
QUOTED = re.compile(r"""(?:-a?m|--message)[ =](?:"((?:[^"\\$]|\\.)*)"|'([^']*)')""")
PREFIX = re.compile(r"^[a-z]+(?:\([^()]{1,40}\))?!?: ")
THROWAWAY = re.compile(r"/tmp|mktemp|git init")


def from_commit(call: Call) -> Iterator[Claim]:
    command = call.action.command
    if not (commits := COMMITS.search(command)) or not call.worked or THROWAWAY.search(command):
        return
    first, _, rest = _message(command[commits.end() :]).strip().partition("\n")
    if length(subject := PREFIX.sub("", first)) < 3 or not is_whole(subject):
        return
    body = [each for each in sentences_of(rest)[:1] if not each.label and stands_alone(each.text)]
    spans = [call.span_of(first), *(call.span_of(rest[each.start : each.end]) for each in body)]
    whole = " ".join(map(as_sentence, [subject, *(each.text for each in body)]))
    if body and is_cause(body[0].text) and not is_upkeep(subject):
        yield claim(f"{as_sentence(body[0].text)} Fix: {as_sentence(subject)}", "cause", FOR_A_PAGE, AGENT, *spans)
    else:
        reasoned = body and is_reasoned_fix(body[0].text) and not is_upkeep(subject)
        yield claim(whole, "cause" if reasoned else "fact", FOR_A_PAGE if reasoned else FOR_RECALL, AGENT, *spans)


def _message(arguments: str) -> str:
    heredoc = HEREDOC.search(arguments)
    parts = [double or single for double, single in QUOTED.findall(arguments[: heredoc.start() if heredoc else None])]
    if heredoc:
        parts.append(arguments[heredoc.end() :].partition(f"\n{heredoc[1]}")[0])
    return "\n\n".join(parts)
