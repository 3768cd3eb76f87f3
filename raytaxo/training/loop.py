"""A training run from top to bottom: the supervised warm start, then REINFORCE."""

import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field

import torch

from raytaxo.progress import ProgressBar, say
from raytaxo.training import champion, origin, results
from raytaxo.training.checkpoints import Checkpoint, Checkpoints
from raytaxo.training.config import TrainConfig
from raytaxo.training.data.dataset import Dataset, load_dataset
from raytaxo.training.data.example import Example
from raytaxo.training.distributed import placement
from raytaxo.training.distributed.learner import Learner
from raytaxo.training.distributed.pool import ActorPool
from raytaxo.training.distributed.rollouts import Rollouts
from raytaxo.training.options import flatten
from raytaxo.training.reports import describe_scores, describe_update
from raytaxo.training.results import Outcome
from raytaxo.training.store import PARENT_TAG, Tracker, create_run, has_run

type Listener = Callable[[int, Mapping[str, float]], None]


def train(
    config: TrainConfig, *, parent_run: str | None = None, on_dev_score: Listener | None = None
) -> Outcome:
    """Train on the connected Ray cluster, or go on with an unfinished run of the same settings."""
    actors = placement.plan(config.actors)
    policy = origin.first_policy(config)
    config = config.model_copy(update={"policy": policy.settings})
    with ActorPool(actors, policy.settings, config.seed, config.actors.patience) as pool:
        dataset = load_dataset(config.data, policy.settings, policy.network.lexicon)
        if dataset.general:
            dataset.dev = champion.without_judging_trees(dataset.dev, dataset.language)
        origin.give_lexicon(policy, dataset.lexicon)
        policy.provenance = origin.provenance(config, dataset, policy)
        key = origin.run_key(config, dataset, policy)
        store = Checkpoints(
            config.checkpoints.storage, f"{parent_run}/{key}" if parent_run else key
        )
        if not config.checkpoints.resume:
            store.clear()
        saved = store.latest()
        # Checkpoints can outlive the store that held their run.
        known = saved and has_run(config.tracking.experiment, saved.run_id)
        run_id = saved.run_id if saved and known else _create_run(config, dataset, parent_run)
        say(f"MLflow run {run_id}, on {actors}.")

        with Tracker(run_id, config.tracking) as tracker:
            rollouts = Rollouts(pool, config.objective, policy.network.lexicon)
            run = Run(config, dataset, Learner(policy), rollouts, tracker, store, on_dev_score)
            with _threads(config.learner_threads):
                run.learn(saved)
            policy.provenance |= {"run_id": run_id, "scores": run.scores}
            results.record(config, policy, dataset, rollouts, tracker)
            pool.close()  # the champion rule needs the actors' memory for a second encoder
            version = champion.register(tracker, run_id, config, policy)
    if not config.checkpoints.keep:
        store.remove()
    return Outcome(run_id, run.scores, version)


