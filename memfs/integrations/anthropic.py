"""A backend for Anthropic's memory tool. Claude's files are notes in the vault, which recall finds and people edit."""

from typing import Any

from memfs.errors import MemfsError, NotFoundError
from memfs.integrations.notebook import Address, Document, Notebook
from memfs.memory import Memory
from memfs.text.tags import tagged

try:
    from anthropic.lib.tools import BetaFunctionToolResultType, ToolError
    from anthropic.tools.memory import BetaAbstractMemoryTool
    from anthropic.types import beta
except ImportError as error:
    raise ImportError("This adapter needs Anthropic's SDK. Install the extra: memfs-vault[anthropic].") from error

__all__ = ["MemfsMemoryTool"]

ROOT = "/memories"
PERSONA = ("persona.md",)
FIELDS: dict[str, dict[str, type]] = {
    "view": {"path": str},
    "create": {"path": str, "file_text": str},
    "str_replace": {"path": str, "old_str": str, "new_str": str},
    "insert": {"path": str, "insert_line": int, "insert_text": str},
    "delete": {"path": str},
    "rename": {"old_path": str, "new_path": str},
}


class MemfsMemoryTool(BetaAbstractMemoryTool):
    """`/memories/persona.md` shows the vault's persona, and is read-only."""

    def __init__(
        self, memory: Memory, folder: str = "agents/claude", *,
        cache_control: beta.BetaCacheControlEphemeralParam | None = None,
    ) -> None:  # fmt: skip
        super().__init__(cache_control=cache_control)
        self._notes = Notebook(memory, folder, "text", suffix=".md")

    def execute(self, command: beta.BetaMemoryTool20250818Command) -> BetaFunctionToolResultType:
        """The SDK does not check a model's command, and shows the model only a `ToolError` as it is."""
        name = getattr(command, "command", None)
        if not isinstance(name, str) or name not in FIELDS:
            raise ToolError(f"Unknown command. Choose from {', '.join(FIELDS)}.")
        for field, kind in FIELDS[name].items():
            if not isinstance(getattr(command, field, None), kind):
                raise ToolError(f"`{name}` needs `{field}`, as {'text' if kind is str else 'a whole number'}.")
        try:
            if name == "view":
                return super().execute(command)
            with self._notes.locked():
                return super().execute(command)
        except MemfsError as error:
            raise ToolError(str(error)) from error

    def view(self, command: beta.BetaMemoryTool20250818ViewCommand) -> str:
        address = _address(command.path)
        if address == PERSONA:
            return tagged("persona", self._notes.memory.persona() or "Nothing is known yet.")
        if address and (document := self._notes.get(address)):
            return f"{command.path}, with line numbers:\n{_numbered(document.text, command.view_range)}"
        sizes = {each.address: len(each.text) for each in self._notes.under(address)}
        if not address and (persona := self._notes.memory.persona()).count("\n- "):
            sizes[PERSONA] = len(persona)
        if address and not sizes:
            raise _missing(address)
        rows = (f"{size}B\t{_spelt(each)}{' (read-only)' * (each == PERSONA)}" for each, size in sorted(sizes.items()))
        return "\n".join([f"The files in {command.path}:", *rows]) if sizes else f"{ROOT} is empty."

    def create(self, command: beta.BetaMemoryTool20250818CreateCommand) -> str:
        self._notes.put(self._free(command.path), command.file_text, None)
        return f"Created {command.path}."

    def str_replace(self, command: beta.BetaMemoryTool20250818StrReplaceCommand) -> str:
        document = self._file(command.path)
        if (count := document.text.count(command.old_str)) != 1:
            raise MemfsError(f"old_str is {count} times in {command.path}.", "It must be there exactly once.")
        self._notes.put(document.address, document.text.replace(command.old_str, command.new_str), document)
        return f"Edited {command.path}."

    def insert(self, command: beta.BetaMemoryTool20250818InsertCommand) -> str:
        document = self._file(command.path)
        lines = document.text.removesuffix("\n").split("\n") if document.text else []
        if not 0 <= command.insert_line <= len(lines):
            raise MemfsError(f"insert_line must be from 0 to {len(lines)}.")
        lines.insert(command.insert_line, command.insert_text.removesuffix("\n"))
        self._notes.put(document.address, "\n".join(lines) + "\n", document)
        return f"Edited {command.path}."

    def delete(self, command: beta.BetaMemoryTool20250818DeleteCommand) -> str:
        self._notes.delete(self._at(_writable(command.path)))
        return f"Deleted {command.path}."

    def rename(self, command: beta.BetaMemoryTool20250818RenameCommand) -> str:
        old, new = _writable(command.old_path), self._free(command.new_path)
        if new[: len(old)] == old:
            raise MemfsError("A folder cannot be moved into itself.")
        documents = self._at(old)
        for document in documents:
            self._notes.put((*new, *document.address[len(old) :]), document.text, None)
        self._notes.delete(documents)
        return f"Renamed {command.old_path} to {command.new_path}."

    def clear_all_memory(self) -> str:
        """Delete Claude's files. The rest of the vault stays."""
        self._notes.delete(self._notes.under(()))
        return f"{ROOT} is empty."

    def _file(self, path: str) -> Document:
        if not (document := self._notes.get(address := _writable(path))):
            raise _missing(address)
        return document

    def _at(self, address: Address) -> list[Document]:
        """The file, or the folder's files."""
        document = self._notes.get(address)
        if not (documents := [document] if document else list(self._notes.under(address))):
            raise _missing(address)
        return documents

    def _free(self, path: str) -> Address:
        address = _writable(path)
        for taken in (address[:size] for size in range(1, len(address) + 1)):
            if self._notes.get(taken) or (taken == address and any(self._notes.under(taken))):
                raise MemfsError(f"{_spelt(taken)} already exists.", "Edit it, or choose another path.")
        return address


def _address(path: str) -> Address:
    names = [name for name in path.split("/") if name not in ("", ".")]
    if not path.startswith("/") or names[:1] != [ROOT[1:]] or ".." in names:
        raise MemfsError(f"{path:.200} is not inside {ROOT}.")
    return tuple(names[1:])


def _writable(path: str) -> Address:
    if (address := _address(path))[:1] in ((), PERSONA):
        raise MemfsError(f"{path:.200} cannot be changed.", f"Use another path inside {ROOT}.")
    return address


def _spelt(address: Address) -> str:
    return "/".join([ROOT, *address])


def _missing(address: Address) -> NotFoundError:
    return NotFoundError(f"{_spelt(address)} does not exist.", f"View {ROOT} to see what does.")


def _numbered(text: str, span: Any) -> str:
    if span and not (isinstance(span, list) and len(span) == 2 and all(isinstance(end, int) for end in span)):
        raise MemfsError("view_range must be two line numbers.", "Such as [1, 20], or [5, -1] to read to the end.")
    first, last = span or (1, -1)
    rows = enumerate(text.split("\n"), 1)
    return "\n".join(f"{number:6}\t{line}" for number, line in rows if first <= number and (last < 0 or number <= last))
