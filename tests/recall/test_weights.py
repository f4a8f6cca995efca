"""A weight finds its feature by name, and a name that matches nothing would count for nothing without a sign."""

from collections import defaultdict

import pytest
from recall.recalling import ROUTINE, chatter, say

from memfs import Memory
from memfs.recall import model, pipeline, ranking, router


@pytest.fixture
def weighed(root, monkeypatch):
    """The names of the features that one recall hands to each part of the model."""
    monkeypatch.delenv("MEMFS_EMBEDDER")
    names, fitted = defaultdict(set), model.fitted(True)

    def chance(weights, values):
        names[next(part for part, own in vars(fitted).items() if own is weights)] |= set(values)
        return model.chance(weights, values)

    def by_group(weights, settings, values):
        names["ranker"] |= set(values)
        return model.by_group(weights, settings, values)

    monkeypatch.setattr(model.Model, "weighed_in", lambda *_: set())  # as in fitting, which measures them all
    monkeypatch.setattr(ranking, "by_group", by_group)
    for module in (pipeline, ranking, router):
        monkeypatch.setattr(module, "chance", chance)
    with Memory.init(root) as memory:
        chatter(memory)
        say(memory, "I play the trombone.")
        memory.distill()
        memory.recall("Which instrument do I play, the trombone?")
    names["work_facts"] = names["facts"]
    return names


def test_every_weight_has_its_feature_and_every_feature_a_weight(weighed):
    assert set(weighed) == {"ranker", "facts", "work_facts", "relevance", "sufficiency"}
    for part, features in weighed.items():
        sets = [getattr(model.fitted(vectors), part) for vectors in (True, False)]
        if part == "ranker":
            sets = [weights for by_setting in sets for weights in by_setting.values()]
        assert {name for weights in sets for name in weights} - {"bias"} == features, part


@pytest.mark.parametrize("speaker", [{}, {"name": "Ines"}, {"role": "assistant"}])
def test_leaving_out_the_features_without_a_weight_changes_nothing(memory, monkeypatch, speaker):
    for text in ROUTINE:
        say(memory, text, **speaker)
    memory.remember("The ferry leaves from the north pier.")
    asked = [
        (query, depth) for query in ("Was the ferry cancelled?", "Ines's pub quiz") for depth in ("auto", "compact")
    ]
    quickly = [memory.recall(query, depth=depth) for query, depth in asked]
    monkeypatch.setattr(model.Model, "weighed_in", lambda *_: set())
    assert quickly[0].hits and quickly == [memory.recall(query, depth=depth) for query, depth in asked]
