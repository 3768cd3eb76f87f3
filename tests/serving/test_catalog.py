"""Which policy a new replica gets, also when MLflow or a version is at fault."""

import asyncio
import shutil
import socket
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from clusters import free_port

from raytaxo.errors import ModelError
from raytaxo.serving import catalog
from raytaxo.serving.catalog import Catalog
from raytaxo.serving.settings import ServingSettings
from raytaxo.serving.workers.policies import Policies
from raytaxo.tracking import registry, store

NAME = registry.general_name("en")


@pytest.fixture(autouse=True)
def small_machine(tiny_policy, tmp_path, monkeypatch):
    monkeypatch.setattr(catalog, "shipped_folder", lambda _: Path(tiny_policy))
    monkeypatch.setenv("RAYTAXO_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_TIMEOUT", "120")


@pytest.fixture
def crown(tiny_policy, tmp_path):
    """Gives the alias to version 1, which is sound, 2, which is damaged, or 3, which is gone."""
    with store.session("register three versions") as client:
        client.create_registered_model(NAME)
        for version in "123":
            shutil.copytree(tiny_policy, tmp_path / version / registry.POLICY_IN_MODEL)
            client.create_model_version(NAME, (tmp_path / version).as_uri())
    (tmp_path / "2" / registry.POLICY_IN_MODEL / "weights.safetensors").write_bytes(b"cut short")
    shutil.rmtree(tmp_path / "3")
    return lambda version: client.set_registered_model_alias(NAME, registry.CHAMPION, version)


def replica(catalog, settings):
    return Policies(SimpleNamespace(answer=SimpleNamespace(remote=catalog.answer)), settings)


def start(language="en", **given):
    """What /v1/model says after a whole new start."""

    async def ask():
        settings = ServingSettings(**given)
        return await replica(Catalog(settings), settings).status(language)

    return asyncio.run(ask())


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        ("{folder}", "no saved policy in"),
        ("models:/absent/1", "no MLflow store"),
        ("models:/absent", "names no registered version"),
    ],
)
def test_a_missing_model_is_named(model, cause, tmp_path):
    with pytest.raises(ModelError, match=cause):
        start(en_model=model.format(folder=tmp_path))


def test_a_damaged_folder_and_one_for_another_language_are_named(tiny_policy, tmp_path):
    with pytest.raises(ModelError, match="for en, not for zh"):
        start("zh", zh_model=tiny_policy)
    folder = shutil.copytree(tiny_policy, tmp_path / "mine")
    (folder / "weights.safetensors").write_bytes(b"cut short")
    with pytest.raises(ModelError, match=r"mine version \w+. The policy has a damaged weights"):
        start(en_model=str(folder))


def test_the_languages_of_a_policy_share_its_network_and_the_advisor(multilingual_policy):
    async def scenario():
        advisor = {"url": f"http://127.0.0.1:{free_port()}/v1", "model": "small-talk"}
        settings = ServingSettings(multi_model=multilingual_policy, advisor=advisor)
        policies = replica(Catalog(settings), settings)
        german, french = [(await policies.get(code)).policy for code in ("de", "fr")]
        assert german.network is french.network
        assert (german.language, french.language, french.advisor.url) == (
            "de",
            "fr",
            advisor["url"],
        )
        status = await policies.status("de")
        assert status.advisor == "small-talk" and "127.0.0.1" not in status.model_dump_json()

    asyncio.run(scenario())


@pytest.mark.slow
@pytest.mark.parametrize("model", [None, f"models:/{NAME}/1"])
def test_without_mlflow_a_start_serves_the_shipped_policy_and_says_so(model, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://user:secret@127.0.0.1:{free_port()}")
    status = start(en_model=model)
    assert status.source == "shipped"
    assert "Could not" in status.problem and "secret" not in status.problem


@pytest.mark.slow
def test_a_hung_mlflow_holds_up_only_the_first_replica_and_not_for_long(monkeypatch):
    async def scenario():
        settings = ServingSettings(registry_timeout_s=1)
        shared = Catalog(settings)
        status = await replica(shared, settings).status("en")
        assert (status.source, status.problem) == ("shipped", "MLflow has not answered in 1 s.")
        began = time.monotonic()
        assert (await shared.offer("en", None, {})).release
        assert time.monotonic() - began < 0.9

    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{silent.getsockname()[1]}")
        asyncio.run(asyncio.wait_for(scenario(), 60))


@pytest.mark.slow
def test_a_start_serves_the_last_good_champion_when_it_cannot_have_the_present_one(
    crown, monkeypatch
):
    crown("2")
    status = start()
    assert status.source == "shipped" and "damaged weights" in status.problem
    crown("1")
    assert (start().version, start().problem) == ("1", None)
    for version in "23":
        crown(version)
        status = start()
        assert (status.source, status.version) == ("champion", "1")
        assert f"version {version}" in status.problem or f"/{version}" in status.problem
    with pytest.raises(ModelError, match="not found"):
        start(en_model=f"models:/{NAME}/9")

    def down(language):
        raise store.StoreError("MLflow is down.", passing=True)

    monkeypatch.setattr(registry, "champion", down)
    assert (start().version, start().problem) == ("1", "MLflow is down.")
