"""From a file's bytes to the rows that are stored for it, or to the reason why it is skipped."""

import re
import time
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from memfs.errors import TooLargeError
from memfs.projects.code import facts as f
from memfs.projects.code.identities import identify
from memfs.projects.code.languages import grammar_of, is_manifest, language_of
from memfs.projects.code.manifests import Roots, roots_in
from memfs.projects.code.uses import Use, uses_in
from memfs.text.redact import redact
from memfs.text.tokens import clip, one_line
from memfs.text.unicode import decoded

if TYPE_CHECKING:
    from tree_sitter import Language, Tree

LARGEST = 2 << 20
SLOWEST_SECONDS = 5
CHUNK = 4096  # bytes that the parser takes between two looks at the clock
WIDEST_AVERAGE = 250  # bytes in a line
LONGEST_SIGNATURE = 140
BUNDLE = re.compile(r"[.-](?:min|bundle)\.[cm]?js$", re.IGNORECASE)
BUNDLER_MARKS = re.compile(rb"\n(?:/\*+/)?\s{0,8}function __webpack_require__\(|\nvar __(?:commonJS|toESM) = ")
# Without a semicolon before it, the grammar takes an interface's `<T>(…)` for the end of the line above.
GENERIC_SIGNATURE = re.compile(rb"(?<=[^;,(=\s]\n)[ \t](?=[ \t]{0,16}<[A-Z].{0,200}>\()")
READERS = {"python": "Python", "javascript": "JavaScript", "go": "Go", "rust": "Rust", "java": "Java"}

# number, id, name in lower case, name, qualified name, kind, line, end, signature, and whether it is local
SymbolRow = tuple[int, int, str, str, str, str, int, int, str, bool]


class Parsed(NamedTuple):
    facts: bytes | None = None
    symbols: tuple[SymbolRow, ...] = ()
    uses: tuple[Use, ...] = ()
    roots: Roots | None = None
    skipped: str | None = None


def parse(path: str, data: bytes) -> Parsed:
    source = decoded(data).text.replace("\r\n", "\n").replace("\r", "\n").encode(errors="replace")
    if is_manifest(path):
        return Parsed(roots=roots_in(path, source.decode()))
    if b"\0" in source[:8192]:
        return Parsed(skipped="It is binary.")
    if _is_bundle(path, source):
        return Parsed(skipped="It is minified, or a generated bundle.")
    try:
        facts = _facts(path, source)
        _shorten_signatures(facts)
        identify(path, facts)
        return Parsed(facts.packed(), tuple(_symbols(facts)), uses_in(facts))
    except TooLargeError as error:
        return Parsed(skipped=error.message)
    except RecursionError:  # patterns nest without passing the reader's count, and the caller's stack may be deep
        return Parsed(skipped="It nests too deeply.")
    except (LookupError, AttributeError, TypeError, ValueError) as error:  # or one odd file would stop every recall
        return Parsed(skipped=f"memfs fails on its syntax ({type(error).__name__}).")


def _is_bundle(path: str, source: bytes) -> bool:
    if len(source) > WIDEST_AVERAGE * (source.count(b"\n") + 20):
        return True
    return grammar_of(path) == "javascript" and bool(BUNDLE.search(path) or BUNDLER_MARKS.search(source))


@cache
def grammar(name: str) -> "Language":
    from tree_sitter import Language

    if name in ("typescript", "tsx"):
        return Language(getattr(import_module("tree_sitter_typescript"), f"language_{name}")())
    return Language(import_module(f"tree_sitter_{name}").language())


def _tree(rules: "Language", source: bytes) -> "Tree":
    from tree_sitter import Parser

    deadline = time.thread_time() + SLOWEST_SECONDS
    tree = Parser(rules).parse(lambda at, _: source[at : at + CHUNK] if time.thread_time() < deadline else b"")
    if time.thread_time() >= deadline:
        raise TooLargeError(f"It takes more than {SLOWEST_SECONDS} seconds to parse.")
    return tree


def _facts(path: str, source: bytes) -> f.Facts:
    rules, language = grammar(grammar_of(path)), language_of(path)
    tree = _tree(rules, source)
    if tree.root_node.has_error and grammar_of(path) == "typescript":
        mended = GENERIC_SIGNATURE.sub(b";", source)
        if mended != source and not (other := _tree(rules, mended)).root_node.has_error:
            tree, source = other, mended
    reader = getattr(import_module(f"{__package__}.readers.{language}"), READERS[language])(source, rules)
    reader.search(tree.root_node)
    facts: f.Facts = reader.facts
    return facts


def _shorten_signatures(facts: f.Facts) -> None:
    """Most files hold no secret, and one look at all of their signatures costs far less than a look at each."""
    together = "\n".join(each.signature for each in facts.definitions if each.signature)
    is_clean = redact(together) == together
    for each in facts.definitions:
        line = one_line(each.signature if is_clean else redact(each.signature))
        line = line.replace("( ", "(").replace(", )", ")").replace(" )", ")").removesuffix("=>").rstrip(" :={;,")
        each.signature = clip(line, LONGEST_SIGNATURE)


def _symbols(facts: f.Facts) -> Iterator[SymbolRow]:
    for number, each in enumerate(facts.definitions):
        if each.is_symbol:
            names = each.name.lower(), each.name, f.qualified(facts.definitions, number)
            local = f.is_local(facts.definitions, each)
            yield number, each.id, *names, each.kind, each.line, each.end, each.signature, local
