"""Turn a list of terms or a pile of text into an is-a taxonomy."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from raytaxo.errors import AdvisorError, InputError, LimitError, ModelError, RaytaxoError

if TYPE_CHECKING:
    from raytaxo.advisor.client import Advisor
    from raytaxo.entities.api import classify
    from raytaxo.formats import read_taxonomy
    from raytaxo.mining import Evidence, mine
    from raytaxo.policy.loading import load
    from raytaxo.taxonomy import Taxonomy

__all__ = [
    "Advisor",
    "AdvisorError",
    "Evidence",
    "InputError",
    "LimitError",
    "ModelError",
    "RaytaxoError",
    "Taxonomy",
    "classify",
    "load",
    "mine",
    "read_taxonomy",
]

# Resolved on first use, so that `import raytaxo` loads no torch, spaCy, Ray or MLflow.
_HOMES = {
    "Advisor": "raytaxo.advisor.client",
    "Evidence": "raytaxo.mining",
    "Taxonomy": "raytaxo.taxonomy",
    "classify": "raytaxo.entities.api",
    "load": "raytaxo.policy.loading",
    "mine": "raytaxo.mining",
    "read_taxonomy": "raytaxo.formats",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'raytaxo' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