@dataclass
class Run:
    config: TrainConfig
    dataset: Dataset
    learner: Learner
    rollouts: Rollouts
    tracker: Tracker
    store: Checkpoints
    on_dev_score: Listener | None
    step: int = 0
    scores: dict[str, float] = field(default_factory=dict)
    _saved_at: float = 0

    def learn(self, saved: Checkpoint | None) -> None:
        config, learner, rollouts = self.config, self.learner, self.rollouts
        self._start(saved)
        for name, phase, steps in config.phases():
            remaining = range(max(steps.start, self.step + 1), steps.stop)
            if not remaining:
                continue
            learner.begin(phase, saved.moments if saved and remaining != steps else {})
            with ProgressBar(name.replace("_", " "), lasting=True) as progress:
                for step, examples in self._batches(remaining, phase.trees):
                    self.step = step
                    began = time.perf_counter()
                    gradients = rollouts.gradients(examples, name)
                    gathered = time.perf_counter()
                    metrics = learner.update(gradients, step - steps.start)
                    rollouts.publish(learner.weights())
                    metrics |= _speeds(phase.trees, metrics.pop("episodes", 0), began, gathered)
                    self.tracker.log(step, {f"{name}/{k}": v for k, v in metrics.items()})
                    progress(step - steps.start + 1, len(steps), describe_update(metrics))

                    last = step == steps[-1]
                    moves_beliefs = name == "warm_start" or config.objective.end_to_end
                    if last and moves_beliefs and self.dataset.dev:
                        learner.set_weights(torch.tensor(rollouts.calibrate(self.dataset.dev)))
                        rollouts.publish(learner.weights())
                    if last or (step - steps.start + 1) % phase.evaluate_every == 0:
                        self._score("dev", self.dataset.dev)
                    if last or time.monotonic() - self._saved_at >= config.checkpoints.every:
                        self._checkpoint()
        self._score("test", self.dataset.test)

    def _start(self, saved: Checkpoint | None) -> None:
        self.step = saved.step if saved else 0
        self.scores = dict(saved.scores) if saved else {}
        self._began = time.monotonic() - (saved.seconds if saved else 0)
        self._saved_at = time.monotonic()
        if saved:
            say(f"Resuming after step {saved.step}, from {self.store.folder}.")
            self.learner.set_weights(saved.weights)
            self.tracker.queue(saved.unsent)
        self.rollouts.publish(self.learner.weights())
        if not saved:
            if self.config.start_from:
                self._score("test", self.dataset.test)
                self._score("dev", self.dataset.dev)
                self.scores |= {f"before/{key}": value for key, value in self.scores.items()}
            self._checkpoint()  # proves the storage now, and ties the MLflow run to these settings

    def _batches(self, steps: range, trees: int) -> Iterator[tuple[int, list[Example]]]:
        """Examples depend on the seed and step alone. The next are drawn while actors work."""
        with ThreadPoolExecutor(1) as sampler:
            coming = sampler.submit(self.dataset.sample, self.config.seed, steps.start, trees)
            for step in steps:
                examples = coming.result()
                coming = sampler.submit(self.dataset.sample, self.config.seed, step + 1, trees)
                yield step, examples

    def _score(self, split: str, examples: list[Example]) -> None:
        if not examples:
            return
        scores = self.rollouts.evaluate(examples)
        say(f"{split} after {self.step} updates: {describe_scores(scores)}")
        named = {f"{split}/{key}": value for key, value in scores.items()}
        self.scores |= named
        self.tracker.log(self.step, named | {f"{split}/seconds": time.monotonic() - self._began})
        if split == "dev" and self.on_dev_score:
            self.tracker.flush()  # the listener may end the run
            self.on_dev_score(self.step, scores)

    def _checkpoint(self) -> None:
        self.store.save(
            Checkpoint(
                step=self.step,
                run_id=self.tracker.run_id,
                weights=torch.from_numpy(self.learner.weights().flat),
                moments=self.learner.moments(),
                seconds=time.monotonic() - self._began,
                scores=self.scores,
                unsent=self.tracker.unsent(),
            )
        )
        self._saved_at = time.monotonic()


@contextmanager
def _threads(count: int) -> Iterator[None]:
    """Idle threads spin for a while, on cores that the actors need."""
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def _create_run(config: TrainConfig, dataset: Dataset, parent_run: str | None) -> str:
    # Storage URIs can hold keys, so they are not recorded.
    settings = config.model_dump(mode="json", exclude={"checkpoints"})
    params = flatten(settings) | {"data_fingerprint": dataset.fingerprint}
    tags = {PARENT_TAG: parent_run} if parent_run else {}
    return create_run(config.tracking.experiment, config.name, params, tags)


def _speeds(trees: int, episodes: float, began: float, gathered: float) -> dict[str, float]:
    now = time.perf_counter()
    return {
        "trees_per_second": trees / (now - began),
        "episodes_per_second": episodes / (now - began),
        "learner_seconds": now - gathered,
    }
