import json

import pytest

from .hub import FILES, fill_cache


@pytest.fixture(scope="package")
def answers():
    return json.loads((FILES / "answers.json").read_text())


@pytest.fixture(autouse=True)
def stored_encoder(tmp_path, monkeypatch):
    from huggingface_hub import constants

    for name, value in fill_cache(tmp_path / "hub").items():
        monkeypatch.setenv(name, value)
    # This process has read the variables already.
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
