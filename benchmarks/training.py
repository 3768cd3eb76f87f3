"""How training scales with actors, what the learner costs, and dev F1 against wall time.

    python benchmarks/training.py scaling [SETTINGS]
    python benchmarks/training.py learner [SETTINGS]
    python benchmarks/training.py curve data.dev=DEV.ptb data.test=TEST.ptb [SETTINGS]

SETTINGS are the words of `python -m raytaxo.train`. Runs go to a store that is thrown away.
"""

import argparse
import os
import time
from collections.abc import Mapping
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import ray
import torch

from raytaxo.cli import plain_errors
from raytaxo.cluster import connect
from raytaxo.tracking import store
from raytaxo.training import options, origin
from raytaxo.training.distributed.actor import Gradient
from raytaxo.training.distributed.flat import trainable
from raytaxo.training.distributed.learner import Learner
from raytaxo.training.loop import train

SETTLING_STEPS = 3


def scaling(given: options.Options) -> None:
    """The same trees on one one-core actor and on two."""
    short = {"warm_start.steps": 23, "reinforce.steps": 18, "tracking.pictures": 0}
    print("phase       actors  trees/s  episodes/s  learner ms  speed-up")
    alone: dict[str, float] = {}
    for count in (1, 2):
        config = options.configure(short | given | {"actors.count": count, "actors.cpus": 1})
        run_id = train(config).run_id
        for name, phase, steps in config.phases():
            if len(steps) <= SETTLING_STEPS:
                continue
            with store.session("read the timings") as client:
                points = client.get_metric_history(run_id, f"{name}/learner_seconds")
            points = sorted(points, key=lambda point: point.step)[SETTLING_STEPS - 1 :]
            seconds = (points[-1].timestamp - points[0].timestamp) / 1000
            trees = (len(points) - 1) * phase.trees / seconds
            episodes = trees * (config.objective.rollouts if name == "reinforce" else 1)
            print(
                f"{name:<12}{count:6}{trees:9.2f}{episodes:12.1f}"
                f"{1000 * median(point.value for point in points):12.1f}"
                f"{trees / alone.setdefault(name, trees):10.2f}"
            )


def learner(given: options.Options) -> None:
    """The learner's whole share of an update: fetch, sum, clip, AdamW, and publish the weights."""
    config = options.configure(given)
    torch.set_num_threads(config.learner_threads)
    central = Learner(origin.first_policy(config))
    central.begin(config.warm_start, {})
    parameters = trainable(central.policy.network)
    size, reached = sum(p.numel() for p in parameters), np.ones(len(parameters), bool)
    noise = np.random.default_rng(0).standard_normal(size, np.float32)
    print(f"{size:,} trained weights, {noise.nbytes / 1e6:.1f} MB a gradient")
    print("actors  wall ms  CPU ms")
    for count in (1, 2, 4, 8, 16, 32):
        stored = [ray.put(noise) for _ in range(count)]
        times = []
        for _ in range(15):
            wall, cpu = time.perf_counter(), time.thread_time()
            gradients = [Gradient(central.version, flat, reached, {}) for flat in ray.get(stored)]
            central.update(gradients, done=0)
            ray.put(central.weights())
            times.append((time.perf_counter() - wall, time.thread_time() - cpu))
        wall, cpu = 1000 * np.median(times, axis=0)
        print(f"{count:6}{wall:9.1f}{cpu:8.1f}")


def curve(given: options.Options) -> None:
    """Seconds count from the start of the run: loading, starting actors and scoring included."""
    began = time.perf_counter()
    print("seconds  update  ancestor F1  edge F1")

    def show(step: int, scores: Mapping[str, float]) -> None:
        seconds = time.perf_counter() - began
        print(f"{seconds:7.0f}{step:8}{scores['ancestor_f1']:13.1f}{scores['edge_f1']:9.1f}")

    brief = {"warm_start.steps": 200, "warm_start.evaluate_every": 40, "reinforce.steps": 0}
    train(options.configure(brief | given), on_dev_score=show)


def main() -> None:
    measures = {"scaling": scaling, "learner": learner, "curve": curve}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("measure", choices=measures)
    parser.add_argument("settings", nargs="*")
    args = parser.parse_args()
    with plain_errors(), TemporaryDirectory() as home, connect():
        os.environ["RAYTAXO_HOME"] = home
        os.environ.pop("MLFLOW_TRACKING_URI", None)
        measures[args.measure](options.parse(args.settings) | {"registered": False})


if __name__ == "__main__":
    main()
