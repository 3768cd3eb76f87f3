"""Classifiers on the tiny encoder, and a task that one can learn in seconds."""

import string
from random import Random

import pytest


def _untrained(encoder, **settings):
    from raytaxo.entities.classifier.model import Classifier
    from raytaxo.entities.classifier.settings import ClassifierSettings

    return Classifier.create(ClassifierSettings(encoder=encoder, precision="float32", **settings))


@pytest.fixture
def untrained(tiny_encoder):
    return lambda **settings: _untrained(tiny_encoder, **settings)


@pytest.fixture(scope="package")
def models(tiny_encoder, tmp_path_factory):
    """Folders by language and temper: a classifier that says yes, perhaps or no to every pair."""
    import torch

    folders = {}
    for language in ("en", "zh"):
        classifier = _untrained(tiny_encoder, language=language)
        for temper, odds in {"yes": 3.0, "perhaps": -1.0, "no": -6.0}.items():
            weights = {name: torch.zeros_like(w) for name, w in classifier.weights().items()}
            weights["head.classes.bias"][1] = odds
            classifier.load_weights(weights)
            folders[language, temper] = tmp_path_factory.mktemp(f"{language}-{temper}")
            classifier.save(folders[language, temper])
    return folders


@pytest.fixture(scope="package")
def lettered():
    """(child, parent) pairs in which the start of a name, and not its end, gives its concept."""
    rng = Random(0)
    return [
        (start + "".join(rng.choices(string.ascii_lowercase[:18], k=4)), concept)
        for start, concept in {"xxx": "animal", "yyy": "plant", "zzz": "mineral"}.items()
        for _ in range(120)
    ]
