"""What a file in tune_configs/ can say."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, PositiveFloat

from raytaxo.errors import InputError
from raytaxo.training import options
from raytaxo.training.config import Settings


class SweepSettings(Settings):
    name: str = Field(description="The sweep's name in MLflow. Unset: the file's name.")
    preset: str | None = Field(None, description="A preset or YAML file that trials start with.")
    train: dict[str, Any] = Field({}, description="Training settings that all trials share.")
    grid: dict[str, Annotated[list[Any], Field(min_length=1)]] = Field(
        {}, description="Settings with the values to try, in every combination."
    )
    log_uniform: dict[str, tuple[PositiveFloat, PositiveFloat]] = Field(
        {}, description="Settings with the range from which each trial draws one."
    )
    samples: int = Field(1, ge=1, description="Draws from log_uniform for each point of the grid.")
    metric: str = Field(
        "mean_f1",
        pattern="^(mean_f1|ancestor_f1|edge_f1|root_accuracy)$",
        description="The dev score to raise.",
    )
    share_warm_start: bool = Field(
        False, description="Run the warm start once, and only REINFORCE in each trial."
    )
    grace: int | None = Field(
        None, ge=1, description="Updates before ASHA may first stop a trial. Unset: it never does."
    )
    reduction: float = Field(2, gt=1, description="One trial in this many passes each ASHA rung.")
    concurrent: int | None = Field(None, ge=1, description="Trials at once. Unset: all that fit.")

    @property
    def searched(self) -> list[str]:
        return [*self.grid, *self.log_uniform]

    def shared(self) -> options.Options:
        return options.parse([self.preset] if self.preset else []) | self.train


def read_sweep(path: Path, words: Sequence[str] = ()) -> SweepSettings:
    """Each word is a training setting, or a setting of the sweep if it starts with `sweep.`."""
    values: dict[str, Any] = {"name": path.stem} | options.read_mapping(path)
    for section in ("train", "grid", "log_uniform"):
        given = values.get(section) or {}
        if not isinstance(given, dict):
            raise InputError(f"{section} in {path} should hold 'key: value' lines.")
        values[section] = options.flatten(given)
    for word in words:
        for key, value in options.parse_override(word).items():
            place = key.removeprefix("sweep.") if key.startswith("sweep.") else f"train.{key}"
            section, _, rest = place.partition(".")
            if rest and isinstance(values.get(section), dict):
                values[section][rest] = value
            else:
                values[place] = value
    sweep = options.validated(SweepSettings, values)
    _check(sweep)
    return sweep


def _check(sweep: SweepSettings) -> None:
    """Refuse now whatever a trial would refuse later."""
    if not sweep.searched:
        raise InputError("The sweep searches nothing: give it a grid or log_uniform.")
    if sweep.samples > 1 and not sweep.log_uniform:
        raise InputError("samples needs log_uniform. To repeat trials, add seed to the grid.")
    fixed = ("actors.", "checkpoints.", "tracking.", "name", "output", "registered")
    once = ("warm_start.", "policy.encoder", "start_from") if sweep.share_warm_start else ()
    shared = sweep.shared()
    for key, values in [*sweep.grid.items(), *sweep.log_uniform.items()]:
        if key.startswith(fixed + once):
            reason = "with share_warm_start" if key.startswith(once) else "between trials"
            raise InputError(f"{key} cannot vary {reason}.")
        if key in sweep.log_uniform and values[0] >= values[1]:
            raise InputError(f"The range of {key} should be [lowest, highest].")
        for value in values:
            config = options.configure(shared | {key: value})
            if not (config.reinforce.steps if sweep.share_warm_start else config.steps):
                raise InputError("The trials would have no steps to run.")
