"""Everything that a training run can be told. `python -m raytaxo.train --help` lists it."""

import json
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from raytaxo.policy.settings import PolicySettings
from raytaxo.training.data.settings import DataSettings
from raytaxo.training.objective import ObjectiveSettings

type PhaseName = Literal["warm_start", "reinforce"]

# A registered name must survive being part of a `models:/` URI.
_NAME = r"^\w[\w.-]{0,99}$"


def with_file_names(values: dict[str, Any]) -> dict[str, Any]:
    """Settings to save with a model, which must not give away its maker's folders."""
    return json.loads(json.dumps(values, default=lambda path: path.name))


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)


class Phase(Settings):
    """A stretch of updates with an optimizer of its own. The defaults are the warm start's."""

    steps: int = Field(500, ge=0, description="Updates; 0 skips the phase.")
    trees: int = Field(8, ge=1, description="Trees in one update, over all actors.")
    encoder_rate: float = Field(1e-3, ge=0, description="Peak learning rate of the encoder.")
    head_rate: float = Field(2e-3, ge=0, description="Peak learning rate of the policy network.")
    warm_up: float = Field(
        0.05, ge=0, le=1, description="Share of the steps in which rates rise; then they fall to 0."
    )
    weight_decay: float = Field(0.01, ge=0, description="AdamW's weight decay.")
    clip: float = Field(1.0, gt=0, description="Largest gradient norm.")
    evaluate_every: int = Field(125, ge=1, description="Updates between scores on the dev set.")


class ActorSettings(Settings):
    count: int | None = Field(
        None, ge=1, description="Rollout actors. Unset: one for each GPU, or up to 4 on CPUs."
    )
    cpus: float = Field(1, gt=0, description="CPUs, and so threads, for each actor.")
    gpus: float | None = Field(
        None, ge=0, le=1, description="GPU share of each actor. Unset: an even share, if any."
    )
    wait_for_nodes: float = Field(
        0, ge=0, description="Seconds in which an autoscaler may add the nodes that they need."
    )
    patience: float = Field(900, gt=0, description="Seconds to wait while no actor is running.")


class CheckpointSettings(Settings):
    storage: str | None = Field(
        None, description="Folder or URI, such as s3://bucket/path. Unset: in the user folder."
    )
    every: float = Field(60, ge=0, description="Seconds between checkpoints; 0 is every update.")
    resume: bool = Field(True, description="Go on with an unfinished run of the same settings.")
    keep: bool = Field(False, description="Keep the last checkpoints of a finished run.")


class TrackingSettings(Settings):
    experiment: str = Field("raytaxo", min_length=1, description="MLflow experiment.")
    pictures: int = Field(3, ge=0, le=20, description="Dev trees to draw beside their gold trees.")
    patience: float = Field(
        600, ge=0, description="Seconds that a finished run waits for a silent MLflow server."
    )


class TrainConfig(Settings):
    name: str | None = Field(None, description="The run's name in MLflow.")
    seed: int = Field(0, ge=0, lt=2**32, description="Seed of weights, examples and rollouts.")
    start_from: str | None = Field(
        None, description="A policy to go on from: a folder, an MLflow URI or 'shipped'."
    )
    output: str | None = Field(None, description="A folder that also gets the final policy.")
    registered: bool = Field(True, description="Register the final policy in MLflow.")
    registered_name: str | None = Field(
        None, pattern=_NAME, description="Its registered name. Unset: by language and data."
    )
    learner_threads: int = Field(1, ge=1, description="Threads for the optimizer's step.")

    policy: PolicySettings = PolicySettings()
    data: DataSettings = DataSettings()
    objective: ObjectiveSettings = ObjectiveSettings()
    warm_start: Phase = Phase()
    reinforce: Phase = Phase(steps=60, encoder_rate=2e-5, head_rate=5e-4, evaluate_every=30)
    actors: ActorSettings = ActorSettings()
    checkpoints: CheckpointSettings = CheckpointSettings()
    tracking: TrackingSettings = TrackingSettings()

    @property
    def steps(self) -> int:
        return self.warm_start.steps + self.reinforce.steps

    def learning_settings(self) -> dict[str, Any]:
        """Those that decide the weights. Files go by name: their folder differs from job to job."""
        deciding = {"seed", "policy", "data", "objective", "warm_start", "reinforce"}
        return with_file_names(self.model_dump(include=deciding))

    def phases(self) -> list[tuple[PhaseName, Phase, range]]:
        """Each phase with its steps, which count from 1 through the whole run."""
        turn = self.warm_start.steps + 1
        return [
            ("warm_start", self.warm_start, range(1, turn)),
            ("reinforce", self.reinforce, range(turn, self.steps + 1)),
        ]
