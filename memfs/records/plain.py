"""Records as plain JSON values."""

from collections.abc import Callable, Mapping
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from pathlib import PurePath
from typing import Any

PLAIN = (str, int, float, bool, type(None))


def as_json(value: Any) -> Any:
    """For `--json` and the HTTP API. A record that is more than an answer names what it shows in `JSON_FIELDS`."""
    if type(value) in PLAIN:
        return value
    if is_dataclass(value) and not isinstance(value, type):
        names = getattr(value, "JSON_FIELDS", None) or defaults(type(value))
        return {name: as_json(getattr(value, name)) for name in names}
    if isinstance(value, Mapping):
        return {str(key): as_json(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [as_json(item) for item in value]
    if isinstance(value, (set, frozenset)):
        return sorted(as_json(item) for item in value)
    return str(value) if isinstance(value, PurePath) else value


def compact(record: Any) -> dict[str, Any]:
    """The fields that differ from their defaults, as a log line stores them."""
    known = defaults(type(record)).items()
    return {name: as_json(value) for name, default in known if (value := getattr(record, name)) != default}


def with_strings(value: Any, change: Callable[[str], str]) -> Any:
    """A JSON value with each of its strings changed."""
    if isinstance(value, dict):
        return {key: with_strings(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [with_strings(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def defaults(kind: type) -> dict[str, Any]:
    """Each field of a record type with its default, or `MISSING`."""
    return _defaults(kind)


@cache
def _defaults(kind: type) -> dict[str, Any]:
    return {f.name: f.default if f.default_factory is MISSING else f.default_factory() for f in fields(kind)}
