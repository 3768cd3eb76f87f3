"""Whole runs on a real cluster, against the embedded MLflow store."""

from pathlib import Path
from statistics import mean

import numpy as np
import pytest

import raytaxo
from raytaxo.files import user_folder
from raytaxo.tracking import registry, store
from raytaxo.train import main
from raytaxo.training import options
from raytaxo.training.loop import train

from .records import assert_same_policy, curve, learning_curves, mlflow_run, saved_weights, values


def test_one_actor_makes_the_same_updates_as_two(reference, task, tmp_path):
    two, folder = reference
    config = options.configure(
        task | {"actors.count": 1, "output": str(tmp_path), "registered": False}
    )
    one = train(config)
    assert one.version is None
    np.testing.assert_allclose(learning_curves(one.run_id), learning_curves(two.run_id), rtol=1e-3)
    assert_same_policy(folder, tmp_path, config)


def test_reinforce_alone_raises_the_reward_and_refits_the_confidences(cluster, task, tmp_path):
    alone = {
        "output": str(tmp_path),
        "warm_start.steps": 0,
        "reinforce.steps": 30,
        "objective.end_to_end": True,
        "reinforce.head_rate": 1e-3,
        "reinforce.evaluate_every": 30,
        "actors.count": 1,
        "registered": False,
    }
    rewards = values(train(options.configure(task | alone)).run_id, "reinforce/reward")
    assert mean(rewards[-5:]) > mean(rewards[:3]) + 0.2
    assert raytaxo.load(tmp_path).network.temperatures.tolist() != [1, 1]


def test_a_checkpoint_goes_on_in_a_new_run_when_its_store_is_gone(
    reference, task, tmp_path, monkeypatch, capsys
):
    expected, folder = reference
    storage = str(folder.parent / "reference-checkpoints")
    monkeypatch.setenv("RAYTAXO_HOME", str(tmp_path))
    outcome = train(options.configure(task | {"checkpoints.storage": storage}))
    assert outcome.run_id != expected.run_id
    assert "Resuming after step 9" in capsys.readouterr().err
    assert outcome.scores == expected.scores
    assert np.array_equal(saved_weights(registry.download(outcome.uri)), saved_weights(folder))


def test_a_run_records_its_settings_curves_and_pictures(reference):
    outcome, _ = reference
    run = mlflow_run(outcome.run_id)
    assert run.info.status == "FINISHED"
    assert run.data.params["warm_start.steps"] == "6"
    assert run.data.params["data_fingerprint"]
    for name in ("reward", "entropy", "gradient_norm", "episodes_per_second"):
        assert [step for step, _ in curve(outcome.run_id, f"reinforce/{name}")] == [7, 8, 9]
    assert curve(outcome.run_id, "dev/edge_f1")[-1] == (9, outcome.scores["dev/edge_f1"])

    artifacts = user_folder() / "mlflow/artifacts" / outcome.run_id / "artifacts"
    assert [path.read_bytes()[1:4] for path in artifacts.glob("trees/*")] == [b"PNG"] * 2
    suffixes = {path.suffix for path in artifacts.glob("model/**/*.*")}
    assert suffixes == {".safetensors", ".json", ".yaml", ".txt"}


def test_the_registered_version_runs_as_a_pyfunc_model(reference, monkeypatch):
    import mlflow
    import pandas as pd

    outcome, folder = reference
    assert registry.resolve(f"models:/{outcome.version.name}/latest") == outcome.version
    terms = ["tea", "drink", "matcha"]
    expected = [raytaxo.load(folder).build(terms, root).to_dict() for root in ("tea", None)]
    monkeypatch.setenv("MLFLOW_TRACKING_URI", store.tracking_uri())
    model = mlflow.pyfunc.load_model(outcome.uri)
    requests = [{"terms": terms, "root": "tea"}, {"terms": terms}]
    for given in (requests, pd.DataFrame(requests)):
        assert list(map(_edges, model.predict(given))) == list(map(_edges, expected))


def _edges(tree):
    return sorted((edge["child"], edge["parent"]) for edge in tree["edges"])


def test_fine_tuning_reports_before_and_after_under_its_own_name(reference, tmp_path, capsys):
    _, start = reference
    words = ["red", "blue", "big", "small", "old", "new"]
    kinds = ["chair", "lamp", "sofa", "desk", "rug", "bed", "shelf", "clock", "vase", "stool"]
    paths = [
        f"goods > {k} > {a} {k} > {b} {a} {k}" for k in kinds for a in words for b in ("x", "y")
    ]
    (tmp_path / "My shop.txt").write_text("\n".join(paths))
    settings = ["warm_start.steps=15", "warm_start.trees=2", "warm_start.head_rate=3e-3"]
    settings += ["reinforce.steps=0", "actors.count=1", "tracking.pictures=0"]
    main([str(tmp_path / "My shop.txt"), f"start_from={start}", *settings])

    *rows, last = capsys.readouterr().out.splitlines()
    edge_f1 = {row.split()[1]: float(row.split()[3]) for row in rows if row.startswith("dev")}
    assert edge_f1["after"] > edge_f1["before"]
    assert last == "Policy: models:/raytaxo-taxonomy-en-My-shop/1"
    assert raytaxo.load(last.split()[1]).provenance["general"] is False


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"actors.count": 3}, r"cannot hold 3 actors with 1 CPU each.*room for 2"),
        ({"actors.cpus": 4}, "room for 0"),
        ({"actors.gpus": 1}, "1 GPU each.*room for 0"),
        ({"start_from": "nowhere"}, "no policy at nowhere"),
        ({"start_from": "models:/nobody/1"}, "models:/nobody/1"),
        ({"policy.encoder": str(Path(__file__).parent)}, "Cannot load the encoder"),
    ],
)
def test_a_run_that_cannot_start_says_why(cluster, task, settings, message):
    with pytest.raises(raytaxo.RaytaxoError, match=message):
        train(options.configure(task | settings))


def test_a_busy_cluster_is_not_waited_for_for_ever(cluster, task):
    import ray

    taken = ray.util.placement_group([{"CPU": 2}])
    assert taken.wait(60)
    try:
        with pytest.raises(raytaxo.RaytaxoError, match="Other work may hold"):
            train(options.configure(task | {"actors.patience": 0.5}))
    finally:
        ray.util.remove_placement_group(taken)
