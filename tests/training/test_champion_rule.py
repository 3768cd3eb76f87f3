"""The rule itself, on a real store, with real policies whose order on the dev set is known."""

import pytest

from raytaxo import ModelError
from raytaxo.policy.evaluation import evaluate
from raytaxo.policy.policy import Policy
from raytaxo.tracking import registry
from raytaxo.tracking.registry import ModelVersion
from raytaxo.training import champion, options, origin, results
from raytaxo.training.data.dataset import load_dataset
from raytaxo.training.store import Tracker, create_run

GENERAL = "raytaxo-taxonomy-en"


@pytest.fixture
def ranked(task, tmp_path, monkeypatch):
    """Three policies from worst to best. The middle one stands in for the shipped policy."""
    config = options.configure(task)
    dev = load_dataset(config.data, config.policy).dev
    policies = {}
    for seed in range(6):
        policy = origin.first_policy(config.model_copy(update={"seed": seed}))
        policy.save(tmp_path / str(seed))
        policies[evaluate(Policy.open(tmp_path / str(seed)), dev)["mean_f1"]] = policy
    worst, middle, *_, best = (policies[score] for score in sorted(policies))
    middle.save(tmp_path / "shipped")
    monkeypatch.setenv("RAYTAXO_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(champion, "champion_dev", lambda language: dev)
    monkeypatch.setattr(champion, "shipped_folder", lambda language: tmp_path / "shipped")
    return worst, middle, best


def submit(policy, general=True, **settings):
    config = options.configure(settings)
    policy.provenance = {"general": general}
    with Tracker(create_run("raytaxo", None, {}, {}), config.tracking) as tracker:
        results.log_model(policy, tracker)
        version = champion.register(tracker, tracker.run_id, config, policy)
        assert champion.register(tracker, tracker.run_id, config, policy) == version
    return version


@pytest.mark.slow
def test_only_a_better_general_policy_takes_the_alias(ranked):
    worst, middle, best = ranked
    assert registry.champion("en") is None
    with pytest.raises(ModelError, match="no MLflow store"):
        registry.download(f"models:/{GENERAL}/1")

    assert submit(worst) == ModelVersion(GENERAL, "1")
    assert submit(middle) == ModelVersion(GENERAL, "2")
    assert submit(best, general=False).name == f"{GENERAL}-custom"
    assert submit(best, general=False, registered_name=GENERAL).name == GENERAL
    assert submit(best, registered_name="raytaxo-smoke").name == "raytaxo-smoke"
    assert registry.champion("en") is None

    winner = submit(best)
    submit(best)
    submit(middle)
    assert registry.champion("en") == registry.resolve(f"models:/{GENERAL}@champion") == winner
    assert registry.champion("zh") is None


@pytest.mark.parametrize("general", [True, False])
def test_a_policy_is_general_only_if_the_one_it_starts_from_is(task, tmp_path, general):
    config = options.configure(task)
    dataset = load_dataset(config.data, config.policy)
    object.__setattr__(dataset, "general", True)
    parent = origin.first_policy(config)
    parent.provenance = {"general": general}
    parent.save(tmp_path)
    config = options.configure({"start_from": str(tmp_path)})
    child = origin.first_policy(config)
    assert child.settings == parent.settings
    assert origin.provenance(config, dataset, child)["general"] is general
