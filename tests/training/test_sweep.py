"""A sweep on two CPUs that is killed half way."""

import sys

import numpy as np
import yaml
from clusters import Process

from raytaxo.files import user_folder
from raytaxo.tracking import registry, store
from raytaxo.training.store import find_runs
from raytaxo.training.sweep.search import WARM_START, run_sweep
from raytaxo.training.sweep.settings import read_sweep
from raytaxo.training.sweep.trial import recorded_trials

from .records import curve, mlflow_run, saved_weights

LEARNS, IDLES = "reinforce.head_rate=0.001", "reinforce.head_rate=0"


def test_a_killed_sweep_resumes_stops_its_weak_trial_and_registers_the_best(
    cluster, task, tmp_path
):
    shared = {
        "warm_start.steps": 1,
        "warm_start.head_rate": 0,
        "objective.end_to_end": True,
        "reinforce.steps": 30,
        "reinforce.encoder_rate": 0,
        "reinforce.evaluate_every": 10,
        "actors.count": 1,
        "checkpoints.every": 0,
        "checkpoints.storage": str(tmp_path / "checkpoints"),
        "tracking.experiment": "sweep",
        "registered_name": "swept",
        "output": str(tmp_path / "best"),
    }
    sweep = {"grid": {"reinforce.head_rate": [0.001, 0]}, "share_warm_start": True, "grace": 20}
    path = tmp_path / "rates.yaml"
    path.write_text(yaml.safe_dump({"train": task | shared, "concurrent": 1, **sweep}))

    with Process([sys.executable, "-m", "raytaxo.tune", path], tmp_path / "log") as driver:
        driver.wait_until(lambda: "dev after 10 updates" in driver.output)
    with store.session("list runs") as client:
        begun = {run.info.run_name: run.info for run in find_runs(client, "sweep", "")}
    assert set(begun) == {"rates", WARM_START, LEARNS}
    assert begun[LEARNS].status != "FINISHED"

    outcome = run_sweep(read_sweep(path))
    parent = mlflow_run(begun["rates"].run_id)
    trials = recorded_trials("sweep", parent.info.run_id, "mean_f1")
    assert trials[WARM_START].run_id == begun[WARM_START].run_id
    assert trials[LEARNS].run_id == begun[LEARNS].run_id == outcome.run_id
    assert [step for step, _ in curve(outcome.run_id, "reinforce/reward")] == list(range(1, 31))
    assert [step for step, _ in trials[IDLES].curve] == [0, 10, 20]
    assert mlflow_run(trials[IDLES].run_id).info.status == "KILLED"

    assert (parent.info.status, parent.data.tags["best_trial"]) == ("FINISHED", LEARNS)
    assert (user_folder() / f"mlflow/artifacts/{parent.info.run_id}/artifacts/sweep.png").exists()
    best = saved_weights(registry.download("models:/swept/1"))
    assert np.array_equal(best, saved_weights(tmp_path / "best"))
    assert list((tmp_path / "checkpoints").iterdir()) == []
