"""A sweep from top to bottom: the shared warm start, the trials, then the winner."""

import hashlib
import logging
import os
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

import ray
from ray import tune
from ray.tune.schedulers import ASHAScheduler
from ray.tune.search import BasicVariantGenerator

from raytaxo import cluster
from raytaxo.errors import InputError, RaytaxoError
from raytaxo.files import user_folder
from raytaxo.policy.policy import Policy
from raytaxo.progress import say
from raytaxo.tracking import registry, store
from raytaxo.training import champion, options, results
from raytaxo.training.checkpoints import Checkpoints
from raytaxo.training.config import TrainConfig
from raytaxo.training.data.dataset import load_dataset
from raytaxo.training.distributed import placement
from raytaxo.training.loop import train
from raytaxo.training.results import Outcome
from raytaxo.training.store import Tracker, create_run, find_runs
from raytaxo.training.sweep.plot import draw_sweep
from raytaxo.training.sweep.settings import SweepSettings
from raytaxo.training.sweep.trial import TrialContext, TrialRecord, recorded_trials, run_trial

WARM_START = "shared warm start"
_KEY_TAG = "raytaxo.sweep"
_PASSED_ON = ("MLFLOW_", "AWS_", "HF_", "GOOGLE_", "AZURE_")


def run_sweep(sweep: SweepSettings) -> Outcome:
    """Search on the connected Ray cluster, or go on with an unfinished sweep of these settings."""
    config = options.configure(sweep.shared())
    # One actor a trial wastes the least, unless the user asks for more.
    actors = placement.plan(config.actors.model_copy(update={"count": config.actors.count or 1}))
    run_id = _open_run(sweep, config)
    with Tracker(run_id, config.tracking) as tracker:
        shared = sweep.shared() | {"output": None, "registered": False}
        if sweep.share_warm_start:
            shared |= _warm_start(shared, run_id, sweep.metric)
        shared |= {"actors.count": actors.count, "actors.gpus": actors.gpus}
        environment = {
            key: value for key, value in os.environ.items() if key.startswith(_PASSED_ON)
        }
        environment["RAYTAXO_HOME"] = str(user_folder())
        # A stopped trial needs time to end its run before the next one takes over its process.
        environment["TUNE_FUNCTION_THREAD_TIMEOUT_S"] = "120"
        context = TrialContext(shared, run_id, sweep.metric, environment, str(Path.cwd()))
        errors = _run_trials(sweep, context, actors, config.seed)

        recorded = recorded_trials(config.tracking.experiment, run_id, sweep.metric)
        trials = [trial for name, trial in sorted(recorded.items()) if name != WARM_START]
        for error in errors:
            say(f"A trial failed: {getattr(error, 'cause', error)}")
        if not any(trial.finished for trial in trials):
            raise RaytaxoError("No trial finished.")
        outcome = _conclude(sweep, config, trials, tracker)
    if not config.checkpoints.keep:
        Checkpoints(config.checkpoints.storage, run_id).remove()
    return outcome


def _open_run(sweep: SweepSettings, config: TrainConfig) -> str:
    dataset = load_dataset(config.data, config.policy)
    if not dataset.dev:
        raise InputError("A sweep needs dev trees to compare its trials on: set data.dev.")
    search = sweep.model_dump(mode="json", exclude={"preset", "train", "concurrent"})
    identity = [search, config.learning_settings(), config.start_from, dataset.fingerprint]
    key = hashlib.sha256(repr(identity).encode()).hexdigest()[:16]
    if config.checkpoints.resume:
        with store.session("look for an unfinished sweep") as client:
            unfinished = f"tags.`{_KEY_TAG}` = '{key}' and attributes.status != 'FINISHED'"
            for run in find_runs(client, config.tracking.experiment, unfinished):
                say(f"Resuming the sweep in MLflow run {run.info.run_id}.")
                return run.info.run_id
    params = options.flatten({"sweep": search})
    return create_run(config.tracking.experiment, sweep.name, params, {_KEY_TAG: key})


