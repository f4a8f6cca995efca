"""How much each symbol is used from other files.

Following every call would open every file. This reads only the index of names: an import counts for the
definitions of that name in its module, and a call of a method is shared among the methods of that name.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable

from memfs.english.words import STOP_WORDS
from memfs.projects.code import uses
from memfs.projects.code.languages import is_test, language_of
from memfs.projects.code.linking.built_in import is_built_in_method
from memfs.projects.code.linking.modules import PACKAGED
from memfs.projects.code.linking.project import Project
from memfs.projects.code.results import Symbol

FROM_A_TEST = 0.25
BY_NAME_ALONE = 0.5
MOST_WORDS = 12

Key = tuple[str, str]  # a path, and a qualified name


def ranking(project: Project) -> list[Symbol]:
    """All symbols that are not local, the most used first and tests last. Overloads count as one."""
    return project.remembered("ranking", lambda: _ranked(project))


def focused(project: Project, words: tuple[str, ...]) -> list[Symbol]:
    """A word in a symbol's name counts for more than one in its path."""

    def choose() -> list[Symbol]:
        symbols, lowered = ranking(project), {word.lower() for word in words[:MOST_WORDS]} - STOP_WORDS
        names = project.remembered("ranked names", lambda: [each.qualified.lower() for each in symbols])
        in_path = {path: sum(word in path.lower() for word in lowered) for path in project.hashes}
        in_name = Counter(at for word in lowered for at, name in enumerate(names) if word in name)
        found = [(at, each) for at, each in enumerate(symbols) if at in in_name or in_path[each.path]]
        tests = set(filter(is_test, project.hashes))
        found.sort(key=lambda it: (it[1].path in tests, -2 * in_name[it[0]] - in_path[it[1].path]))
        return [symbol for _, symbol in found]

    return project.remembered(("focused", words), choose)


def _ranked(project: Project) -> list[Symbol]:
    symbols = {(each.path, each.qualified): each for each in reversed(project.tables.visible_symbols())}
    languages, tests = {path: language_of(path) for path in project.hashes}, set(filter(is_test, project.hashes))
    tops: dict[tuple[str, str], list[Key]] = defaultdict(list)
    methods: dict[tuple[str, str], list[Key]] = defaultdict(list)
    for key, symbol in symbols.items():
        if symbol.name == symbol.qualified or symbol.kind == "method":
            (methods if symbol.kind == "method" else tops)[languages[symbol.path], symbol.name].append(key)
    scores: dict[Key, float] = defaultdict(float)

    def share(keys: Iterable[Key], weight: float) -> None:
        others = list(keys)
        for key in others:
            scores[key] += weight / len(others)

    for path, name, module in project.tables.uses(uses.TAKES):
        if (module == uses.OWN_PACKAGE and languages[path] not in PACKAGED) or not (
            home := project.modules.resolve(module, path)
        ):
            continue
        namesakes = [key for key in tops.get((languages[path], name), ()) if key[0] != path]
        passed_on = () if languages[path] in PACKAGED else (key for key in namesakes if key[0] not in tests)
        share([key for key in namesakes if key[0] in home] or passed_on, FROM_A_TEST if path in tests else 1)
    sent: Counter[tuple[str, str]] = Counter()
    for path, name, _ in project.tables.uses(uses.SENDS):
        if not is_built_in_method(languages[path], name) and all(
            key[0] != path for key in methods.get((languages[path], name), ())
        ):
            sent[languages[path], name] += round(100 * (FROM_A_TEST if path in tests else 1))
    for name, count in sent.items():
        share(methods.get(name, ()), BY_NAME_ALONE * count / 100)
    order = sorted(
        symbols, key=lambda key: (key[0] in tests, -scores.get(key, 0), "." in key[1], key[0], symbols[key].line)
    )
    return [symbols[key] for key in order]
