"""The fitted parts of recall. Each is linear, and its weights are in `weights.json`, by feature name."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from memfs.recall.catalog import SETTINGS

Weights = Mapping[str, float]
WEIGHTS_FILE = Path(__file__).parent / "weights.json"
WEIGHT_SETS = {True: "with vectors", False: "keywords only"}


@dataclass(frozen=True)
class Model:
    ranker: Mapping[str, Weights]  # which text holds the answer? A set of weights for each setting
    facts: Weights  # does this fact hold it?
    work_facts: Weights  # the same, for a fact drawn from an agent's work
    relevance: Weights  # is anything about the query known at all?
    sufficiency: Weights  # do the facts make raw text needless?
    follows_entities: bool = True


@cache
def fitted(vectors: bool) -> Model:
    return Model(**json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))[WEIGHT_SETS[vectors]])


def chance(weights: Weights, values: Mapping[str, float]) -> float:
    total = weights["bias"] + sum(weights.get(name, 0) * value for name, value in values.items())
    return 1 / (1 + math.exp(-max(total, -50)))


def by_group(model: Model, settings: np.ndarray, values: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Each group's part of every candidate's score. The bias puts all settings on one scale."""
    names = ["bias", *values]
    weights = np.array([[model.ranker[setting].get(name, 0.0) for setting in SETTINGS] for name in names])
    groups = {"setting": weights[0][settings]}
    for name, row in zip(names[1:], weights[1:], strict=True):
        group = name.partition(".")[0]
        groups[group] = groups.get(group, 0) + row[settings] * values[name]
    return groups
