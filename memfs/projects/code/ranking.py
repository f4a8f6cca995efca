"""How much each symbol is used from other files.

It reads only the index of names, so it never waits for linking, and each name is scored by itself. An import counts
for the definitions of that name in its module, and a call of a method is shared among the methods of that name.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

from memfs.index.database import Row
from memfs.projects.code import marks, uses
from memfs.projects.code.languages import is_test, language_of
from memfs.projects.code.linking.built_in import is_built_in_method
from memfs.projects.code.linking.links import MOST_NAMESAKES
from memfs.projects.code.linking.modules import PACKAGED
from memfs.projects.code.linking.project import Project

FROM_A_TEST = 0.25
BY_NAME_ALONE = 0.5

Place = tuple[str, str]  # a path, and a qualified name
Credit = tuple[str, list[Place], float]  # the file that uses, the symbols that it may mean, and what that is worth


def score(project: Project) -> None:
    """Score the names that changes have left unscored."""
    symbols = project.tables.ranks.unscored_symbols()
    scores: dict[Place, float] = defaultdict(float)
    reads: dict[str, set[marks.Key]] = defaultdict(set)
    for user, places, weight in chain(_imports(project, symbols, reads), _method_calls(project, symbols)):
        for place in places:
            scores[place] += weight * (FROM_A_TEST if is_test(user) else 1) / len(places)
    project.tables.ranks.score(scores, {name: marks.packed(keys) for name, keys in reads.items()})


def _imports(project: Project, symbols: list[Row], reads: dict[str, set[marks.Key]]) -> Iterator[Credit]:
    tops = _by_name(row for row in symbols if row[0] == row[2])
    for path, name, module in project.tables.ranks.unscored_uses(uses.TAKES):
        is_packaged = (language := language_of(path)) in PACKAGED
        if (is_packaged or module != uses.OWN_PACKAGE) and (home := project.modules.resolve(module, path, reads[name])):
            namesakes = [place for place in tops[language, name] if place[0] != path]
            passed_on = [] if is_packaged else [place for place in namesakes if not is_test(place[0])]
            yield path, [place for place in namesakes if place[0] in home] or passed_on, 1


def _method_calls(project: Project, symbols: list[Row]) -> Iterator[Credit]:
    methods = _by_name(row for row in symbols if row[3])
    for path, name, _ in project.tables.ranks.unscored_uses(uses.SENDS):
        namesakes = methods[(language := language_of(path)), name]
        if len(namesakes) <= MOST_NAMESAKES and not is_built_in_method(language, name):
            yield path, namesakes, BY_NAME_ALONE * all(place[0] != path for place in namesakes)


def _by_name(symbols: Iterable[Row]) -> dict[tuple[str, str], list[Place]]:
    found = defaultdict(list)
    for name, path, qualified, _ in symbols:
        found[language_of(path), name].append((path, qualified))
    return found
