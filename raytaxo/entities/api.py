"""`raytaxo.classify`."""

from collections.abc import Iterable
from functools import cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from raytaxo.entities.request import ClassifyRequest, Seeds
from raytaxo.tracking.names import ModelName, model_folder

if TYPE_CHECKING:
    from raytaxo.entities.classifier.model import Classifier
    from raytaxo.entities.rules import Rules
    from raytaxo.mining import Evidence
    from raytaxo.taxonomy import Taxonomy

SHIPPED = Path(__file__).parent / "shipped"


def classify(
    entities: Iterable[str],
    concepts: Iterable[str],
    corpus: Evidence | None = None,
    seeds: Seeds | None = None,
    language: str = "en",
    *,
    model: ModelName = None,
    rules: Rules | str | PathLike[str] | None = None,
    adapt: bool = True,
) -> Taxonomy:
    """Each entity under its concepts, of which it may have several or none, and their hierarchy.

    `corpus` is what `raytaxo.mine` returns. `seeds` is a taxonomy, its file, or (child, parent)
    pairs. The classifier is fitted to both for this call, unless `adapt` is false.
    """
    request = ClassifyRequest.of(entities, concepts, corpus, seeds, language, rules)
    from raytaxo.entities.pipeline import run

    return run(load_classifier(model, language), request, adapt=adapt)


def classifier_folder(model: ModelName, language: str) -> Path:
    return model_folder(model, SHIPPED / language, "classifier")


def load_classifier(model: ModelName = None, language: str = "en") -> Classifier:
    """The shipped classifier for `language`, or the one in a folder or at an MLflow URI."""
    folder = classifier_folder(model, language)
    return _open_once(folder) if model is None else _open(folder)


def _open(folder: Path) -> Classifier:
    from raytaxo.entities.classifier.model import Classifier

    return Classifier.open(folder)


_open_once = cache(_open)
