"""`raytaxo.classify`."""

from collections.abc import Iterable, Mapping
from functools import cache, partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from raytaxo.advisor.client import Advisor, checked_advisor
from raytaxo.entities.classifier.settings import ENCODERS
from raytaxo.entities.request import ClassifyRequest, Seeds
from raytaxo.errors import InputError
from raytaxo.policy.loading import load
from raytaxo.progress import Progress
from raytaxo.tracking.names import ModelName, model_folder

if TYPE_CHECKING:
    from raytaxo.entities.classifier.model import Classifier
    from raytaxo.entities.rules import Rules
    from raytaxo.mining import Evidence
    from raytaxo.policy.policy import Policy
    from raytaxo.taxonomy import Taxonomy

SHIPPED = Path(__file__).parent / "shipped"


type Method = Literal["policy", "pairs"]


def classify(
    entities: Iterable[str],
    concepts: Iterable[str] | Taxonomy,
    corpus: Evidence | None = None,
    seeds: Seeds | None = None,
    language: str | None = None,
    *,
    definitions: Mapping[str, str | None] | None = None,
    hierarchy: bool = False,
    method: Method | None = None,
    model: ModelName = None,
    rules: Rules | str | PathLike[str] | None = None,
    adapt: bool = True,
    advisor: Advisor | None = None,
    progress: Progress | None = None,
) -> Taxonomy:
    """Each entity under its concept, if any. With `hierarchy`, concepts under each other too.

    `corpus` is what `raytaxo.mine` returns. `seeds` is a taxonomy, its file, or (child, parent)
    pairs. A pair classifier is fitted to both for this call, unless `adapt` is false.
    """
    request = ClassifyRequest.of(
        entities,
        concepts,
        corpus,
        seeds,
        language,
        rules,
        definitions=definitions,
        hierarchy=hierarchy,
    )
    from raytaxo.entities.pipeline import run

    def report(_: str, done: int, total: int) -> None:
        if progress:
            progress(done, total)

    judge = load_judge(model, request.language, method, advisor)
    return run(judge, request, adapt=adapt, progress=report)


def load_judge(
    model: ModelName, language: str, method: Method | None = None, advisor: Advisor | None = None
) -> Classifier | Policy:
    """A `model` is a policy or a classifier. Without one, only Chinese takes the classifier.

    An `advisor` works with a policy, in any language.
    """
    if method not in (None, "policy", "pairs"):
        raise InputError(f"The method must be policy or pairs, not {method!r}.")
    if checked_advisor(advisor):
        if method == "pairs":
            raise InputError("An advisor works with the policy method, not with pairs.")
        method = "policy"
    if model is not None:
        folder = classifier_folder(model, language)
        is_policy = method == "policy" or (method is None and (folder / "policy.json").exists())
        return load(folder, language, advisor=advisor) if is_policy else _open(folder)
    if method == "pairs" or (method is None and language == "zh"):
        return load_classifier(None, language)
    return _shipped_policy(language).advised_by(advisor)


def classifier_folder(model: ModelName, language: str) -> Path:
    if model is None and language not in ENCODERS:
        raise InputError(f"A pair classifier ships for {' and '.join(ENCODERS)}, not {language!r}.")
    return model_folder(model, SHIPPED / language, "classifier")


def load_classifier(model: ModelName = None, language: str = "en") -> Classifier:
    """The shipped classifier for `language`, or the one in a folder or at an MLflow URI."""
    folder = classifier_folder(model, language)
    return _open_once(folder) if model is None else _open(folder)


def _open(folder: Path) -> Classifier:
    from raytaxo.entities.classifier.model import Classifier

    return Classifier.open(folder)


_open_once = cache(_open)
_shipped_policy = cache(partial(load, None))
