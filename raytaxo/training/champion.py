"""Register a run's policy, and give it the `champion` alias only if it clearly wins."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from scipy.stats import sem, t

from raytaxo.errors import ModelError
from raytaxo.policy.evaluation import tree_scores
from raytaxo.policy.loading import shipped_folder
from raytaxo.policy.policy import Policy
from raytaxo.progress import say
from raytaxo.tracking import registry
from raytaxo.tracking.registry import CHAMPION, ModelVersion
from raytaxo.training.config import TrainConfig
from raytaxo.training.data.dataset import champion_dev
from raytaxo.training.data.example import Example
from raytaxo.training.store import Tracker

if TYPE_CHECKING:
    from mlflow import MlflowClient

CONFIDENCE = 0.95  # of a one-sided paired t-test over the trees


class UnservableError(ModelError):
    """A replica could not load the version."""


def register(
    tracker: Tracker, run_id: str, config: TrainConfig, policy: Policy
) -> ModelVersion | None:
    """Make a version of the model logged in `run_id`, which is `policy`. Safe to repeat."""
    if not config.registered:
        return None
    language, general = policy.settings.language, policy.provenance["general"]
    name = config.registered_name or _default_name(config, language, general)
    version = tracker.patiently("register the policy", lambda c: _version_of_run(c, name, run_id))
    say(f"Registered {version.uri}.")
    if general and name == registry.general_name(language):
        tracker.patiently("apply the champion rule", lambda c: _challenge(c, version, language))
    return version


def _default_name(config: TrainConfig, language: str, general: bool) -> str:
    if general:
        return registry.general_name(language)
    stem = Path(config.data.taxonomy).stem if config.data.taxonomy else "custom"
    return f"{registry.general_name(language)}-" + re.sub(r"\W+", "-", stem)[:60]


def _version_of_run(client: MlflowClient, name: str, run_id: str) -> ModelVersion:
    from mlflow import MlflowException

    try:
        client.create_registered_model(name)
    except MlflowException as error:
        if error.error_code != "RESOURCE_ALREADY_EXISTS":
            raise
    made = client.search_model_versions(f"name = '{name}' and run_id = '{run_id}'")
    source = f"{client.get_run(run_id).info.artifact_uri}/model"
    version = made[0] if made else client.create_model_version(name, source, run_id)
    return ModelVersion(name, str(version.version))


def without_judging_trees(dev: list[Example], language: str) -> list[Example]:
    """Dev trees fit a policy's confidences and choose among trials, so they cannot also judge."""
    judging = {tuple(tree.terms) for tree in _judging_trees(language)}
    return [tree for tree in dev if tuple(tree.terms) not in judging]


def _judging_trees(language: str) -> list[Example]:
    return champion_dev(language)[1::2]


def _challenge(client: MlflowClient, version: ModelVersion, language: str) -> None:
    trees = _judging_trees(language)
    try:
        scores = _scores(_servable(version, language), trees)
    except UnservableError as error:
        return say(f"{error} The champion stays.")
    mean = f"{scores.mean():.2f}"
    client.set_model_version_tag(version.name, version.version, "champion_dev_f1", mean)
    while (holder := registry.champion(language)) != version:
        # The holder is scored afresh: its recorded score may come from other code or hardware.
        name, rival = _rival(holder, language)
        gains = scores - _scores(rival, trees)
        noise = t.ppf(CONFIDENCE, len(gains) - 1) * sem(gains)
        say(
            f"Mean F1 on {len(trees)} fixed trees: {mean}, {gains.mean():+.2f} against {name}. "
            f"Chance could give {noise:+.2f}."
        )
        if not gains.mean() > noise:
            return say("The champion stays.")
        if registry.champion(language) == holder:  # another run may have won in the meantime
            client.set_registered_model_alias(version.name, CHAMPION, version.version)
    say(f"{version.uri} is the champion.")


def _rival(holder: ModelVersion | None, language: str) -> tuple[str, Policy]:
    if holder:
        try:
            return holder.uri, _servable(holder, language)
        except UnservableError as error:
            say(f"{error} The shipped policy stands in for it.")
    return "the shipped policy", Policy.open(shipped_folder(language))


def _servable(version: ModelVersion, language: str) -> Policy:
    """The policy as a replica on another machine would get it."""
    try:
        policy = Policy.open(registry.download(version.uri))
    except (ModelError, OSError) as error:
        registry.champion(language)  # raises if the fault is MLflow's, which is worth a wait
        raise UnservableError(f"{version.uri} cannot be loaded: {error}") from error
    if Path(encoder := policy.settings.encoder).is_dir():
        raise UnservableError(
            f"The encoder of {version.uri} is the folder {encoder}, which a server may not have."
        )
    return policy


def _scores(policy: Policy, trees: list[Example]) -> np.ndarray:
    rows = tree_scores(policy, trees)
    return np.array([(row["ancestor_f1"] + row["edge_f1"]) / 2 for row in rows])
