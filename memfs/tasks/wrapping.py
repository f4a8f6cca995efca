"""From a Python function and its values to a step and its text."""

import dataclasses
import functools
import inspect
import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar, cast

from memfs.errors import TooLargeError

Function = TypeVar("Function", bound=Callable[..., Any])


def as_text(value: object) -> str:
    """Text as it is, bytes as UTF-8, data as JSON, and anything else as it prints."""
    if isinstance(value, str):
        return value
    if isinstance(value, (bytes, bytearray, memoryview)):
        return bytes(value).decode("utf-8", "replace")
    try:
        data = _data(value)
        return data if isinstance(data, str) else json.dumps(data, ensure_ascii=False, default=_data)
    except (TypeError, ValueError):  # keys that JSON lacks, or a cycle
        return str(value)
    except RecursionError as error:
        raise TooLargeError("The tool's data is nested too deeply to store.", "Pass it as text.") from error


def recorded(function: Function, outcome: Callable[..., Any]) -> Function:
    """The function, returning `outcome(arguments, value)`. On an exception it calls `outcome` with that too."""
    import asyncio

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        arguments = _arguments(function, args, kwargs)
        try:
            value = function(*args, **kwargs)
        except Exception as error:
            outcome(arguments, None, error)
            raise
        return awaited(arguments, lambda: value) if inspect.isawaitable(value) else outcome(arguments, value)

    async def awaited(arguments: object, start: Callable[[], Any]) -> Any:
        # Storing waits for the disk, so it keeps off the event loop.
        try:
            value = await start()
        except Exception as error:
            await asyncio.to_thread(outcome, arguments, None, error)
            raise
        return await asyncio.to_thread(outcome, arguments, value)

    @functools.wraps(function)
    async def call_async(*args: Any, **kwargs: Any) -> Any:
        return await awaited(_arguments(function, args, kwargs), lambda: function(*args, **kwargs))

    return cast(Function, call_async if inspect.iscoroutinefunction(function) else call)


def _arguments(function: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any]) -> dict[str, Any]:
    try:
        bound = inspect.signature(function).bind(*args, **kwargs).arguments
    except (TypeError, ValueError):  # a wrong call, which the function itself will refuse, or a built-in
        return {"args": args, **kwargs}
    return {name: value for name, value in bound.items() if name not in ("self", "cls")}


def _data(value: Any) -> Any:
    if value is None or isinstance(value, (dict, list, tuple, int, float)):
        return value
    if hasattr(value, "model_dump") and not isinstance(value, type):
        return value.model_dump()
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return str(value)