def _warm_start(shared: options.Options, sweep_run: str, metric: str) -> options.Options:
    """Train it, unless that is done, and return the settings that go on from it."""
    config = options.configure(shared | {"name": WARM_START, "reinforce.steps": 0})
    earlier = recorded_trials(config.tracking.experiment, sweep_run, metric).get(WARM_START)
    done = earlier if earlier and earlier.finished else train(config, parent_run=sweep_run)
    # With the same seed, trials would see the warm start's first trees again.
    return {
        "start_from": f"runs:/{done.run_id}/model",
        "warm_start.steps": 0,
        "seed": config.seed ^ 1,
    }


def _run_trials(
    sweep: SweepSettings, context: TrialContext, actors: placement.ActorPlan, seed: int
) -> list[Exception]:
    # A trial's learner stays on this node, with the user's files and store, and takes no CPU
    # from its actors: two trials of one actor fit on two CPUs.
    learner = {f"node:{ray.util.get_node_ip_address()}": 0.001}
    resources = tune.PlacementGroupFactory(
        [learner, *[{"CPU": actors.cpus, "GPU": actors.gpus}] * actors.count]
    )
    space = {key: tune.grid_search(values) for key, values in sweep.grid.items()}
    space |= {key: tune.loguniform(*bounds) for key, bounds in sweep.log_uniform.items()}
    # A trial must end by itself, not at max_t, so that it can store its policy.
    asha = ASHAScheduler(
        "step", max_t=10**9, grace_period=sweep.grace or 10**9, reduction_factor=sweep.reduction
    )
    logging.getLogger("ray.tune").setLevel(logging.WARNING)
    with (
        TemporaryDirectory(prefix="raytaxo-tune-") as scratch,
        # Tune's own handler would return from Ctrl-C as if the sweep were over.
        cluster.environment({"TUNE_DISABLE_SIGINT_HANDLER": "1"}),
        redirect_stdout(None),  # even at verbose=0, Tune sends the user to the scratch folder
    ):
        tuner = tune.Tuner(
            tune.with_resources(tune.with_parameters(run_trial, context=context), resources),
            param_space=space,
            tune_config=tune.TuneConfig(
                metric="score",
                mode="max",
                scheduler=asha,
                search_alg=BasicVariantGenerator(
                    random_state=seed, max_concurrent=sweep.concurrent or 0
                ),
                reuse_actors=True,
                num_samples=sweep.samples,
                trial_dirname_creator=lambda trial: trial.trial_id,
            ),
            run_config=tune.RunConfig(
                storage_path=scratch, failure_config=tune.FailureConfig(max_failures=1), verbose=0
            ),
        )
        return list(tuner.fit().errors)


def _conclude(
    sweep: SweepSettings, config: TrainConfig, trials: list[TrialRecord], tracker: Tracker
) -> Outcome:
    scored = [trial for trial in trials if trial.curve]
    scored.sort(key=lambda trial: (trial.finished, trial.curve[-1][1]), reverse=True)
    for trial in scored:
        step, score = trial.curve[-1]
        say(f"{score:6.2f}  {trial.name}" + ("" if trial.finished else f" (stopped at {step})"))
    best = scored[0]
    tracker.log(0, {f"best/{sweep.metric}": best.curve[-1][1]})
    with store.session("record the sweep") as client:
        client.log_figure(tracker.run_id, draw_sweep(sweep, scored), "sweep.png")
        client.set_tag(tracker.run_id, "best_trial", best.name)
        for trial in trials:
            if client.get_run(trial.run_id).info.status == "RUNNING":
                client.set_terminated(trial.run_id, "KILLED")

    policy = Policy.open(registry.download(f"runs:/{best.run_id}/model"))
    results.save_output(policy, config.output)
    version = champion.register(tracker, best.run_id, config, policy)
    return Outcome(best.run_id, policy.provenance["scores"], version)
