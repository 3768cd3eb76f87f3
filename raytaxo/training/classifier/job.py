"""Trains the pair classifier on a Ray worker. The driver holds the data and the MLflow run."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import ray
from torch import Tensor

from raytaxo.cluster import claim_device
from raytaxo.entities.api import classifier_folder
from raytaxo.entities.classifier.examples import Examples
from raytaxo.entities.classifier.fitting import set_threshold, updates
from raytaxo.entities.classifier.model import Classifier
from raytaxo.entities.classifier.settings import ClassifierSettings
from raytaxo.errors import InputError, RaytaxoError
from raytaxo.models.storage import Saved
from raytaxo.progress import ProgressBar
from raytaxo.tracking.registry import POLICY_IN_MODEL
from raytaxo.training.classifier.config import ClassifierConfig
from raytaxo.training.config import TrackingSettings, with_file_names
from raytaxo.training.reports import describe_update
from raytaxo.training.store import Tracker, create_run

ARTIFACT = "classifier"
_MOST_CPUS = 8


@dataclass
class Trained:
    saved: Saved[ClassifierSettings]
    dev: dict[str, float]


@dataclass
class Outcome:
    run_id: str
    dev: dict[str, float]

    @property
    def uri(self) -> str:
        return f"runs:/{self.run_id}/{ARTIFACT}"

    def __str__(self) -> str:
        return (
            f"Dev F1 {self.dev['f1']:.1f} at the threshold {self.dev['threshold']}. "
            f"Use it with: raytaxo classify --model {self.uri}"
        )


def train_classifier(config: ClassifierConfig, examples: Examples) -> Outcome:
    """Needs a connected cluster."""
    settings, weights = _origin(config)
    if config.output:
        config.output.mkdir(parents=True, exist_ok=True)
    described = with_file_names(config.model_dump(exclude={"output"}) | settings.model_dump())
    del described["threshold"]
    run_id = create_run(config.experiment, config.name, described, {})
    with (
        Tracker(run_id, TrackingSettings()) as tracker,
        ProgressBar("classifier", lasting=True) as progress,
        TemporaryDirectory() as artifacts,
    ):
        fit: Any = ray.remote(_fit).options(**_resources())
        task = fit.remote(config, settings, weights, examples)
        for step, reference in enumerate(task, 1):
            news: Any = ray.get(reference)
            if isinstance(news, RaytaxoError):
                raise news
            if isinstance(news, Trained):
                trained = news
            else:
                tracker.log(step, news)
                progress(step, config.steps, describe_update(news))
        tracker.log(step - 1, {f"dev_{name}": value for name, value in trained.dev.items()})
        trained.saved.provenance = {
            "raytaxo": version("raytaxo"),
            "config": described,
            "dev": trained.dev,
        }
        for folder in filter(None, [config.output, Path(artifacts, ARTIFACT, POLICY_IN_MODEL)]):
            trained.saved.write(folder)
        tracker.upload(Path(artifacts))
    return Outcome(run_id, trained.dev)


def _origin(config: ClassifierConfig) -> tuple[ClassifierSettings, dict[str, Tensor] | None]:
    given = config.model_dump(include=set(ClassifierSettings.model_fields), exclude_unset=True)
    if Path(config.encoder).is_dir():
        given["encoder"] = str(Path(config.encoder).resolve())  # the worker starts somewhere else
    if config.start_from is None:
        return ClassifierSettings(**given), None
    model = None if config.start_from == "shipped" else config.start_from
    found = Classifier.read(classifier_folder(model, config.language))
    saved = found.settings
    for name, value in (given | {"language": config.language}).items():
        if name not in ("precision", "threshold") and value != getattr(saved, name):
            raise InputError(f"{config.start_from} has {name}={getattr(saved, name)}, not {value}.")
    return saved.model_copy(update=given), found.tensors


def _resources() -> dict[str, Any]:
    """A GPU if the cluster has one, or else the CPUs of its largest node."""
    if ray.cluster_resources().get("GPU"):
        return {"num_gpus": 1}
    cpus = max(node["Resources"].get("CPU", 0) for node in ray.nodes() if node["Alive"])
    return {"num_cpus": max(1, min(int(cpus), _MOST_CPUS))}


def _fit(
    config: ClassifierConfig,
    settings: ClassifierSettings,
    weights: dict[str, Tensor] | None,
    examples: Examples,
) -> Iterator[dict[str, float] | Trained | RaytaxoError]:
    """Yields an error for the driver to raise, since Ray would add a traceback to its message."""
    try:
        classifier = Classifier.create(settings, config.seed, claim_device())
        if weights:
            classifier.load_weights(weights)
    except RaytaxoError as error:
        yield error
        return
    yield from updates(classifier, examples, config)
    dev = set_threshold(classifier, examples.dev)
    yield Trained(classifier.saved(), dev)
