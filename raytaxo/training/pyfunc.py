"""A policy as an MLflow model: `mlflow.pyfunc.load_model(uri).predict(requests)`."""

from importlib.metadata import version
from pathlib import Path
from typing import Any

from raytaxo.errors import InputError
from raytaxo.policy.policy import Policy
from raytaxo.policy.request import BuildRequest


def save_model(policy_folder: Path, path: Path) -> None:
    """`policy_folder` must be named "policy". MLflow stores no code and no pickle for it."""
    import mlflow.pyfunc

    mlflow.pyfunc.save_model(
        str(path),
        loader_module=__name__,
        data_path=str(policy_folder),
        pip_requirements=[f"raytaxo=={version('raytaxo')}"],
        uv_project_path=policy_folder,  # or it would take a uv.lock from the working directory
    )


class TaxonomyModel:
    def __init__(self, policy: Policy) -> None:
        self.policy = policy

    def predict(self, model_input: Any, params: Any = None) -> list[dict[str, Any]]:
        """A taxonomy's JSON for each request: a dict of `terms`, `root` and `definitions`.

        Takes a request, a list of them, or a data frame with those columns.
        """
        if hasattr(model_input, "notna"):
            model_input = model_input.astype(object).where(model_input.notna(), None)
            model_input = model_input.to_dict("records")
        rows = [model_input] if isinstance(model_input, dict) else model_input
        if not all(isinstance(row, dict) and "terms" in row for row in rows):
            raise InputError('Each request needs terms, as in {"terms": ["dog", "animal"]}.')
        requests = [BuildRequest.of(r["terms"], r.get("root"), r.get("definitions")) for r in rows]
        return [tree.to_dict() for tree in self.policy.build_many(requests)]


def _load_pyfunc(path: str) -> TaxonomyModel:
    """MLflow looks for this name."""
    return TaxonomyModel(Policy.open(Path(path)))
