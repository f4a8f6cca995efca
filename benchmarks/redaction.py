"""What redaction finds in files that should hold few secrets, how fast, and how many of gitleaks' rules it covers.

python benchmarks/redaction.py FOLDER… [--show]
python benchmarks/redaction.py --gitleaks path/to/gitleaks.toml
"""

import argparse
import random
import re
import string
import time
import tomllib
from collections.abc import Iterator
from pathlib import Path
from re import _parser
from typing import Any

from memfs.text.redact import redact

SUFFIXES = re.compile(r"\.(?:pyi?|[cm]?js|ts|md|rst|txt|jsonl?|ya?ml|toml|cfg|ini|conf|sh|xml|html|go|java|php|rb|sql)")
WORD = string.ascii_letters + string.digits + "_"
CLASSES = {"CATEGORY_DIGIT": string.digits, "CATEGORY_WORD": WORD, "CATEGORY_NOT_SPACE": WORD + "!#$%&*+"}
AFTER_A_NAME = r"""[\x60'"\s=]{0,5}"""  # in gitleaks' rules that need the issuer's name before the value
SAMPLES = 20
# The rules that describe a place rather than a key. A random match of one would be nothing that people write.
PLACES = {
    "curl-auth-header": 'curl -H "Authorization: Token {}" https://api.test',
    "curl-auth-user": "curl -u ada:{} https://api.test",
    "generic-api-key": 'api_key = "{}"',
    "hashicorp-tf-password": 'administrator_login_password = "{}"',
    "kubernetes-secret-yaml": "kind: Secret\ndata:\n  dsn: {}\n",
    "nuget-config-password": '<add key="ClearTextPassword" value="{}" />',
    "private-key": "-----BEGIN {1} KEY-----\n{0}{0}{0}{0}\n-----END {1} KEY-----",
}


def scan(folders: list[Path], show: bool) -> None:
    size, seconds, found = 0, 0.0, 0
    for path in (path for folder in folders for path in sorted([folder, *folder.rglob("*")])):
        if not (SUFFIXES.fullmatch(path.suffix) and path.is_file()):
            continue
        text = path.read_text("utf-8", "replace")
        start = time.process_time()
        redacted = redact(text)
        seconds += time.process_time() - start
        size += len(text)
        found += redacted.count("[redacted:") - text.count("[redacted:")
        for mark in re.finditer(r"\[redacted:", redacted) if show and redacted != text else ():
            print(path.name, repr(redacted[max(0, mark.start() - 60) : mark.end() + 20]))
    print(f"{size / 1e6:.0f} MB at {size / 1e6 / seconds:.1f} MB/s, {found} redactions")


def made_up(nodes: Any, chance: random.Random, groups: dict[int, str]) -> Iterator[str]:
    """A random match of a parsed pattern."""
    for operation, argument in nodes:
        match str(operation):
            case "LITERAL":
                yield chr(argument)
            case "ANY":
                yield "."
            case "CATEGORY":
                yield CLASSES.get(str(argument), " ")
            case "RANGE":
                yield "".join(map(chr, range(argument[0], argument[1] + 1)))
            case "IN":
                choices = "".join(made_up(argument, chance, groups)).strip()
                yield " " if str(argument[0][0]) == "NEGATE" else chance.choice(choices or " ")
            case "BRANCH":
                yield from made_up(chance.choice(argument[1]), chance, groups)
            case "SUBPATTERN":
                yield groups.setdefault(argument[0] or -len(groups) - 1, "".join(made_up(argument[3], chance, groups)))
            case "MAX_REPEAT" | "MIN_REPEAT":
                least, most, inner = argument
                for _ in range(chance.randint(least, min(most, least + 16))):
                    yield from made_up(inner, chance, groups)


def sample(rule: dict[str, Any], chance: random.Random) -> tuple[str, str]:
    """A text and the secret in it. A key that needs a name gets the rule's id, as in `ADOBE_CLIENT_SECRET`."""
    if place := PLACES.get(rule["id"]):
        secret = "".join(chance.choices(string.ascii_letters + string.digits, k=20))
        return place.format(secret, "PRIVATE"), secret
    pattern = rule["regex"].replace("(?i)", "").replace("[[:alnum:]]", "[A-Za-z0-9]").replace(r"\z", "$")
    groups: dict[int, str] = {}
    text = "".join(made_up(_parser.parse(pattern.replace("[\\w-]", "[\\w\\-]")), chance, groups))
    if AFTER_A_NAME in pattern:
        secret = max((group for number, group in groups.items() if number > 0), key=len)
        return f'{rule["id"].upper().replace("-", "_")}="{secret}"', secret
    secret = groups[1] if len(groups.get(1, "")) >= 12 else text.strip()
    return (text if "=>" in text or "://" in text else f"use {secret} here"), secret


def cover(path: Path) -> None:
    rules, chance = tomllib.loads(path.read_text("utf-8"))["rules"], random.Random(1)
    covered = 0
    for rule in rules:
        samples = [sample(rule, chance) for _ in range(SAMPLES if "regex" in rule else 0)]
        gone = sum(secret[-14:-2] not in redact(text) for text, secret in samples)
        covered += gone >= 0.9 * SAMPLES
        if gone < 0.9 * SAMPLES:
            print(f"{rule['id']}: {gone} of {len(samples)}")
    print(f"{covered} of {len(rules)} rules have at least 90% of their samples redacted")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--show", action="store_true", help="print each redaction with the text before it")
    parser.add_argument("--gitleaks", type=Path)
    arguments = parser.parse_args()
    cover(arguments.gitleaks) if arguments.gitleaks else scan(arguments.folders, arguments.show)
