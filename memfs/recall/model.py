"""The fitted parts of recall. Each is linear, and its weights are in `weights.json`, by feature name."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

Weights = Mapping[str, float]


@dataclass(frozen=True)
class Model:
    ranker: Weights  # which raw text holds the answer?
    facts: Weights  # does this fact hold it?
    relevance: Weights  # is anything about the query known at all?
    sufficiency: Weights  # do the facts make raw text needless?
    off: frozenset[str] = frozenset()  # links that are not followed; an ablation sets this


@cache
def fitted(vectors: bool) -> Model:
    sets = json.loads((Path(__file__).parent / "weights.json").read_text(encoding="utf-8"))
    return Model(**sets["with vectors" if vectors else "keywords only"])


def chance(weights: Weights, values: Mapping[str, float]) -> float:
    total = weights["bias"] + sum(weights.get(name, 0) * value for name, value in values.items())
    return 1 / (1 + math.exp(-max(total, -50)))


def by_group(weights: Weights, values: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Each group's part of every candidate's score."""
    groups: dict[str, np.ndarray] = {}
    for name, column in values.items():
        if weight := weights.get(name):
            group = name.partition(".")[0]
            groups[group] = groups.get(group, 0) + weight * column
    return groups
