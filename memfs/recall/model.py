"""The fitted parts of recall. Each is linear, and its weights are in `weights.json`, by feature name."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import groupby
from pathlib import Path

import numpy as np

from memfs.recall.catalog import SETTINGS

Weights = Mapping[str, float]
WEIGHTS_FILE = Path(__file__).parent / "weights.json"
WEIGHT_SETS = {True: "with vectors", False: "keywords only"}
NO_WEIGHTS = np.zeros(len(SETTINGS))


@dataclass(frozen=True)
class Model:
    ranker: Mapping[str, Weights]  # which text holds the answer? A set of weights for each setting
    facts: Weights  # does this fact hold it?
    work_facts: Weights  # the same, for a fact drawn from an agent's work
    relevance: Weights  # is anything about the query known at all?
    sufficiency: Weights  # do the facts make raw text needless?
    follows_entities: bool = True

    @cached_property
    def table(self) -> dict[str, np.ndarray]:
        """The ranker's weights for each feature that has any, in the order of `SETTINGS`."""
        names = {name for weights in self.ranker.values() for name in weights}
        return {name: np.array([self.ranker[setting].get(name, 0.0) for setting in SETTINGS]) for name in names}

    def weighed_in(self, settings: np.ndarray) -> set[str]:
        return {name for at in np.bincount(settings).nonzero()[0].tolist() for name in self.ranker[SETTINGS[at]]}


@cache
def fitted(vectors: bool) -> Model:
    return Model(**json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))[WEIGHT_SETS[vectors]])


def chance(weights: Weights, values: Mapping[str, float]) -> float:
    total = weights["bias"] + sum([weights.get(name, 0) * value for name, value in values.items()])
    return 1 / (1 + math.exp(-max(total, -50)))


def by_group(model: Model, settings: np.ndarray, values: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Each group's part of every candidate's score. The bias puts all settings on one scale."""
    groups = {"setting": model.table.get("bias", NO_WEIGHTS)[settings]}
    for group, members in groupby(values, lambda name: name.partition(".")[0]):
        names = list(members)
        weights = np.array([model.table.get(name, NO_WEIGHTS) for name in names]).take(settings, axis=1)
        groups[group] = np.add.reduce(weights * np.array([values[name] for name in names]))
    return groups
