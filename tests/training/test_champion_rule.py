"""The rule itself, on a real store, with real policies whose scores on each tree are dictated."""

import shutil
from pathlib import Path

import pytest
from released.hub import ENCODER

from raytaxo import ModelError
from raytaxo.policy.policy import Policy
from raytaxo.policy.settings import PolicySettings
from raytaxo.tracking import registry, store
from raytaxo.tracking.registry import ModelVersion
from raytaxo.training import champion, options, origin, results
from raytaxo.training.data.dataset import champion_dev, load_dataset
from raytaxo.training.store import Tracker, create_run

GENERAL = "raytaxo-taxonomy-en"
SHIPPED, WORSE, BETTER, BEST = [50] * 4, [40] * 4, [60, 61, 59, 60], [70, 72, 71, 70]
LUCKY = [75, 30, 75, 30]  # a higher mean than SHIPPED


@pytest.fixture
def scoring(stored_encoder, tmp_path, monkeypatch):
    """Makes a policy that has the given scores."""

    def make(scores, encoder=ENCODER):
        policy = Policy.create(PolicySettings(encoder=encoder))
        policy.provenance = {"scores": scores}
        return policy

    def dictated(policy, trees):
        return [{"ancestor_f1": f1, "edge_f1": f1} for f1 in policy.provenance["scores"]]

    make(SHIPPED).save(tmp_path / "shipped")
    monkeypatch.setenv("RAYTAXO_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(champion, "champion_dev", lambda language: [None] * 8)
    monkeypatch.setattr(champion, "tree_scores", dictated)
    monkeypatch.setattr(champion, "shipped_folder", lambda language: tmp_path / "shipped")
    return make


def submit(policy, general=True, **settings):
    config = options.configure(settings | {"tracking.patience": 0})
    policy.provenance |= {"general": general}
    with Tracker(create_run("raytaxo", None, {}, {}), config.tracking) as tracker:
        results.log_model(policy, tracker)
        version = champion.register(tracker, tracker.run_id, config, policy)
        assert champion.register(tracker, tracker.run_id, config, policy) == version
    return version


@pytest.mark.slow
def test_only_a_clearly_better_general_policy_that_servers_can_load_wins(scoring, tiny_encoder):
    assert registry.champion("en") is None
    with pytest.raises(ModelError, match="no MLflow store"):
        registry.download(f"models:/{GENERAL}/1")

    for number, scores in enumerate([WORSE, SHIPPED, LUCKY], 1):
        assert submit(scoring(scores)) == ModelVersion(GENERAL, str(number))
    submit(scoring(BEST, encoder=tiny_encoder))
    best = scoring(BEST)
    assert submit(best, general=False).name == f"{GENERAL}-custom"
    assert submit(best, general=False, registered_name=GENERAL).name == GENERAL
    assert submit(best, registered_name="raytaxo-smoke").name == "raytaxo-smoke"
    assert registry.champion("en") is None

    winner = submit(best)
    submit(best)
    submit(scoring(BETTER))
    assert registry.champion("en") == registry.resolve(f"models:/{GENERAL}@champion") == winner
    assert registry.champion("zh") is None

    # Holders that no replica can load, being damaged or gone, keep out nobody who beats SHIPPED.
    for ruin in (lambda model: next(model.rglob("*.safetensors")).write_text(""), shutil.rmtree):
        holder = registry.champion("en")
        with store.session("find the holder") as client:
            ruin(Path.from_uri(client.get_model_version(GENERAL, holder.version).source))
        submit(scoring(WORSE))
        assert registry.champion("en") == holder
        assert submit(scoring(BETTER)) == registry.champion("en")


@pytest.mark.slow
def test_no_tree_both_fits_a_policy_and_judges_it():
    fixed = champion_dev("en")
    for_the_run = {tuple(tree.terms) for tree in champion.without_judging_trees(fixed, "en")}
    judging = {tuple(tree.terms) for tree in champion._judging_trees("en")}
    assert for_the_run.isdisjoint(judging) and min(len(for_the_run), len(judging)) >= 50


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
