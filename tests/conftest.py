"""Keeps every test on this machine and out of the user's own folders."""

import os
from pathlib import Path

import pytest

pytest_plugins = ["small_models"]


@pytest.fixture(scope="session", autouse=True)
def private_home(tmp_path_factory):
    """Without this file in HOME, Ray's dashboard asks cloud metadata addresses where it runs."""
    home = tmp_path_factory.mktemp("home")
    (home / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
    with pytest.MonkeyPatch.context() as patch:
        # Downloaded encoders and pipelines are worth keeping between runs.
        patch.setenv("HF_HOME", os.environ.get("HF_HOME", str(cache / "huggingface")))
        patch.setenv("XDG_CACHE_HOME", str(cache))
        patch.setenv("HOME", str(home))
        patch.setenv("RAYTAXO_HOME", str(home / "raytaxo"))
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
        patch.delenv("MLFLOW_TRACKING_URI", raising=False)
        patch.delenv("RAY_ADDRESS", raising=False)
        yield home
