"""Keeps every test on this machine and out of the user's own folders."""

import os
from pathlib import Path

import pytest

from raytaxo.cluster import private_environment

pytest_plugins = ["small_models"]


@pytest.fixture(scope="session", autouse=True)
def private_home(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
    with pytest.MonkeyPatch.context() as patch:
        # Downloaded encoders and pipelines are worth keeping between runs.
        patch.setenv("HF_HOME", os.environ.get("HF_HOME", str(cache / "huggingface")))
        patch.setenv("XDG_CACHE_HOME", str(cache))
        for name, value in private_environment(home).items():
            patch.setenv(name, value)
        patch.setenv("RAYTAXO_HOME", str(home / "raytaxo"))
        patch.delenv("MLFLOW_TRACKING_URI", raising=False)
        patch.delenv("RAY_ADDRESS", raising=False)
        yield home


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Whatever uses a Ray cluster is slow, however little it then does."""
    for item in items:
        if {"cluster", "server"} & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)
