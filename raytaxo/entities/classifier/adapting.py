"""Fits a classifier to one request's seeds, and puts it back as it was afterwards."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from typing import Any

from raytaxo.entities.classifier.examples import SeedExamples
from raytaxo.entities.classifier.fitting import pair_scores, set_threshold, updates
from raytaxo.entities.classifier.model import Classifier
from raytaxo.entities.classifier.settings import FitSettings
from raytaxo.lexicon.graph import NameGraph
from raytaxo.progress import Progress

FEWEST_SEEDS = 50
_DEV_SEEDS = 150
_BATCH, _PASSES, _MOST_STEPS = 16, 3, 80


@contextmanager
def adapted(
    classifier: Classifier, lexicon: NameGraph, progress: Progress
) -> Iterator[dict[str, Any] | None]:
    """Yields how it went, or None for too few seeds. A change that does not help is not used."""
    leaves = sum(not children for children in lexicon.children)
    if leaves < FEWEST_SEEDS:
        yield None
        return
    examples = SeedExamples(lexicon, complete=False, most_dev=_DEV_SEEDS)
    weights, threshold = deepcopy(classifier.weights()), classifier.settings.threshold

    def restore() -> None:
        classifier.load_weights(weights)
        classifier.settings.threshold = threshold

    probabilities = classifier.probabilities([pair[:2] for pair in examples.dev])
    before = pair_scores(probabilities >= threshold, examples.dev)["f1"]
    steps = min(_MOST_STEPS, -(-_PASSES * len(examples) // _BATCH))
    settings = FitSettings(steps=steps, batch_size=_BATCH, learning_rate=5e-4, whole_encoder=False)
    try:
        for step, _ in enumerate(updates(classifier, examples, settings), 1):
            progress(step, steps)
        scores = set_threshold(classifier, examples.dev)
        if scores["f1"] <= before:
            restore()
        yield {
            "seeds": len(examples),
            "dev_f1_before": round(before, 1),
            "dev_f1_after": round(scores["f1"], 1),
            "used": scores["f1"] > before,
        }
    finally:
        restore()
