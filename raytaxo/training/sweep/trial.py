"""One trial. Its history lives in MLflow, from which a resumed sweep replays it to ASHA."""

import os
from dataclasses import dataclass
from typing import Any

from ray import tune

from raytaxo.tracking import store
from raytaxo.training import options
from raytaxo.training.loop import train
from raytaxo.training.store import PARENT_TAG, find_runs


@dataclass(frozen=True)
class TrialContext:
    shared: options.Options
    sweep_run: str
    metric: str
    # Ray's workers inherit neither of these from the driver.
    environment: dict[str, str]
    directory: str


@dataclass(frozen=True)
class TrialRecord:
    run_id: str
    name: str
    params: dict[str, str]
    finished: bool
    curve: list[tuple[int, float]]
    """The dev score by step."""


def recorded_trials(experiment: str, sweep_run: str, metric: str) -> dict[str, TrialRecord]:
    """The newest run of each name."""
    with store.session("read the sweep's trials") as client:
        return {
            run.info.run_name: TrialRecord(
                run.info.run_id,
                run.info.run_name,
                run.data.params,
                run.info.status == "FINISHED",
                sorted(
                    (point.step, point.value)
                    for point in client.get_metric_history(run.info.run_id, f"dev/{metric}")
                ),
            )
            for run in find_runs(client, experiment, f"tags.`{PARENT_TAG}` = '{sweep_run}'")[::-1]
        }


def trial_name(point: dict[str, Any]) -> str:
    return " ".join(
        f"{key}={value:.4g}" if isinstance(value, float) else f"{key}={value}"
        for key, value in sorted(point.items())
    )


def run_trial(point: dict[str, Any], context: TrialContext) -> None:
    os.environ.update(context.environment)
    os.chdir(context.directory)
    name = trial_name(point)
    config = options.configure(context.shared | point | {"name": name})
    reported = 0

    def report(step: int, score: float) -> None:
        nonlocal reported
        if step > reported:
            reported = step
            tune.report({"step": step, "score": score})

    earlier = recorded_trials(config.tracking.experiment, context.sweep_run, context.metric).get(
        name
    )
    for step, score in earlier.curve if earlier else []:
        report(step, score)
    if not (earlier and earlier.finished):
        train(
            config,
            parent_run=context.sweep_run,
            on_dev_score=lambda step, scores: report(step, scores[context.metric]),
        )
