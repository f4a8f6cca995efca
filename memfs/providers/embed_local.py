"""A sentence model in ONNX, run on this machine's CPU."""

import os
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from memfs.errors import ProviderError
from memfs.providers.embed_recipe import POOLINGS, RECIPE_FILES, Recipe, recipe_in
from memfs.providers.embedders import NO_PREFIXES, Prefixes
from memfs.text.tokens import clip
from memfs.text.unicode import encodable

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
MODEL_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
MOST_TOKENS = 192
MOST_CHARACTERS = 4000
MOST_THREADS = 8
RETRY_SECONDS = 300


class LocalEmbedder:
    local = True

    def __init__(self, model: str, prefixes: Prefixes = NO_PREFIXES) -> None:
        self.model, self._prefixes = model, prefixes
        self._recipe: Recipe | None = None
        self._guard = threading.Lock()
        self._loaded: tuple[Any, Any] | None = None
        self._opening: Future[Any] | None = None
        self._failure: tuple[float, ProviderError] | None = None
        self._spare, self._begun = ThreadPoolExecutor(1) if _threads() > 1 else None, threading.local()

    @property
    def name(self) -> str:
        pooling, prefixes = self._read_recipe()
        return self.model + f", {pooling} pooling" * (pooling != "mean") + prefixes.label

    def embed(self, texts: Sequence[str], queries: int = 0) -> np.ndarray:
        # A quantized model scales a batch as a whole, so a text's vector would depend on its companions.
        # One text at a time is as fast on a CPU, and always gives the same vector.
        self._load()
        query, begun = vars(self._begun).pop("work", ("", None)) if queries else ("", None)
        if begun and not begun.cancel() and list(texts) == [query]:  # on a busy machine it may not have started
            return begun.result()  # type: ignore[no-any-return]
        texts = self._read_recipe().prefixes.on(texts, queries)
        threads = min(_threads(), len(texts) // 4)
        if threads < 2:
            return np.stack([self._one(text) for text in texts])
        with ThreadPoolExecutor(threads) as pool:
            return np.stack(list(pool.map(self._one, texts)))

    def begin(self, query: str) -> None:
        """Start on another core what this thread will soon ask of `embed`: the vector of this query alone."""
        if self._loaded and self._spare and getattr(self._begun, "work", ("",))[0] != query:
            with suppress(RuntimeError):  # no thread can be started, as when Python is exiting
                self._begun.work = query, self._spare.submit(self.embed, [query], 1)

    def load_soon(self) -> None:
        """If the model is on this machine. onnxruntime reads it without the interpreter's lock, beside other work."""
        if self._spare and (found := _on_disk(self.model)):
            with suppress(ImportError):  # whoever needs the model is told
                self._opening = self._spare.submit(_session, _runtime(), found[0])

    def _one(self, text: str) -> np.ndarray:
        tokenizer, session = self._load()
        valid = encodable(text[:MOST_CHARACTERS])
        ids = np.array([tokenizer.encode(valid).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        output = session.run(None, {wanted.name: inputs[wanted.name] for wanted in session.get_inputs()})[0][0]
        vector: np.ndarray = POOLINGS[self._read_recipe().pooling](output) if output.ndim == 2 else output
        vector /= max(float(np.linalg.norm(vector)), 1e-9)
        return vector

    def _read_recipe(self) -> Recipe:
        """A model that has not been fetched has none yet."""
        if not self._recipe and (found := _on_disk(self.model)):
            self._recipe = recipe_in(found[1].parent, self._prefixes)
        return self._recipe or Recipe("mean", self._prefixes)

    def _load(self) -> tuple[Any, Any]:
        with self._guard:
            if self._loaded:
                return self._loaded
            if self._failure and time.monotonic() < self._failure[0]:
                raise self._failure[1]
            try:
                (weights, vocabulary), opening, self._opening = _files(self.model), self._opening, None
                self._loaded = _tokenizer(vocabulary), opening.result() if opening else _session(_runtime(), weights)
            except Exception as error:  # the hub, tokenizers and onnxruntime share no narrower base class
                failure = ProviderError(
                    f"The embedding model {self.model} cannot be loaded: {clip(str(error), 160).rstrip('.')}.",
                    "Go online once, name a folder that holds it in MEMFS_EMBED_MODEL, or set MEMFS_EMBEDDER=off.",
                )
                self._failure = (time.monotonic() + RETRY_SECONDS, failure)
                raise failure from error
            return self._loaded


def _runtime() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read as onnxruntime loads
    import onnxruntime

    return onnxruntime


def _session(runtime: Any, weights: Path) -> Any:
    options = runtime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    options.graph_optimization_level = runtime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED  # the rest is for images
    return runtime.InferenceSession(str(weights), options, providers=["CPUExecutionProvider"])


def _tokenizer(vocabulary: Path) -> Any:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(vocabulary))
    tokenizer.no_padding()
    tokenizer.enable_truncation(MOST_TOKENS)
    return tokenizer


def _files(model: str) -> tuple[Path, Path]:
    """The model and its tokenizer: from a folder, from the hub's cache, or else fetched into that cache."""
    given = Path(model).expanduser()
    if found := _on_disk(model):
        return found
    if given.is_absolute() or given.is_dir():
        raise FileNotFoundError("that folder holds no model.onnx with a tokenizer.json")
    return _fetch(model)


def _on_disk(model: str) -> tuple[Path, Path] | None:
    for folder in (Path(model).expanduser(), *_snapshots(model)):
        weights = next((folder / name for name in MODEL_FILES if (folder / name).is_file()), None)
        if weights and (folder / "tokenizer.json").is_file():
            return weights, folder / "tokenizer.json"
    return None


def _snapshots(model: str) -> list[Path]:
    # Importing huggingface_hub only to find a cached file would take longer than a whole recall.
    caches = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache")
    hub = os.environ.get("HF_HUB_CACHE") or Path(os.environ.get("HF_HOME") or caches / "huggingface") / "hub"
    return sorted((Path(hub).expanduser() / f"models--{model.replace('/', '--')}").glob("snapshots/*"))


def _fetch(model: str) -> tuple[Path, Path]:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    vocabulary = Path(hf_hub_download(model, "tokenizer.json"))
    for name in RECIPE_FILES if model != DEFAULT_MODEL else ():
        with suppress(EntryNotFoundError):
            hf_hub_download(model, name)
    for name in MODEL_FILES:
        try:
            return Path(hf_hub_download(model, name)), vocabulary
        except EntryNotFoundError:
            continue
    raise FileNotFoundError("the hub has no ONNX file for it")


def _threads() -> int:
    wanted = os.environ.get("OMP_NUM_THREADS", "")
    return int(wanted) if wanted.isdecimal() else min(os.cpu_count() or 1, MOST_THREADS)
