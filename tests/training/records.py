"""What runs left behind, as tests compare it."""

from raytaxo.policy.storage import read_policy
from raytaxo.training import store
from raytaxo.training.flat import flatten


def saved_weights(folder):
    _, _, weights = read_policy(folder)
    return flatten(weights[name] for name in sorted(weights))


def curve(run_id, key):
    with store.session("read a curve") as client:
        return sorted((point.step, point.value) for point in client.get_metric_history(run_id, key))


def values(run_id, key):
    return [value for _, value in curve(run_id, key)]


def mlflow_run(run_id):
    with store.session("read a run") as client:
        return client.get_run(run_id)
