"""All the links of one file, as they are stored."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from memfs.projects.code import facts as f
from memfs.projects.code import link_tables as t
from memfs.projects.code import marks
from memfs.projects.code.languages import CONSTRUCTORS
from memfs.projects.code.link_tables import Link, Linked
from memfs.projects.code.linking.links import Links, symbol_around
from memfs.projects.code.linking.project import Project
from memfs.projects.code.linking.values import Entity, File, Instance


def linked(project: Project, path: str) -> Linked:
    project.make_room()
    links, file = Links(project), project.file(path)
    found = list(_calls(links, file))
    for alias in file.facts.aliases:
        with suppress(RecursionError):
            found += _renamings(links, file, alias)
    for entity in file.entities:
        with suppress(RecursionError):
            found += [*_bases(links, entity), *_shared_calls(links, entity)]
    file.facts.forget()
    reads = {other: marks.packed(keys) for other, keys in links.inference.reads.items() if keys and other != path}
    return Linked([tuple(each) for each in dict.fromkeys(found)], reads)


def _calls(links: Links, file: File) -> Iterator[Link]:
    lines = defaultdict(list)
    for site, targets, guess in links.in_file(file):
        if targets:
            line, name, inside, callee, _ = site
            is_super = bool(callee and callee[0] == f.MEMBER and callee[1] and callee[1][0] == f.SUPER)
            lines[name, inside, targets, guess, is_super].append(line)
    for (name, inside, targets, guess, is_super), at in lines.items():
        source = _source(file.entities[inside] if inside != f.TOP else None)
        more = json.dumps([at, [each.definition.id for each in targets]]) if at[1:] or targets[1:] else ""
        for each in targets:
            role = t.CALLS_ABOVE if is_super else t.CALLS
            yield Link(each.definition.id, role, _alias(each, name), *source, guess, min(at), more)


def _renamings(links: Links, file: File, alias: f.Alias) -> Iterator[Link]:
    name, other, value = alias
    for each in links.meant(file, value):
        yield Link(each.definition.id, t.RENAMES, _alias(each, name), t.NOBODY, other, False, 0)


def _bases(links: Links, heir: Entity) -> Iterator[Link]:
    definition = heir.definition
    for base in filter(f.last_name, definition.bases if definition.kind != "generic" else ()):
        values = links.inference.value(heir.file, base)
        types = [it.entity for it in values if isinstance(it, Instance) and it.entity.definition.kind in f.TYPES]
        for each in types:
            for source in links.inference.extended(heir) if definition.kind == "extension" else [heir]:
                alias = _alias(each, f.last_name(base))
                yield Link(each.definition.id, t.EXTENDS, alias, *_source(source), False, definition.line)


def _shared_calls(links: Links, entity: Entity) -> Iterator[Link]:
    definition = entity.definition
    if definition.name in CONSTRUCTORS or definition.kind == "constructor":
        for each in links.types_of(entity):
            yield Link(definition.id, t.CONSTRUCTS, "", each.definition.id, "", False, 0)
    for each in links.overridden(entity):
        yield Link(definition.id, t.OVERRIDES, "", each.definition.id, "", True, 0)


def _source(entity: Entity | None) -> tuple[int, str]:
    around = symbol_around(entity)
    return (around.definition.id, around.symbol.qualified) if around else (t.NOBODY, "")


def _alias(target: Entity, written: str) -> str:
    return "" if written == target.definition.name else written
