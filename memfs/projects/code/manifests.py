"""The names that a project's manifests give to its folders, which its imports then use."""

import json
import posixpath
import re
from typing import Any

Roots = list[tuple[str, str, str, str]]  # the language and folder that may use it, how an import starts, its path

GO_MODULE = re.compile(r'^module\s+"?([^\s"]+)', re.MULTILINE)
CRATE = re.compile(r'^\[(?:package|lib)\][^\[]{0,4000}?^name\s*=\s*"([\w-]+)"', re.MULTILINE)
NOT_JSON = re.compile(r'("(?:[^"\\\n]|\\.)*+"?)|//[^\n]*|/\*[\s\S]*?(?:\*/|\Z)')
LAST_COMMA = re.compile(r",(?=\s*+[}\]])")


def roots_in(path: str, text: str) -> Roots:
    folder, name = posixpath.split(path)
    if name == "go.mod":
        return [("go", "", "" if module == "std" else module, folder) for module in GO_MODULE.findall(text)[:1]]
    if name == "Cargo.toml":
        return [("rust", "", crate.replace("-", "_"), joined(folder, "src")) for crate in CRATE.findall(text)]
    try:
        settings = json.loads(LAST_COMMA.sub("", NOT_JSON.sub(lambda match: match[1] or "", text)))
        if name == "package.json":
            return [("javascript", "", settings["name"].strip(), place) for place in (joined(folder, "src"), folder)]
        return _typescript_roots(folder, settings["compilerOptions"])
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):  # it names no folder, then
        return []


def _typescript_roots(folder: str, options: dict[str, Any]) -> Roots:
    base = joined(folder, options.get("baseUrl", "."))
    roots = [
        ("javascript", folder, start.rstrip("/*"), joined(base, place.rstrip("/*")))
        for start, places in options.get("paths", {}).items()
        for place in places
    ]
    return [*roots, ("javascript", folder, "", base)] if "baseUrl" in options else roots


def joined(*steps: str) -> str:
    """The root is the empty path."""
    path = posixpath.normpath("/".join(step for step in steps if step))
    return "" if path == "." else path
