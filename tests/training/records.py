"""What runs left behind, as tests compare it."""

import numpy as np

from raytaxo.lexicon.lexicon import PREFIX
from raytaxo.policy.policy import Policy
from raytaxo.tracking import store
from raytaxo.training import origin
from raytaxo.training.config import CheckpointSettings
from raytaxo.training.distributed.flat import flatten


def saved_weights(folder):
    weights = Policy.read(folder).tensors
    return flatten(weights[name] for name in sorted(weights) if not name.startswith(PREFIX))


def assert_same_policy(folder, other, config):
    """Equal but for rounding: far closer to each other than to where training started."""
    afresh = config.model_copy(update={"checkpoints": CheckpointSettings(resume=False)})
    first = origin.first_policy(afresh).weights()
    moved = saved_weights(folder) - flatten(first[name].half() for name in sorted(first))
    apart = saved_weights(folder) - saved_weights(other)
    assert np.linalg.norm(apart) < 0.01 * np.linalg.norm(moved)


def learning_curves(run_id):
    keys = ("warm_start/loss", "warm_start/gradient_norm", "reinforce/reward", "dev/edge_f1")
    return np.array([point for key in keys for point in curve(run_id, key)])


def curve(run_id, key):
    with store.session("read a curve") as client:
        return sorted((point.step, point.value) for point in client.get_metric_history(run_id, key))


def values(run_id, key):
    return [value for _, value in curve(run_id, key)]


def mlflow_run(run_id):
    with store.session("read a run") as client:
        return client.get_run(run_id)
