"""Which files an import means, judged by paths alone."""

import sys
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import takewhile
from posixpath import basename, dirname, splitext

from memfs.projects.code.languages import language_of
from memfs.projects.code.manifests import Roots, joined
from memfs.projects.code.marks import FOLDER, PATH, PLACE, ROOTS, Key
from memfs.projects.code.uses import OWN_PACKAGE

SCRIPT_SUFFIXES = (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs", ".d.ts")
PACKAGED = ("go", "java")  # their module is a folder's files together
CRATE_ROOTS = ("lib.rs", "main.rs")

Paths = tuple[str, ...]


class Modules:
    def __init__(self, paths: Collection[str], roots: Roots, folder: str) -> None:
        self.paths, self.folder = paths, folder
        self.roots = sorted(roots, key=lambda root: (-len(root[1]), -len(root[2])))
        self._found: dict[tuple[str, str], tuple[Paths, set[Key]]] = {}
        self._reads: set[Key] = set()

    def resolve(self, module: str, importer: str, reads: set[Key]) -> Paths:
        """Nothing for a module outside the project. A Python package with no `__init__.py` is given one.

        The keys of the `parts` that decide it are added to `reads`.
        """
        language = language_of(importer)
        key = (module, importer if language == "rust" else f"{importer.rpartition('/')[0]}/{language}")
        if key not in self._found:
            self._reads = set()
            self._found[key] = getattr(self, f"_{language}")(module, importer), self._reads
        paths, read = self._found[key]
        reads |= read
        return paths

    def parts(self) -> dict[Key, object]:
        found: dict[Key, object] = {(PATH, path): True for path in self.paths}
        found |= {(FOLDER + language, folder): paths for (language, folder), paths in self._folders.items()}
        found |= {(PLACE + language, step): places for (language, step), places in self._places.items()}
        for language in {root[0] for root in self.roots}:
            found[ROOTS, language] = [root for root in self.roots if root[0] == language]
        return found | {(ROOTS, "python"): self.folder}

    def _has(self, path: str) -> bool:
        self._reads.add((PATH, path))
        return path in self.paths

    def _in_folder(self, language: str, folder: str) -> list[str]:
        self._reads.add((FOLDER + language, folder))
        return self._folders.get((language, folder), [])

    def _called(self, language: str, step: str) -> Collection[str]:
        self._reads.add((PLACE + language, step))
        return self._places.get((language, step), ())

    @cached_property
    def _folders(self) -> dict[tuple[str, str], list[str]]:
        """By language and folder."""
        found = defaultdict(list)
        for path in self.paths:
            found[language_of(path), dirname(path)].append(path)
        return dict(found)

    @cached_property
    def _places(self) -> dict[tuple[str, str], set[str]]:
        """Each folder and each file without its suffix, by language and last step."""
        found = defaultdict(set)
        for (language, folder), paths in self._folders.items():
            for place in (*_upwards(folder), *(splitext(path)[0] for path in paths)):
                found[language, basename(place)].add(place)
        return dict(found)

    def _ending_in(self, language: str, tail: str, importer: str) -> list[str]:
        """The nearest to the importer come first."""
        places = [each for each in self._called(language, basename(tail)) if f"/{each}".endswith(f"/{tail}")]

        def distance(place: str) -> tuple[int, int, str]:
            steps = zip(place.split("/"), importer.split("/")[:-1], strict=False)
            return -len(list(takewhile(lambda pair: pair[0] == pair[1], steps))), len(place), place

        return sorted(places, key=distance)

    def _first(self, *candidates: str) -> Paths:
        return next(((path,) for path in candidates if self._has(path)), ())

    def _rooted(self, module: str, importer: str) -> Iterator[str]:
        self._reads.add((ROOTS, language_of(importer)))
        for language, folder, start, place in self.roots:
            if language == language_of(importer) and _starts_with(importer, folder) and _starts_with(module, start):
                yield joined(place, module[len(start) :].lstrip("/"))

    def _python(self, module: str, importer: str) -> Paths:
        tail = module.lstrip(".").replace(".", "/")
        if dots := len(module) - len(module.lstrip(".")):
            return self._python_at(joined(dirname(importer), *[".."] * (dots - 1), tail))
        head, _, rest = tail.partition("/")
        if head in sys.stdlib_module_names and not self._first(f"{head}.py", f"{head}/__init__.py"):
            return ()
        for place in self._ending_in("python", tail, importer):
            above = place.removesuffix(tail)
            # A folder without `__init__.py` may only happen to have a library's name.
            if not self._has(f"{above}__init__.py") and (found := self._python_at(place, bare=not above or bool(rest))):
                return found
        self._reads.add((ROOTS, "python"))
        return self._python_at(rest) if head == self.folder and self._has("__init__.py") else ()

    def _python_at(self, place: str, bare: bool = True) -> Paths:
        package = joined(place, "__init__.py")
        found = self._first(package, f"{place}.py", f"{package}i", f"{place}.pyi")
        return found or ((package,) if bare and place in self._called("python", basename(place)) else ())

    def _javascript(self, module: str, importer: str) -> Paths:
        places = [joined(dirname(importer), module)] if module.startswith(".") else self._rooted(module, importer)
        for place in places:
            stem, suffix = splitext(place)
            stems = (stem if suffix in SCRIPT_SUFFIXES else place, joined(place, "index"))
            own = self._first(place) if language_of(place) == "javascript" else ()
            if found := own or self._first(*(stem + suffix for stem in stems for suffix in SCRIPT_SUFFIXES)):
                return found
        return ()

    def _go(self, module: str, importer: str) -> Paths:
        places = [dirname(importer)] if module == OWN_PACKAGE else list(self._rooted(module, importer))
        if not places and "." in module.partition("/")[0] and all(root[0] != "go" for root in self.roots):
            # Its go.mod is above the folder.
            steps = module.split("/")
            places = ["/".join(steps[start:]) for start in range(1, len(steps))]
        places += [joined(folder, "vendor", module) for folder in _upwards(dirname(importer))]
        return next((tuple(found) for place in places if (found := self._in_folder("go", place))), ())

    def _java(self, module: str, importer: str) -> Paths:
        tail = module.replace(".", "/")
        places = [dirname(importer)] if module == OWN_PACKAGE else self._ending_in("java", tail, importer)
        return tuple(path for place in places for path in self._in_folder("java", place))

    def _rust(self, module: str, importer: str) -> Paths:
        folder, name = dirname(importer), basename(importer)
        own = folder if name in (*CRATE_ROOTS, "mod.rs") else splitext(importer)[0]
        if module == "crate":
            above = (joined(each, root) for each in _upwards(folder) for root in CRATE_ROOTS)
            return (importer,) if name in CRATE_ROOTS else self._first(*above, importer)
        if module == "self":
            return (importer,)
        if module == "super":
            return self._rust_at(dirname(own))
        if module.startswith("./"):  # the root of a test or an example has its modules beside it
            return self._rust_at(joined(own, module)) or self._rust_at(joined(folder, module))
        return self._first(*(joined(place, "lib.rs") for place in self._rooted(module, importer)))

    def _rust_at(self, place: str) -> Paths:
        return self._first(f"{place}.rs", *(joined(place, name) for name in ("mod.rs", *CRATE_ROOTS)))


def _starts_with(path: str, steps: str) -> bool:
    return not steps or f"{path}/".startswith(f"{steps}/")


def _upwards(folder: str) -> Iterator[str]:
    yield folder
    while folder:
        yield (folder := dirname(folder))
