"""Commands that work. One run weighs little; a command that recurs across conversations adds up to a page."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from memfs.distill.chat.words import listed
from memfs.distill.coding.exchanges import Call, Exchange, span
from memfs.distill.coding.notes import AGENT, note
from memfs.distill.coding.wording import cue, length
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
    r"run|tests?|build|lint|fmt|format|check|typecheck|vet|clippy|deploy|migrate|generate|install|dev|serve|start|"
    r"make|just|rake|tox|nox|pytest|rspec|gradlew|mvn|verify|compile|bench|release|up"
)
ONE_OFF = re.compile(r"(?<![a-z])(?:debug|repro\w*|scratch|tmp|temp)(?![a-z])| -o | run \./")
OCCASION = re.compile(
    r" (?:to (?:verify|check|see|confirm|ensure|make sure|find)|again|after|before|one more|once)\b.*"
)
SHELL_BLOCK = re.compile(r"^```(?:bash|sh|zsh|shell|console)\n([^`]{1,600})```", re.M)
SHELL_LINE = re.compile(r"^(?:\$ )?(\S[^\n#]{3,120}?)(?: {1,40}#[^\n]*)?$", re.M)
ADVICE = re.compile(r"\b(?:run|running|use|with|via)[ :]+[`\"]([^`\"\n]{5,120})[`\"]", re.I)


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
        purpose = _purpose(call)
        text = f"{purpose}: `{command}` (run by the agent)." if purpose else f"The agent ran `{command}`."
        claim = note(text, "command", weight, AGENT, call.span_of(command), *_proof(call))
        yield replace(claim, attribute="command", value=command, mode="many")
    programs = {_program(command) for command in runs}
    for command, (cited, speaker) in advised.items():
        if command not in runs and length(command) >= 2 and _weight(command, 1, advised=False) >= 0.3:
            who = "The agent" if speaker == AGENT else "The user"
            claim = note(
                f"{who} said to run `{command}`.",
                "command",
                0.3 + 0.22 * (_program(command) in programs),
                speaker,
                cited,
            )
            yield replace(claim, attribute="command", value=command, mode="many")


def _weight(command: str, runs: int, advised: bool) -> float:
    if ONE_TEST.search(command) or length(command) > 6 or ONE_OFF.search(command) or command.count("/") > 1:
        return 0.1
    # Run again and again in one conversation, a script is as likely a throwaway; a task is the project's.
    task = bool(TASK.search(" ".join(word for word in command.split()[:3] if "/" not in word[2:])))
    return 0.15 + task * (0.15 + 0.07 * min(runs - 1, 3)) + 0.22 * advised


def _program(command: str) -> str:
    return " ".join(command.split()[:2])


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


def _advised(found: Sequence[Exchange]) -> dict[str, tuple[Span, str]]:
    """Commands that someone named as the thing to run."""
    advised = {}
    for event in (event for exchange in found for event in (exchange.prompt, exchange.report) if event):
        text = event.text[:10_000]
        shown = [line for block in SHELL_BLOCK.finditer(text) for line in SHELL_LINE.finditer(text, *block.span(1))]
        for match in [*ADVICE.finditer(text), *(shown if event.role == "assistant" else ())]:
            if commands_in(match[1]) == [match[1]]:
                speaker = AGENT if event.role == "assistant" else event.speaker
                advised[match[1]] = (span(event, *match.span(1)), speaker)
    return advised


def _purpose(call: Call) -> str:
    """The agent's description of the call, where that call did this one thing."""
    described = call.arguments.get("description")
    if not isinstance(described, str) or len(commands_in(call.command)) > 1:
        return ""
    purpose = OCCASION.sub("", " ".join(described[:200].split())).rstrip(".")
    first = purpose.partition(" ")[0]
    imperative = first.istitle() and not first.endswith(("ing", "ed", "s")) and first not in ("Final", "Quick", "Full")
    return purpose if imperative and 2 <= length(purpose) <= 10 else ""


def _proof(call: Call) -> tuple[Span, ...]:
    result = call.result
    if not (result and result.node_id):
        return ()
    quote = result.text[:80].partition("\n")[0]
    return (Span(result.node_id, 0, len(quote), quote),)
