"""What was written to be read later: commit messages, pull requests and plans."""

import re
from collections.abc import Iterator
from itertools import takewhile

from memfs.distill.coding import wording
from memfs.distill.coding.exchanges import PLAN, Call, span
from memfs.distill.coding.notes import AGENT, credited, note
from memfs.distill.coding.prose import Block, Piece, blocks
from memfs.distill.coding.statements import Statement, statements
from memfs.distill.coding.wording import cue, length, substance
from memfs.records import Claim, Event

WRITES = re.compile(r"\b(?:git (?:-C \S+ )?commit|(?:gh pr|glab mr) create|jj (?:commit|describe)|hg commit)\b")
HEREDOC = re.compile(r"<<-? ?['\"]?(\w+)['\"]?\n")
OPTION = r" (?:-a?m|--message|--title|--body|--description|-t|-b)[ =]"
QUOTED = re.compile(rf"""{OPTION}(?:"(?!\$\()((?:[^"\\]|\\.){{1,5000}})"|'([^']{{1,5000}})')""", re.S)
THROWAWAY = re.compile(r"\bgit init\b|\bcd /tmp\b|\bmktemp\b")
TRAILER = re.compile(r"[\w-]+-(?:by|id)|Generated with|Refs|Closes", re.I)
PREFIX = re.compile(r"^[a-z]+(?:\([^()]{1,40}\))?!?: ")
REPAIR = cue(r"^(?:fix\w*|prevent|correct|avoid|stop)|bug")
PLAN_PREFIX = re.compile(r"^(?:implementation )?plan ?[:–—-] ", re.I)
UPKEEP = re.compile(r"(?:fix|update|address|clean up)\b.{0,40}(?:\b(?:issues|tests?|comments|docs?)|\.md)\b", re.I)
AIM = cue(r"goals?|summary|decision|insight")
PURPOSE = cue(r"context|goals?|summary|overview|problem|background|motivation|why|decisions?|approach|rationale")


def from_call(call: Call) -> Iterator[Claim]:
    plan = call.arguments.get("plan")
    if isinstance(plan, str):
        approved = call.result is not None and not call.failed
        for text, weight, piece in _plan(plan, 0):
            cited = call.span_of(plan[piece.start : piece.end])
            source = "plan" if approved else "proposed plan"
            yield note(credited(text, source), "decision", weight - 0.04 * (not approved), AGENT, cited)
    elif (writes := WRITES.search(call.command)) and not call.failed and not THROWAWAY.search(call.command):
        source = "pull request" if "create" in writes[0] else "commit message"
        yield from _commit(call, _message(call.command[writes.end() :]), source)


def from_plan(prompt: Event) -> Iterator[Claim]:
    """A plan that comes back as a prompt was written by the agent and approved by the user."""
    if opener := PLAN.match(prompt.text):
        for text, weight, piece in _plan(prompt.text, opener.end()):
            yield note(credited(text, "plan"), "decision", weight, AGENT, span(prompt, piece.start, piece.end))


def _message(arguments: str) -> str:
    heredoc = HEREDOC.search(arguments)
    before = arguments[: heredoc.start()] if heredoc else arguments
    parts = [double or single for double, single in QUOTED.findall(before[:20_000])]
    if heredoc:
        parts.append(arguments[heredoc.end() :].partition(f"\n{heredoc[1]}")[0])
    return "\n\n".join(parts)


def _commit(call: Call, message: str, source: str) -> Iterator[Claim]:
    first = message.strip().partition("\n")[0]
    subject = wording.sentence(PREFIX.sub("", first))
    if not 3 <= length(subject) <= 25 or not wording.balanced(subject):
        return
    body = [
        block
        for block in blocks(message, message.index(first) + len(first))
        if block.sentences and not TRAILER.match(block.label or block.text)
    ]
    text, spans = subject, [call.span_of(first)]
    for piece in _opening_lines(body):
        if length(text) + length(piece.text) > 60:
            break
        text += " " + wording.sentence(piece.text)
        spans.append(call.span_of(message[piece.start : piece.end]))
    weight = 0.47 + 0.1 * (len(spans) > 1) + substance(text) - 0.1 * wording.is_chore(subject)
    kind = "cause" if REPAIR.search(first) and len(spans) > 1 else "change"
    yield note(credited(text, source), kind, weight, AGENT, *spans)


def _opening_lines(body: list[Block]) -> list[Piece]:
    """The first paragraph, which says why; failing that, the first items of a list."""
    paragraphs = [block for block in body if block.kind == "paragraph" and not block.text.endswith(":")]
    pieces = (
        body[0].sentences
        if paragraphs and paragraphs[0] is body[0]
        else [block.sentences[0] for block in body[:3] if not block.label]
    )
    return list(takewhile(lambda piece: wording.balanced(piece.text) and not piece.text.endswith(":"), pieces))


def _plan(text: str, start: int) -> Iterator[tuple[str, float, Piece]]:
    found = blocks(text, start)
    title = next((PLAN_PREFIX.sub("", block.label) for block in found if block.kind == "heading"), "")
    purpose = [block for block in found if PURPOSE.search(block.heading) and block.heading != title]
    said = sorted(statements(purpose, text), key=_promise, reverse=True)
    for rank, statement in enumerate(said[:4]):
        weight = 0.56 + substance(statement.text) - 0.14 * min(rank, 2) - 0.2 * bool(UPKEEP.match(title))
        titled = f"“{title}”: {wording.lowered(statement.text)}" if 0 < length(title) <= 12 else statement.text
        yield titled, weight, Piece(statement.text, statement.start, statement.end)


def _promise(statement: Statement) -> float:
    """A plan's goal, or the sentence that opens it, says more than its details."""
    aim = AIM.search(f"{statement.signposts} {statement.block.heading}")
    opens = statement.first and statement.block.kind != "item" and not statement.block.children
    return substance(statement.text) + 0.1 * wording.is_imperative(statement.text) + 0.3 * bool(aim) + 0.12 * opens
