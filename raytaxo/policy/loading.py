"""Finds the policy that a user names."""

from pathlib import Path
from typing import TYPE_CHECKING

from raytaxo.errors import InputError
from raytaxo.tracking.names import ModelName, model_folder

if TYPE_CHECKING:
    from raytaxo.policy.policy import Policy

_SHIPPED = Path(__file__).parent / "shipped"


def shipped_folder(language: str) -> Path:
    languages = sorted(manifest.parent.name for manifest in _SHIPPED.glob("*/policy.json"))
    if language not in languages:
        raise InputError(f"No policy ships for {language!r}. Choose from: {', '.join(languages)}.")
    return _SHIPPED / language


def load(model: ModelName = None, language: str = "en", *, int8: bool = False) -> Policy:
    """The shipped policy for `language`, or the one in a folder or at an MLflow URI.

    With `int8` it loads more slowly and builds faster, on a CPU that has AVX-512 VNNI.
    """
    folder = model_folder(model, shipped_folder(language))
    from raytaxo.policy.policy import Policy

    return Policy.open(folder, int8=int8)
