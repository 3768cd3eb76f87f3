"""Finds the policy that a user names."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from raytaxo.errors import InputError, ModelError

if TYPE_CHECKING:
    from raytaxo.policy.policy import Policy

_SHIPPED = Path(__file__).parent / "policy" / "shipped"


def shipped_folder(language: str) -> Path:
    languages = sorted(manifest.parent.name for manifest in _SHIPPED.glob("*/policy.json"))
    if language not in languages:
        raise InputError(f"No policy ships for {language!r}. Choose from: {', '.join(languages)}.")
    return _SHIPPED / language


def model_folder(model: str | PathLike[str] | None, language: str) -> Path:
    """A local folder that holds the policy, downloaded first if `model` is an MLflow URI."""
    if model is None:
        return shipped_folder(language)
    if Path(model).is_dir():
        return Path(model)
    if isinstance(model, str) and ":/" in model:
        from raytaxo.tracking.registry import download

        return download(model)
    raise ModelError(
        f"There is no policy at {model}. Name a policy's folder, or an MLflow URI such as "
        "models:/NAME@champion."
    )


def load(
    model: str | PathLike[str] | None = None, language: str = "en", *, int8: bool = False
) -> Policy:
    """The shipped policy for `language`, or the one in a folder or at an MLflow URI.

    With `int8` it loads more slowly and builds faster, on a CPU that has AVX-512 VNNI.
    """
    folder = model_folder(model, language)
    from raytaxo.policy.policy import Policy

    return Policy.open(folder, int8=int8)
