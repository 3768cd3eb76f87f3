"""From the name that a user gives a model to the folder that holds it."""

from os import PathLike
from pathlib import Path

from raytaxo.errors import ModelError
from raytaxo.tracking.registry import download

type ModelName = str | PathLike[str] | None
"""A folder, an MLflow URI, or None for the shipped model."""


def model_folder(model: ModelName, shipped: Path, noun: str = "policy") -> Path:
    """A local folder, downloaded first if `model` is a URI. `noun` is the kind of model."""
    if model is None:
        return shipped
    if Path(model).is_dir():
        return Path(model)
    if isinstance(model, str) and ":/" in model:
        return download(model)
    raise ModelError(
        f"There is no {noun} at {model}. Name a {noun}'s folder, or an MLflow URI such as "
        "models:/NAME@champion."
    )
