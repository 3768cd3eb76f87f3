"""Find and fetch registered policies. MLflow is imported only when there is a store to ask."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from raytaxo.errors import ModelError
from raytaxo.tracking import store

CHAMPION = "champion"
POLICY_IN_MODEL = "data/policy"

_MODEL_URI = re.compile(r"models:/(?P<name>[^/@]+)(?:@(?P<alias>[\w-]+)|/(?P<version>\d+|latest))")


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
        raise ModelError(
            f"{uri} names no registered version. Write models:/NAME/VERSION, "
            "models:/NAME/latest or models:/NAME@ALIAS."
        )
    _require_store(uri)
    name = parts["name"]
    with store.session(f"find {uri}") as client:
        if parts["alias"]:
            version = client.get_model_version_by_alias(name, parts["alias"]).version
        elif parts["version"] == "latest":
            versions = client.get_registered_model(name).latest_versions
            if not versions:
                raise ModelError(f"{name} has no versions.")
            version = max((each.version for each in versions), key=int)
        else:
            version = client.get_model_version(name, parts["version"]).version
    return ModelVersion(name, str(version))


def download(uri: str) -> Path:
    """The policy folder of a `models:/` or `runs:/` URI. It lasts until this process ends."""
    _require_store(uri)
    with store.session(f"download {uri}") as client:
        from mlflow.artifacts import download_artifacts

        source = uri
        if uri.startswith("models:"):
            found = resolve(uri)
            source = client.get_model_version_download_uri(found.name, found.version)
        model = download_artifacts(
            source, dst_path=mkdtemp(dir=_downloads().name), tracking_uri=store.tracking_uri()
        )
    folder = Path(model, POLICY_IN_MODEL)
    if not folder.is_dir():
        raise ModelError(f"{uri} is not a raytaxo policy.")
    return folder


def _require_store(uri: str) -> None:
    if not store.exists():
        raise ModelError(
            f"Could not find {uri}: there is no MLflow store in {store.embedded_folder()}. "
            "Train a policy first, or set MLFLOW_TRACKING_URI."
        )


@cache
def _downloads() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="raytaxo-models-")
