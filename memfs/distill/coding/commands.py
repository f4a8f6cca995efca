"""Commands that work. A task of the project's, or a command that recurs, reaches a page."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from memfs.distill.coding.exchanges import Call, Exchange, span
from memfs.distill.coding.notes import AGENT, note
from memfs.distill.coding.wording import balanced, cue, length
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
ONE_TEST = re.compile(
    r"::|\b[Tt]est[A-Z_]\w|[_.](?:test|spec)\.\w| (?:-k|-t|-run|--filter|--grep|--tests)[ =]|\w\.\w+:\d"
)
TASK = cue(
    r"run|tests?|build|lint|fmt|format|check|typecheck|vet|clippy|deploy|\w*migrat\w+|generate|codegen|install|dev|"
    r"serve|start|make|just|rake|tox|nox|pytest|rspec|gradlew|mvn|verify|compile|bench|release|up"
)
PART = re.compile(r" \S*\w/|/\w+\.\w| \w+\.(?!py\b)\w+$| -v\b|(?: --\S+){3}")  # of the project, or a closer look at it
ONE_OFF = re.compile(r"(?<![a-z])(?:debug|repro\w*|scratch|tmp|temp)(?![a-z])| -o | run \./")
OCCASION = re.compile(
    r" (?:to (?:verify|check|see|confirm|ensure|make sure|find)|again|after|before|one more|once)\b.*"
)
SHELL_BLOCK = re.compile(r"^```(?:bash|sh|zsh|shell|console)\n([^`]{1,600})```", re.M)
SHELL_LINE = re.compile(r"^(?:# ([^\n]{5,80})\n)?(?:\$ )?([^\s#][^\n#]{3,120}?)(?: {1,40}# ?([^\n]*))?$", re.M)
ADVICE = re.compile(r"\b(?:run|running|use|with|via)[ :]+[`\"]([^`\"\n]{5,120})[`\"]", re.I)


class _Advice(NamedTuple):
    cited: Span
    speaker: str
    purpose: str


def from_commands(found: Sequence[Exchange], fresh: frozenset[str]) -> Iterator[Claim]:
    runs: dict[str, list[Call]] = {}
    for call in (call for exchange in found for call in exchange.calls):
        if call.event.id in fresh and call.result and not call.failed:
            for command in commands_in(call.command):
                runs.setdefault(command, []).append(call)
    advised = _advised(found)
    for command, calls in runs.items():
        call = min(calls, key=lambda call: len(call.command))
        weight = _weight(command, len(calls), command in advised)
        purpose = _purpose(call) or (advised[command].purpose if command in advised else "")
        text = f"{purpose}: `{command}` (run by the agent)." if purpose else f"The agent ran `{command}`."
        claim = note(text, "command", weight, AGENT, call.span_of(command), *_proof(call))
        yield replace(claim, attribute="command", value=command, mode="many")
    programs = {_program(command) for command in runs}
    for command, advice in advised.items():
        if command not in runs and length(command) >= 2 and _weight(command, 1, advised=bool(advice.purpose)) >= 0.3:
            who = "agent" if advice.speaker == AGENT else "user"
            text = f"The {who} said to run `{command}`."
            if advice.purpose:
                text = f"{advice.purpose}: `{command}` (given by the {who})."
            weight = 0.3 + 0.24 * bool(advice.purpose or _program(command) in programs)
            claim = note(text, "command", weight, advice.speaker, advice.cited)
            yield replace(claim, attribute="command", value=command, mode="many")


def _weight(command: str, runs: int, advised: bool) -> float:
    if ONE_TEST.search(command) or length(command) > 6 or ONE_OFF.search(command) or command.count("/") > 1:
        return 0.1
    # Run again and again in one conversation, a script is as likely a throwaway; a task is the project's.
    words = [word for word in command.split() if not SETTING.fullmatch(word)]
    task = bool(TASK.search(" ".join(word for word in words[:3] if "/" not in word[2:])))
    if task and not PART.search(command):
        return 0.56 + 0.02 * min(runs - 1, 3) + 0.08 * advised
    return 0.15 + task * (0.15 + 0.07 * min(runs - 1, 3)) + 0.22 * advised


def _program(command: str) -> str:
    return " ".join([word for word in command.split() if not SETTING.fullmatch(word)][:2])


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


def _advised(found: Sequence[Exchange]) -> dict[str, _Advice]:
    """Commands that someone named as the thing to run, each with the comment that says what for."""
    advised = {}
    for event in (event for exchange in found for event in (exchange.prompt, exchange.report) if event):
        text = event.text[:10_000]
        speaker = AGENT if event.role == "assistant" else event.speaker
        named = [(match.span(1), "") for match in ADVICE.finditer(text)]
        for block in SHELL_BLOCK.finditer(text if speaker == AGENT else ""):
            named += [(line.span(2), line[3] or line[1] or "") for line in SHELL_LINE.finditer(text, *block.span(1))]
        for place, comment in named:
            cited = span(event, *place)
            if commands_in(cited.quote) == [cited.quote]:
                advised[cited.quote] = _Advice(cited, speaker, _as_purpose(comment))
    return advised


def _purpose(call: Call) -> str:
    """The agent's description of the call, where that call did this one thing."""
    described = call.arguments.get("description")
    return _as_purpose(described) if isinstance(described, str) and len(commands_in(call.command)) == 1 else ""


def _as_purpose(words: str) -> str:
    purpose = OCCASION.sub("", " ".join(words[:200].split())).rstrip(".:")
    first = purpose.partition(" ")[0]
    imperative = first.istitle() and "base" in verb_forms(first.lower()) and first.lower() not in AUXILIARIES
    return purpose if imperative and 2 <= length(purpose) <= 10 and balanced(purpose) else ""


def _proof(call: Call) -> tuple[Span, ...]:
    result = call.result
    if not (result and result.node_id):
        return ()
    quote = result.text[:80].partition("\n")[0]
    return (Span(result.node_id, 0, len(quote), quote),)
