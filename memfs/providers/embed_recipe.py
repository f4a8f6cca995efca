"""How a sentence model is to be used, as its own files say in the layout of sentence-transformers."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from memfs.errors import MemfsError
from memfs.providers.embedders import Prefixes

RECIPE_FILES = POOLING_FILE, PROMPTS_FILE = "1_Pooling/config.json", "config_sentence_transformers.json"
# From the vectors of a text's tokens to its own.
POOLINGS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "mean": lambda tokens: tokens.mean(axis=0),
    "cls": lambda tokens: tokens[0],
    "lasttoken": lambda tokens: tokens[-1],
    "max": lambda tokens: tokens.max(axis=0),
}


class Recipe(NamedTuple):
    pooling: str
    prefixes: Prefixes


def recipe_in(folder: Path, given: Prefixes) -> Recipe:
    """Without those files, the mean and no prefixes. A prefix that the person has set wins."""
    config, prompts = _read(folder / POOLING_FILE), _read(folder / PROMPTS_FILE).get("prompts")
    flags = (key.removeprefix("pooling_mode_") for key, on in config.items() if "pooling_mode_" in key and on is True)
    named = str(config.get("pooling_mode") or next(flags, "mean"))
    if not (pooling := next((name for name in POOLINGS if named.startswith(name)), None)):
        raise MemfsError(
            f"{folder / POOLING_FILE} asks for {named:.40} pooling, which memfs lacks.", "Choose another model."
        )
    own = {name: text for name, text in prompts.items() if isinstance(text, str)} if isinstance(prompts, dict) else {}
    text = own.get("document") or own.get("passage") or own.get("corpus", "")
    return Recipe(pooling, Prefixes(given.query or own.get("query", ""), given.text or text))


def _read(path: Path) -> dict[str, Any]:
    try:
        data = json.loads(path.read_bytes()) if path.is_file() else {}
    except (OSError, ValueError) as error:
        raise MemfsError(f"Cannot read {path}: {error}.", "Fetch the model again.") from error
    return data if isinstance(data, dict) else {}
