"""The short text that stands for a long one: what matters in it, how much is left out, and how to get that."""

import re
from collections.abc import Iterable, Sequence

from memfs.tasks.names import defined_in, names_in, within
from memfs.tasks.readers import NUMBERED, LineGroup, reading
from memfs.tasks.skim import CUES, Line, shape, skim
from memfs.text.ids import short
from memfs.text.tags import inert
from memfs.text.tokens import counted

SHOWN_WHOLE = 4000  # characters; a longer result becomes a digest
ROOM = 2500  # characters of a digest
LARGEST_ROOM = 3600  # which a very long output may take
FRAME = 330  # of those, the tags and the closing note
NAMES_SHARE = 0.3
LINE_WIDTH = 200
DIGEST = re.compile(r'<memfs-digest node_id="(n-[0-9a-z]{12})" result_ref="(r-[0-9a-z]{12})"')


def digest(chunks: Iterable[str], node_id: str, result_ref: str, room: int | None = None) -> str:
    """Read a whole output, given in pieces of any size, and tell it in about `room` characters."""
    output = skim(chunks)
    found = reading(output)
    room = room or min(ROOM + output.size // 40, LARGEST_ROOM)
    room = max(room - FRAME - len(found.summary), 0)
    text = "\n".join(line for _, line in output.lines)
    names = _ranked_names(text)
    chosen = _choose(found.parts, room - len(" ".join(within(names, int(room * NAMES_SHARE)))))
    body = [found.summary] if found.summary else []
    for part, lines in zip(found.parts, chosen, strict=True):
        body += [f"{part.title}:", *_printed(lines)] if lines else []
    if others := _others(names, "\n".join(body), int(room * NAMES_SHARE)):
        body.append(f"Also names: {' '.join(others)}")
    left = max(output.size - sum(len(text) for lines in chosen for _, text in lines), 0)
    return (
        f'<memfs-digest node_id="{node_id}" result_ref="{result_ref}" kind="{found.kind}">\n'
        + inert("".join(f"{line}\n" for line in body))
        + f"Left out: {left:,} of {output.size:,} characters ({counted(output.count, 'line')} in all). "
        f"Read them with memfs_trace, or `memfs trace {short(node_id)} --lines A-B` or `--grep TEXT`.\n</memfs-digest>"
    )


def digested(text: str) -> tuple[str, str] | None:
    """The node_id and result_ref that a digest stands for."""
    match = DIGEST.match(text) if len(text) <= SHOWN_WHOLE else None
    return (match[1], match[2]) if match and text.rstrip().endswith("</memfs-digest>") else None


def excerpt(text: str, id: str, room: int) -> str:
    """The two ends of the agent's own long text, and the names between them."""
    head, tail = text[: room // 3], text[len(text) - room // 3 :]
    head, tail = head.rpartition("\n")[0] or head, tail.partition("\n")[2] or tail
    others = " ".join(_others(_ranked_names(text), f"{head}\n{tail}", room // 3))
    note = (
        f"{len(text) - len(head) - len(tail):,} characters are hidden here, but were sent in full: trace {short(id)}."
    )
    return f"{head}\n<memfs-folded>{note}{others and ' They name: '}{others}</memfs-folded>\n{tail}"


def _choose(parts: Sequence[LineGroup], room: int) -> list[list[Line]]:
    """Each part first takes its share of the room. What remains goes to them in order."""
    chosen: list[list[Line]] = [[] for _ in parts]
    taken: set[Line] = set()
    total = sum(part.share for part in parts if part.lines) or 1
    width = LINE_WIDTH if sum(len(part.lines) for part in parts) > 12 else max(room // 3, LINE_WIDTH)
    for shares in ([int(room * part.share / total) for part in parts], [room] * len(parts)):
        for part, lines, share in zip(parts, chosen, shares, strict=True):
            allowed = min(share, room)
            shapes = [shape(text) for _, text in lines]
            for line in part.lines:
                if line in taken or shapes.count(shape(line[1])) >= part.alike:
                    continue
                text = _narrowed(line[1], width)
                if len(text) + 4 > allowed:
                    break
                allowed, room = allowed - len(text) - 4, room - len(text) - 4
                taken.add(line)
                shapes.append(shape(text))
                lines.append((line[0], text))
    return chosen


def _narrowed(text: str, width: int) -> str:
    if len(text) <= width:
        return text
    lowered = text.lower()
    at = min((i for cue in CUES if (i := lowered.find(cue)) >= 0), default=0)
    if width // 2 < at < len(text) - width // 3:
        return f"{text[: width // 4]}…{text[at - width // 8 : at + width // 2]}…{text[-width // 8 :]}"
    return f"{text[: width * 2 // 3]}…{text[-width // 3 :]}"


def _printed(lines: list[Line]) -> list[str]:
    """In the output's order, with a line's number wherever it does not follow the line above."""
    printed, previous = [], -1
    for number, text in sorted(lines, key=lambda line: line[0]):
        own = NUMBERED.match(text)
        numbered = number and number != previous + 1 and not (own and own[0].strip("\t→:|- ") == str(number))
        printed.append(f"[{number}] {text}" if numbered else text)
        previous = number
    return printed


def _others(names: list[str], shown: str, room: int) -> list[str]:
    seen = names_in(shown)
    return within((name for name in names if name not in seen), room)


def _ranked_names(text: str) -> list[str]:
    counts, defined = names_in(text), defined_in(text)
    ranked = sorted(counts, key=lambda name: -counts[name] - 3 * (name in defined))
    unlike: dict[str, str] = {}  # test_1, test_2 and so on would fill the room and say nothing
    for name in ranked:
        unlike.setdefault(shape(name), name)
    return list(unlike.values())
