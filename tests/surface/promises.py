"""The public surface, as one line for each promise. Run this to add new ones to `promised.txt`; it removes none."""

import dataclasses
import inspect
import json
import os
import pkgutil
import re
import subprocess
import sys
import tempfile
from pathlib import Path

PROMISED = Path(__file__).with_name("promised.txt")

CALLED = [
    "memfs:Memory", "memfs:MemfsError", "memfs.offload:Task", "memfs.recall:render",
    "memfs.integrations.langgraph:MemfsStore", "memfs.integrations.llamaindex:MemfsMemory",
    "memfs.integrations.anthropic:MemfsMemoryTool",
]  # fmt: skip
IMPORTED = ["memfs.errors:TooLargeError", "memfs.offload:Canvas", "memfs.offload:Step"]
# What those return: the attributes are promised, and the module is not.
RETURNED = [
    "memfs.records:Fact", "memfs.records:Span", "memfs.records:Page", "memfs.recall:Recall", "memfs.recall:Hit",
    "memfs.recall:Decision", "memfs.writer.ask:Answer", "memfs.writer.ask:Citation", "memfs.trace:Node",
    "memfs.facts.doubts:Doubt", "memfs.ingest:Ingested", "memfs.health:Status", "memfs.health:Report",
    "memfs.sync:Change", "memfs.tasks:Canvas", "memfs.tasks:Step", "memfs.tasks.shell:Ran", "memfs.tasks.skills:Skill",
    "memfs.purge:Purge", "memfs.projects.projects:Project", "memfs.projects.code:Call", "memfs.projects.code:Symbol",
    "memfs.writer.running:Written", "memfs.health:WriterStatus",
]  # fmt: skip
# Of these JSON objects the keys are data.
MAPS = {"why", "skipped", "nodes", "pages", "accounts", "teams", "keys", "status.facts", "reindex.facts", "schema"}


def promises():
    parts = (_python(), _commands(), _routes(), _tools(), _settings(), _variables(), _printed())
    return sorted({line for part in parts for line in part})


def _python():
    for name in CALLED:
        found = pkgutil.resolve_name(name)
        members = vars(found).items() if inspect.isclass(found) else [("", found)]
        for member, value in members:
            if member.startswith(("_", "model_")) and member not in ("__init__", "__enter__", "__exit__"):
                continue
            call, whole = getattr(value, "__func__", value), ".".join(filter(None, (name, member)))
            if isinstance(value, property):
                yield f"python {whole}"
            elif inspect.isfunction(call) and whole != "memfs.offload:Task.__init__":
                yield from _signature(f"python {whole}", call)
    yield from _signature("python Project.code.calls", pkgutil.resolve_name("memfs.projects.code:CodeGraph").calls)
    yield from (f"python {name}" for name in IMPORTED if pkgutil.resolve_name(name))
    yield from (
        f"python Memory.recall {each.name}"
        for each in dataclasses.fields(pkgutil.resolve_name("memfs.recall.request:Request"))
    )
    if pkgutil.resolve_name("memfs.editing.revival:Forgotten")([]).revived == []:
        yield "python Forgotten.revived"
    for kind in map(pkgutil.resolve_name, RETURNED):
        own = [field.name for field in dataclasses.fields(kind)]
        own += [name for name, value in inspect.getmembers(kind) if isinstance(value, property)]
        yield from (f"python {kind.__name__}.{name}" for name in getattr(kind, "JSON_FIELDS", own))


