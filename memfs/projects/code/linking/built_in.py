"""What is known of the languages' own types: their methods' names, and what comes out of a container."""

from functools import cache
from pathlib import Path

from memfs.projects.code.linking.values import OUTSIDE, Outside, Values

MAP = "<map>"  # stands for every type with keys and values


@cache
def _lists() -> dict[str, frozenset[str]]:
    import tomllib

    tables = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return {key: frozenset(names.split()) for table in tables.values() for key, names in table.items()}


def is_built_in_method(language: str, name: str) -> bool:
    return name in _lists()[language] or name.startswith("__")


def outside_type(name: str, arguments: tuple[Values, ...]) -> Values:
    if arguments and name in _lists()["transparent"]:
        return arguments[0]
    return (Outside(MAP if len(arguments) == 2 and name in _lists()["maps"] else name, arguments),)


def element(container: Outside, position: int | None = None) -> Values:
    if not container.arguments:
        return ()
    if container.name == "tuple" and position is not None:
        return container.arguments[position] if position < len(container.arguments) else ()
    return container.arguments[1 if container.name == MAP else 0]


def looped(container: Outside, language: str) -> Values:
    if container.name != MAP:
        return element(container)
    return container.arguments[0] if language in ("python", "go") else (Outside("tuple", container.arguments),)


def method_result(container: Outside, method: str, language: str) -> Values:
    if not container.arguments:
        return () if method in _lists()["give_an_element"] and language != "rust" else OUTSIDE
    if method in ("values", "values_mut") or (language == "rust" and method in _lists()["give_an_option"]):
        return _list_of(element(container))
    if method in _lists()["give_an_element"]:
        return element(container)
    if method in _lists()["give_the_same"]:
        return (container,)
    if container.name == MAP and method in ("items", "entries"):
        return _list_of((Outside("tuple", container.arguments),))
    if method == "enumerate":
        return _list_of((Outside("tuple", (OUTSIDE, element(container))),))
    return _list_of(container.arguments[0] if method in ("keys", "keySet") else ())


def callback_parameter(container: Outside, method: str, position: int) -> Values:
    if method in ("catch", "map_err", "or_else", "unwrap_or_else", "computeIfAbsent"):
        return ()
    wanted = (1,) if method in ("reduce", "fold") else (0, 1) if method.startswith("sort") else (0,)
    return element(container) if position in wanted else ()


def _list_of(values: Values) -> Values:
    return (Outside("list", (values,)),)
