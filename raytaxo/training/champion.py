"""Register a run's policy, and give it the `champion` alias only if it beats the holder."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from raytaxo.policy.evaluation import evaluate
from raytaxo.policy.loading import shipped_folder
from raytaxo.policy.policy import Policy
from raytaxo.progress import say
from raytaxo.tracking import registry
from raytaxo.tracking.names import model_folder
from raytaxo.tracking.registry import CHAMPION, ModelVersion
from raytaxo.training.config import TrainConfig
from raytaxo.training.data.dataset import champion_dev
from raytaxo.training.store import Tracker

if TYPE_CHECKING:
    from mlflow import MlflowClient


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


def _challenge(client: MlflowClient, version: ModelVersion, language: str) -> None:
    dev = champion_dev(language)
    score = evaluate(Policy.open(registry.download(version.uri)), dev)["mean_f1"]
    client.set_model_version_tag(version.name, version.version, "champion_dev_f1", f"{score:.2f}")
    while (holder := registry.champion(language)) != version:
        # The holder is scored afresh: its recorded score may come from other code or hardware.
        folder = model_folder(holder.uri if holder else None, shipped_folder(language))
        bar = evaluate(Policy.open(folder), dev)["mean_f1"]
        rival = holder.uri if holder else "the shipped policy"
        say(f"Mean F1 on the fixed dev set: {score:.2f}, against {bar:.2f} for {rival}.")
        if not score > bar:
            say("The champion stays.")
            return
        if registry.champion(language) == holder:  # another run may have won in the meantime
            client.set_registered_model_alias(version.name, CHAMPION, version.version)
    say(f"{version.uri} is the champion.")
