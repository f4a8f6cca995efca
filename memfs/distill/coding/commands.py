"""The project's own commands that worked. One reaches a page when it recurs in other conversations."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from memfs.distill.coding.claims import AGENT, claim
from memfs.distill.coding.exchanges import Call, Exchange
from memfs.distill.coding.prose import is_whole, length
from memfs.english.lexicon import verb_forms
from memfs.english.words import AUXILIARIES, listed
from memfs.records import Claim, Span

LONGEST = 120
# What an agent uses to look around, in any project.
EVERYDAY = listed("""
    [ apply_patch awk basename cat cd chmod command cp curl cut date diff dirname do done du echo else env eval exit
    export false fd fi file find for gh git glab grep head hg if jj jq kill less ln ls lsof mkdir mktemp mv nl od
    open perl pkill printf ps pwd read readlink rg rm rmdir sed set sleep sort source stat tail tar tee test then
    touch tr tree true type uniq unzip wc wget which while xargs xxd
""")
PLUMBING = re.compile(r" (?:[12&]?>>?|\|(?!\|)|\|\|) ?.*")
SETTING = re.compile(r"[A-Z_][A-Z0-9_]*=\S*")
UNREPEATABLE = re.compile(
    r"""[`$"'\\(){}<]|(?:^|[ =])(?:/|~|\.\./)| -[ce] | --?(?:help|version|h)\b|\[redacted|\[cut"""
)


# One test, one folder, or a closer look at the output.
PART = re.compile(r"::|\b[Tt]est[A-Z_]\w| \S*\w/|/\w+\.\w| -(?:v|k|t|o|run)\b| --(?:filter|grep)\b")
OCCASION = re.compile(r" (?:to|again|after|before|with|for|on|once|one)\b.*")
# Over conversations, these add up to a page's weight in the second, and in the fifth.
WHOLE, PARTIAL = 0.3, 0.13


def from_commands(found: Sequence[Exchange], fresh: frozenset[str]) -> Iterator[Claim]:
    runs: dict[str, list[Call]] = {}
    for call in (call for exchange in found for call in exchange.calls if call.worked and call.event.id in fresh):
        for command in commands_in(call.action.command):
            runs.setdefault(command, []).append(call)
    for command, calls in runs.items():
        call = min(calls, key=lambda call: len(call.action.command))
        text = f"{purpose}: `{command}`." if (purpose := _purpose(call)) else f"`{command}` works in this project."
        weight = PARTIAL if PART.search(command) else WHOLE
        ran = claim(text, "command", weight, AGENT, call.span_of(command), *_proof(call))
        yield replace(ran, attribute="command", value=command, mode="many")


def _purpose(call: Call) -> str:
    """The agent's description of the call, without its occasion, where that call did this one thing."""
    purpose = OCCASION.sub("", " ".join(call.action.purpose[:200].split())).rstrip(".:")
    first = purpose.partition(" ")[0]
    imperative = first.istitle() and "base" in verb_forms(first.lower()) and first.lower() not in AUXILIARIES
    alone = len(commands_in(call.action.command)) == 1
    return purpose if imperative and alone and 2 <= length(purpose) <= 8 and is_whole(purpose) else ""


def commands_in(line: str) -> list[str]:
    """The project's own commands in a shell line, without the pipes and redirections around them."""
    if len(line) > 500 or "\n" in line or "/tmp" in line:
        return []
    commands = []
    for part in re.split(r" && |; ", line):
        command = PLUMBING.sub("", " ".join(part.split()))
        command = re.sub(r"^(?:time|timeout \d+\w?) ", "", command)
        program = next((word for word in command.split() if not SETTING.fullmatch(word)), "")
        usable = re.fullmatch(r"[a-z.][\w./-]*", program) and program not in EVERYDAY
        if usable and len(command) <= LONGEST and not UNREPEATABLE.search(command):
            commands.append(command)
    return list(dict.fromkeys(commands))


def _proof(call: Call) -> tuple[Span, ...]:
    result = call.result
    if not (result and result.node_id):
        return ()
    quote = result.text[:80].partition("\n")[0]
    return (Span(result.node_id, 0, len(quote), quote),)