def _signature(name, call):
    """A new required parameter changes the first line, so it counts as a break."""
    parameters = [each for each in inspect.signature(call).parameters.values() if each.name not in ("self", "cls")]
    plain = [each for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    yield f"{name}({', '.join(each.name for each in plain if each.default is each.empty)})"
    for place, each in enumerate(parameters):
        default = "" if each.default is each.empty else f"={getattr(each.default, '__name__', repr(each.default))}"
        how = f"at {place}" if each.kind <= each.POSITIONAL_OR_KEYWORD else each.kind.description
        yield f"{name} {each.name}{default} {how}"


def _commands(command=None, name="command memfs"):
    from typer.main import get_command

    from memfs.cli import application

    command = command or get_command(application())
    yield f"{name} needs {sum(each.required for each in command.params)}"
    for each in command.params:
        value = "" if getattr(each, "is_flag", True) else " VALUE"
        yield from (f"{name} {flag}{value}" for flag in (*each.opts, *each.secondary_opts) if flag[0] == "-")
    for word, below in getattr(command, "commands", {}).items():
        yield from _commands(below, f"{name} {word}")


def _routes():
    from memfs.server.access import Site
    from memfs.server.app import create_app
    from memfs.server.hub import Hub

    with tempfile.TemporaryDirectory() as folder:
        described = create_app(Site(Hub(Path(folder))), upstream="http://127.0.0.1:9").openapi()
    schemas, bodies = described["components"]["schemas"], set()
    paths = {path: each for path, each in described["paths"].items() if not path.startswith("/api/dashboard/")}
    for path, methods in paths.items():
        for method, route in methods.items():
            name, parameters = f"http {method.upper()} {path}", route.get("parameters", [])
            yield f"{name} needs {sorted(each['name'] for each in parameters if each['required'])}"
            for each in parameters:
                yield from _schema(f"{name} ?{each['name']}", each["schema"])
            for content in route["responses"].get("200", {}).get("content", {}).values():
                yield from _schema(f"{name} gives", content["schema"])
            for content in route.get("requestBody", {}).get("content", {}).values():
                bodies.add(body := content["schema"]["$ref"].rpartition("/")[2])
                yield from _schema(f"{name} takes", schemas[body], needs=True)
    for name in _named_in(paths, schemas) - bodies:
        yield from _schema(f"http {name}", schemas[name])


def _named_in(part, schemas):
    """The schemas that it leads to."""
    found, waiting = set(), [part]
    while waiting:
        new = set(re.findall(r'#/components/schemas/([^"]+)', json.dumps(waiting.pop()))) - found
        found |= new
        waiting += [schemas[name] for name in new]
    return found


def _schema(name, schema, needs=False):
    for choice in schema.get("anyOf", [schema]):
        kinds = choice.get("enum") or [choice.get("$ref", "").rpartition("/")[2] or choice.get("type", "any")]
        yield from (f"{name}: {kind}" for kind in kinds)
        if isinstance(choice.get("items"), dict):
            yield from _schema(f"{name}[]", choice["items"])
        for field, inner in choice.get("properties", {}).items():
            yield from _schema(f"{name}.{field}", inner)
    if needs:
        yield f"{name} needs {sorted(schema.get('required', []))}"


def _tools():
    from memfs.mcp import server
    from memfs.mcp.schemas import TOOLS
    from memfs.tasks.tools import definitions

    yield from (f"mcp resource {uri}" for uri in (server.PERSONA, server.SCENES))
    for name, schema in TOOLS.items():
        yield from _schema(f"mcp {name}", schema.as_json(), needs=True)
    for tool in definitions("anthropic"):
        yield from _schema(f"tool {tool['name']}", tool["input_schema"], needs=True)


def _settings():
    from memfs import config

    yield from (f"setting memfs.yaml {name}" for name in config.VaultSettings.names())
    yield from (f"setting memfs.yaml paths.{name}={path}" for name, path in config.DEFAULT_PATHS.items())
    yield from (
        f"setting config.yaml {each.name}={each.default}" for each in dataclasses.fields(config.MachineSettings)
    )


def _variables():
    """Those that the source names. Each setting of `config.yaml` has one too."""
    from memfs import config

    source = "".join(path.read_text("utf-8") for path in Path(config.__file__).parent.rglob("*.py"))
    settings = {f"MEMFS_{each.name.upper()}" for each in dataclasses.fields(config.MachineSettings)}
    return (f"variable {name}" for name in set(re.findall(r"\bMEMFS_[A-Z][A-Z_]*", source)) - settings)


def _printed():
    """The fields that each command really prints with --json, on the demo's vault."""
    with tempfile.TemporaryDirectory() as folder:
        vault, hub, chat = (Path(folder, name) for name in ("vault", "hub", "chat.json"))
        chat.write_text('[{"role": "user", "content": "I keep bees.", "time": "2026-01-10"}]')
        settings = {
            "MEMFS_VAULT": vault,
            "MEMFS_HUB": hub,
            "MEMFS_HOME": folder,
            "HOME": folder,
            "MEMFS_EMBEDDER": "off",
        }
        printed = {}

        def run(name, *arguments):
            command = [sys.executable, "-m", "memfs", *name.split(), "--json", *map(str, arguments)]
            done = subprocess.run(command, env=os.environ | settings, cwd=folder, capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
            printed[name] = json.loads(done.stdout)
            return printed[name]

        run("demo", vault)
        id = run("remember", "The kiln is fired on Fridays.")["id"]
        run("canvas --prompt", run("canvas")[0]["task"])
        for name, *arguments in [
            ("init",), ("ingest", chat), ("distill",), ("recall", "kiln"), ("ask", "kiln"), ("trace", id),
            ("trace --full", id), ("facts",), ("history", "home"), ("doubts", "--below", 1), ("confirm", id),
            ("correct", id, "The kiln is fired on Mondays."), ("forget", id), ("restore", id), ("change", id),
            ("forget --purge --yes", id), ("run", "--", sys.executable, "-V"), ("skills",), ("status",), ("check",),
            ("reindex",), ("capture pause",), ("connect cursor --dry-run",), ("team add", "ada"), ("team list",),
            ("team log",), ("injections",), ("injections off", "notice"), ("rules",), ("rules --write --all",),
            ("write --dry-run",), ("write --next",),
            ("attach", vault / "repositories/tidebook"), ("code", "map"), ("detach", "tidebook"),
        ]:  # fmt: skip
            run(name, *arguments)
    for name, value in printed.items():
        yield from _fields(value, name)


def _fields(value, name, path=""):
    if isinstance(value, list):
        yield f"json {name}: {path}[]"
        yield from (found for item in value for found in _fields(item, name, f"{path}[]"))
    elif isinstance(value, dict) and "known_from" in value and name != "fact":
        yield f"json {name}: {path or '.'} is a fact"
        yield from _fields(value, "fact")
    elif isinstance(value, dict) and not MAPS & {path.rpartition(".")[2], name + path}:
        for key, item in value.items():
            below = f"{path}.{key if key.isidentifier() else 'FILE'}"
            yield f"json {name}: {below}"
            yield from _fields(item, name, below) if key != "children" else ()


if __name__ == "__main__":
    before = PROMISED.read_text("utf-8").splitlines() if PROMISED.exists() else []
    PROMISED.write_text("".join(f"{line}\n" for line in sorted({*before, *promises()})), "utf-8")
