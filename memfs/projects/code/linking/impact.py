"""What a change to some definitions can affect."""

from memfs.projects.code.languages import is_test
from memfs.projects.code.link_tables import NOBODY
from memfs.projects.code.linking.usage import Usage
from memfs.projects.code.linking.values import Entity
from memfs.projects.code.results import Affected


def affected(usage: Usage, changed: list[Entity], depth: int, own_file: str = "") -> list[Affected]:
    """Each dependent once: by a way with no guess if there is one, and else by the shortest."""
    found: dict[tuple[str, str], tuple[bool, int, int]] = {}  # whether it is a guess, its depth, and its line
    start = {(each.file.path, each.symbol.qualified) for each in changed}
    edge = {each.definition.id: False for each in changed}
    followed = {NOBODY: False}
    for level in range(1, depth + 1):
        followed |= edge
        last, edge = edge, {}
        for (path, _, _, _, source, name, guess, line, _), doubt in usage.of(last):
            if (key := (path, name)) in start or path == own_file:
                continue
            way = (doubt or bool(guess), level, line)
            if key not in found or way < found[key]:
                found[key] = way
            if source not in followed or followed[source] > way[0]:
                edge[source] = way[0] and edge.get(source, True)
    ordered = sorted((at, is_test(path), guess, path, line, name) for (path, name), (guess, at, line) in found.items())
    return [Affected(path, line, name, level, guess) for level, _, guess, path, line, name in ordered]
