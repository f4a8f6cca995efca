"""What a change to some definitions can affect."""

from collections.abc import Iterator

from memfs.projects.code.languages import is_test
from memfs.projects.code.linking.links import Links, symbol_around
from memfs.projects.code.linking.values import Entity
from memfs.projects.code.results import Affected

Dependent = tuple[Entity | None, str, int, bool]  # the symbol, its path, the line of its use, and whether it is a guess


def affected(links: Links, changed: list[Entity], depth: int, own_file: str = "") -> list[Affected]:
    """Each dependent once: by a way with no guess if there is one, and else by the shortest."""
    found: dict[tuple[str, str], Affected] = {}
    start = {(each.file.path, each.symbol.qualified) for each in changed}
    edge = dict.fromkeys(changed, False)
    for level in range(1, depth + 1):
        last, edge = edge, {}
        for entity, doubtful in last.items():
            for dependent, path, line, guess in _dependents(links, entity):
                key = (path, dependent.symbol.qualified if dependent else "")
                guess = guess or doubtful
                if key in start or path == own_file or (key in found and (guess or not found[key].guess)):
                    continue
                found[key] = Affected(path, line, key[1], level, guess)
                if dependent:
                    edge[dependent] = guess
        if not edge:
            break
    return sorted(found.values(), key=lambda it: (it.depth, is_test(it.path), it.guess, it.path, it.line, it.name))


def _dependents(links: Links, entity: Entity) -> Iterator[Dependent]:
    for link in links.callers(entity):
        yield link.caller, link.call.path, link.call.line, link.call.guess
    for heir in links.heirs(entity):
        is_extension = heir.definition.kind == "extension"
        for each in links.inference.extended(heir) if is_extension else [heir]:
            yield symbol_around(each), heir.file.path, heir.definition.line, False
