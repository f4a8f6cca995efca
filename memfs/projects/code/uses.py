"""The names under which a file is indexed, so that a query opens only the files that can matter."""

from collections.abc import Iterator

from memfs.projects.code import facts as f

REACHES = "reaches"  # it calls, extends or renames something of this name
EXTENDS = "extends"  # it adds members to a type of this name
TAKES = "takes"  # it takes this name from another file: from the module, if that is known
SENDS = "sends"  # it calls a method of this name

OWN_PACKAGE = "."

Use = tuple[str, str, str]  # role, name, module


def uses_in(facts: f.Facts) -> tuple[Use, ...]:
    reached = {name for _, name, *_ in facts.sites} | {name for name, *_ in facts.aliases}
    reached |= {f.last_name(base) for each in facts.definitions if each.kind != "generic" for base in each.bases}
    found = {(REACHES, name, "") for name in reached}
    found |= {(EXTENDS, each.name, "") for each in facts.definitions if each.kind == "extension"}
    return tuple(sorted(use for use in found.union(_borrowed(facts)) if use[1]))


def _borrowed(facts: f.Facts) -> Iterator[Use]:
    bound = {name: bindings[0][1] for scope in facts.scopes for name, bindings in scope.names.items()}
    for name, value in bound.items():
        if value and value[0] == f.MEMBER and (module := _module(value, {})) is not None:
            yield TAKES, name if value[2] == f.DEFAULT else value[2], module
    called = [callee for *_, callee, _ in facts.sites]
    written = [each for one in facts.definitions for each in (*one.bases, *one.parameters, one.value)]
    for position, each in enumerate(called + written):
        while each and each[0] == f.INSTANCE:
            each = each[1]
        if each and each[0] == f.NAME and each[1] not in bound:
            yield TAKES, each[1], OWN_PACKAGE
        elif each and each[0] == f.MEMBER and (module := _module(each, bound)) is not None:
            yield TAKES, each[2], module
        elif each and each[0] == f.MEMBER and position < len(called):
            yield SENDS, each[2], ""


def _module(member: f.Expression, bound: dict[str, f.Expression]) -> str | None:
    while member and member[0] == f.MEMBER:
        member = member[1]
    if member and member[0] == f.NAME:
        member = bound.get(member[1])
    return member[1] if member and member[0] == f.IMPORT else None
