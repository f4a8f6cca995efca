"""Whether two places exclude each other: living in Germany does not end living in Berlin."""

from functools import cache
from importlib.resources import files

from memfs.english.normal import DETERMINERS, normal_words


@cache
def _regions() -> dict[tuple[str, ...], frozenset[tuple[str, ...]]]:
    """Each known place, with its other names and every place that holds it."""
    regions: dict[tuple[str, ...], frozenset[tuple[str, ...]]] = {}
    for line in files("memfs.english").joinpath("places.txt").read_text("utf-8").splitlines():
        if line and not line.startswith("#"):
            region, _, parts = line.partition(": ")
            for entry in (region, *parts.split(", ")):
                names = [normal_words(name) for name in entry.split("/")]
                around = regions.get(normal_words(region.split("/")[0]), frozenset())
                for name in names:
                    regions[name] = regions.get(name, frozenset()).union(names, around)
    return regions


def is_place(name: str) -> bool:
    return normal_words(name) in _regions()


def may_begin_place(word: str) -> bool:
    first = normal_words(word)[:1]
    return not first or first[0] in DETERMINERS or first[0] in _first_words()


@cache
def _first_words() -> frozenset[str]:
    return frozenset(word for name in _regions() for word in name[:1])


def apart(first: str, second: str) -> bool | None:
    """None where just one is known, since the other may lie inside it."""
    regions, one, other = _regions(), normal_words(first), normal_words(second)
    if (one in regions) != (other in regions):
        return None
    return one not in regions or (one not in regions[other] and other not in regions[one])
