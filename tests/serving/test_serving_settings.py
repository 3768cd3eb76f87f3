"""Which policy the catalog picks, and what an operator is told about a wrong setting."""

import asyncio
import shutil

import pytest
from clusters import free_port
from pydantic import ValidationError

from raytaxo.errors import InputError, ModelError
from raytaxo.serving.catalog import Catalog
from raytaxo.serving.guards import API_KEY_VARIABLE, configured_api_key
from raytaxo.serving.policies import open_release
from raytaxo.serving.settings import ServingSettings


def release(catalog, language="en", known=None):
    return asyncio.run(catalog.release(language, known))


def test_an_unknown_setting_is_named():
    with pytest.raises(ValidationError, match="time_out"):
        ServingSettings(time_out=5)


def test_an_empty_key_does_not_leave_the_server_open(monkeypatch):
    monkeypatch.setenv(API_KEY_VARIABLE, " \n")
    with pytest.raises(InputError, match="is empty"):
        configured_api_key()


def test_a_replica_that_has_the_release_is_sent_nothing(tiny_policy):
    catalog = Catalog(ServingSettings(en_model=tiny_policy))
    first = release(catalog)
    assert first.info.source == "folder"
    assert release(catalog, known=first.info) is None


@pytest.mark.parametrize(
    ("model", "cause"),
    [("{folder}", "no saved policy in"), ("models:/absent/1", "no MLflow store")],
)
def test_a_missing_model_is_named(model, cause, tmp_path, monkeypatch):
    monkeypatch.setenv("RAYTAXO_HOME", str(tmp_path))
    error = release(Catalog(ServingSettings(en_model=model.format(folder=tmp_path))))
    assert isinstance(error, ModelError) and cause in str(error)


def test_a_damaged_model_and_one_for_another_language_are_named(tiny_policy, tmp_path):
    with pytest.raises(ModelError, match="for en, not for zh"):
        open_release(release(Catalog(ServingSettings(zh_model=tiny_policy)), "zh"), "zh")
    folder = shutil.copytree(tiny_policy, tmp_path / "mine")
    (folder / "weights.safetensors").write_bytes(b"cut short")
    with pytest.raises(ModelError, match=r"mine version \w+ has a damaged weights"):
        open_release(release(Catalog(ServingSettings(en_model=str(folder)))), "en")


def test_an_mlflow_outage_changes_no_model_and_hides_no_champion(tmp_path, monkeypatch):
    monkeypatch.setenv("RAYTAXO_HOME", str(tmp_path))
    running = Catalog(ServingSettings(poll_s=1e-9))
    before = release(running)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    assert release(running) == before
    assert "look up the champion" in str(release(Catalog(ServingSettings())))


def test_a_server_without_its_model_says_why(server):
    server.deploy("broken", en_model="no-such-folder")
    health = server.get("/broken/healthz")
    assert health.status_code == 503
    assert "There is no policy at no-such-folder" in health.json()["detail"]
    refusal = server.post("/broken/v1/taxonomies", {"terms": ["tea"]})
    assert refusal.status_code == 503 and "could not start" in refusal.json()["detail"]
