"""How much each symbol is used from other files.

Following every call would open every file. This reads only the index of names: an import counts for the
definitions of that name in its module, and a call of a method is shared among the methods of that name.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

from memfs.english.words import STOP_WORDS
from memfs.projects.code import uses
from memfs.projects.code.languages import is_test, language_of
from memfs.projects.code.linking.built_in import is_built_in_method
from memfs.projects.code.linking.links import MOST_NAMESAKES
from memfs.projects.code.linking.modules import PACKAGED
from memfs.projects.code.linking.project import Project
from memfs.projects.code.results import Symbol

FROM_A_TEST = 0.25
BY_NAME_ALONE = 0.5
MOST_WORDS = 12

Key = tuple[str, str]  # a path, and a qualified name
Credit = tuple[str, list[Key], float]  # the file that uses, the symbols that it may mean, and what that is worth


def ranking(project: Project) -> list[Symbol]:
    """All symbols that are not local, the most used first and tests last. Overloads count as one."""
    return project.remembered("ranking", lambda: _ranked(project))


def focused(project: Project, words: tuple[str, ...]) -> list[Symbol]:
    """A word in a symbol's name counts for more than one in its path."""

    def choose() -> list[Symbol]:
        symbols, lowered = ranking(project), {word.lower() for word in words[:MOST_WORDS]}
        lowered = lowered - STOP_WORDS or lowered
        names = project.remembered("ranked names", lambda: [each.qualified.lower() for each in symbols])
        in_path = {path: sum(word in path.lower() for word in lowered) for path in project.hashes}
        in_name = Counter(at for word in lowered for at, name in enumerate(names) if word in name)
        found = [(at, each) for at, each in enumerate(symbols) if at in in_name or in_path[each.path]]
        found.sort(key=lambda it: (is_test(it[1].path), -2 * in_name[it[0]] - in_path[it[1].path]))
        return [symbol for _, symbol in found]

    return project.remembered(("focused", words), choose)


def _ranked(project: Project) -> list[Symbol]:
    symbols = {(each.path, each.qualified): each for each in reversed(project.tables.visible_symbols())}
    scores: dict[Key, float] = defaultdict(float)
    for user, keys, weight in chain(_imports(project, symbols), _method_calls(project, symbols)):
        for key in keys:
            scores[key] += weight * (FROM_A_TEST if is_test(user) else 1) / len(keys)

    def order(key: Key) -> tuple[object, ...]:
        return is_test(key[0]), -scores.get(key, 0), "." in key[1], key[0], symbols[key].line

    return [symbols[key] for key in sorted(symbols, key=order)]


def _imports(project: Project, symbols: dict[Key, Symbol]) -> Iterator[Credit]:
    tops = _by_name(each for each in symbols.values() if each.name == each.qualified)
    for path, name, module in project.tables.uses(uses.TAKES):
        is_packaged = (language := language_of(path)) in PACKAGED
        if (is_packaged or module != uses.OWN_PACKAGE) and (home := project.modules.resolve(module, path)):
            namesakes = [key for key in tops[language, name] if key[0] != path]
            passed_on = [] if is_packaged else [key for key in namesakes if not is_test(key[0])]
            yield path, [key for key in namesakes if key[0] in home] or passed_on, 1


def _method_calls(project: Project, symbols: dict[Key, Symbol]) -> Iterator[Credit]:
    methods = _by_name(each for each in symbols.values() if each.kind == "method")
    for path, name, _ in project.tables.uses(uses.SENDS):
        namesakes = methods[(language := language_of(path)), name]
        if len(namesakes) <= MOST_NAMESAKES and not is_built_in_method(language, name):
            yield path, namesakes, BY_NAME_ALONE * all(key[0] != path for key in namesakes)


def _by_name(symbols: Iterable[Symbol]) -> dict[tuple[str, str], list[Key]]:
    found = defaultdict(list)
    for each in symbols:
        found[language_of(each.path), each.name].append((each.path, each.qualified))
    return found
