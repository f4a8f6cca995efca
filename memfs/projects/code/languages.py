"""Which language a file is in, and what its path says about it."""

import re
from functools import lru_cache

GRAMMARS = {
    "py": "python", "pyi": "python", "pyw": "python",
    "ts": "typescript", "mts": "typescript", "cts": "typescript", "tsx": "tsx",
    "js": "javascript", "mjs": "javascript", "cjs": "javascript", "jsx": "javascript",
    "go": "go", "rs": "rust", "java": "java",
}  # fmt: skip
MANIFESTS = ("go.mod", "Cargo.toml", "package.json", "tsconfig.json", "tsconfig.base.json", "jsconfig.json")
CONSTRUCTORS = ("__init__", "__new__", "constructor")
TEST = re.compile(
    r"(?:^|/)(?:tests?|__tests__|specs?|testdata|e2e)/|(?:^|/)(?:test_[^/]*|conftest\.py|tests?\.\w+)$"
    r"|[._](?:test|spec)\.\w+$|Tests?\.java$"
)


def grammar_of(path: str) -> str:
    """Empty for a file that is no source."""
    _, dot, suffix = path.rpartition(".")
    return GRAMMARS.get(suffix.lower(), "") if dot else ""


@lru_cache(maxsize=1 << 15)
def language_of(path: str) -> str:
    """TypeScript and JavaScript call each other, so they count as one."""
    grammar = grammar_of(path)
    return "javascript" if grammar in ("typescript", "tsx") else grammar


def is_manifest(path: str) -> bool:
    return path.rpartition("/")[2] in MANIFESTS


@lru_cache(maxsize=1 << 15)
def is_test(path: str) -> bool:
    return bool(TEST.search(path))
