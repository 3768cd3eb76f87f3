"""Find and fetch registered policies. MLflow is imported only when there is a store to ask."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import TYPE_CHECKING

from raytaxo.errors import ModelError
from raytaxo.tracking import store

if TYPE_CHECKING:
    from mlflow import MlflowClient

CHAMPION = "champion"
POLICY_IN_MODEL = "data/policy"

_MODEL_URI = re.compile(r"models:/(?P<name>[^/@]+)(?:@(?P<alias>[\w-]+)|/(?P<version>\d+|latest))")


class UnknownModelError(ModelError):
    """A URI names nothing in the store, so waiting would not help."""


@dataclass(frozen=True)
class ModelVersion:
    name: str
    version: str

    @property
    def uri(self) -> str:
        return f"models:/{self.name}/{self.version}"


def general_name(language: str) -> str:
    """The registered name whose champion is served by default."""
    return f"raytaxo-taxonomy-{language}"


def champion(language: str) -> ModelVersion | None:
    """The general policy that holds the alias, if one has beaten the shipped policy."""
    if not store.exists():
        return None
    name = general_name(language)
    with store.session(f"look up the champion of {name}") as client:
        for model in client.search_registered_models(f"name = '{name}'"):
            # Only some stores list aliases in a search.
            if version := client.get_registered_model(model.name).aliases.get(CHAMPION):
                return ModelVersion(name, str(version))
    return None


def resolve(uri: str) -> ModelVersion:
    """The one version that `uri` means now."""
    parts = _MODEL_URI.fullmatch(uri)
    if not parts:
        raise UnknownModelError(
            f"{uri} names no registered version. Write models:/NAME/VERSION, "
            "models:/NAME/latest or models:/NAME@ALIAS."
        )
    _require_store(uri)
    try:
        with store.session(f"find {uri}") as client:
            version = _version(client, parts)
    except store.StoreError as error:
        if error.passing:
            raise
        raise UnknownModelError(str(error)) from error
    return ModelVersion(parts["name"], str(version))


def _version(client: MlflowClient, uri: re.Match[str]) -> str:
    name = uri["name"]
    if uri["alias"]:
        return client.get_model_version_by_alias(name, uri["alias"]).version
    if uri["version"] != "latest":
        return client.get_model_version(name, uri["version"]).version
    if not (versions := client.get_registered_model(name).latest_versions):
        raise UnknownModelError(f"{name} has no versions.")
    return max((each.version for each in versions), key=int)


def download(uri: str, into: str | None = None) -> Path:
    """The policy folder of a `models:/` or `runs:/` URI, in `into` or for this process's life."""
    _require_store(uri)
    with store.session(f"download {uri}") as client:
        from mlflow.artifacts import download_artifacts

        source = uri
        if uri.startswith("models:"):
            found = resolve(uri)
            source = client.get_model_version_download_uri(found.name, found.version)
        model = download_artifacts(
            source,
            dst_path=into or mkdtemp(dir=_downloads().name),
            tracking_uri=store.tracking_uri(),
        )
    folder = Path(model, POLICY_IN_MODEL)
    if not folder.is_dir():
        raise ModelError(f"{uri} is not a raytaxo policy.")
    return folder


def _require_store(uri: str) -> None:
    if not store.exists():
        raise UnknownModelError(
            f"Could not find {uri}: there is no MLflow store in {store.embedded_folder()}. "
            "Train a policy first, or set MLFLOW_TRACKING_URI."
        )


@cache
def _downloads() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="raytaxo-models-")
