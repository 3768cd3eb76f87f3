"""What a finished run leaves behind: its policy, its pictures and a record of its data."""

import json
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from raytaxo.policy.policy import Policy
from raytaxo.progress import say
from raytaxo.tracking.registry import ModelVersion
from raytaxo.training import pictures, pyfunc
from raytaxo.training.config import TrainConfig
from raytaxo.training.data.dataset import Dataset
from raytaxo.training.distributed.rollouts import Rollouts
from raytaxo.training.store import Tracker

_REPORTED = ("ancestor_f1", "edge_f1", "root_accuracy")


@dataclass(frozen=True)
class Outcome:
    run_id: str
    scores: dict[str, float]
    version: ModelVersion | None

    @property
    def uri(self) -> str:
        return self.version.uri if self.version else f"runs:/{self.run_id}/model"

    def __str__(self) -> str:
        """The final scores, under those of the starting policy if there was one."""
        lines = [f"{'':<13}ancestor F1  edge F1  root accuracy"]
        for split in ("dev", "test"):
            compared = f"before/{split}/edge_f1" in self.scores
            rows = {"before": f"before/{split}", "after": split} if compared else {"": split}
            for when, key in rows.items():
                if f"{key}/edge_f1" in self.scores:
                    ancestor, edge, root = (self.scores[f"{key}/{name}"] for name in _REPORTED)
                    lines.append(f"{split:<5}{when:<8}{ancestor:11.1f}{edge:9.1f}{root:15.1f}")
        return "\n".join([*lines, f"Policy: {self.uri}"])


def save_output(policy: Policy, output: str | None) -> None:
    if output:
        folder = Path(output).expanduser().resolve()
        policy.save(folder)
        say(f"Saved the policy in {folder}.")


def record(
    config: TrainConfig, policy: Policy, dataset: Dataset, rollouts: Rollouts, tracker: Tracker
) -> None:
    save_output(policy, config.output)
    log_model(policy, tracker)
    with TemporaryDirectory(prefix="raytaxo-") as scratch:
        artifacts = Path(scratch)
        settings = config.model_dump(mode="json", exclude={"checkpoints"})
        (artifacts / "config.yaml").write_text(yaml.safe_dump(settings, sort_keys=False), "utf-8")
        (artifacts / "provenance.json").write_text(json.dumps(policy.provenance, indent=2), "utf-8")
        if shown := pictures.choose(dataset.dev, config.tracking.pictures):
            (artifacts / "trees").mkdir()
            for number, (tree, example) in enumerate(
                zip(rollouts.build(shown), shown, strict=True)
            ):
                pictures.draw_comparison(
                    tree, example.gold(), artifacts / f"trees/{number + 1}.png"
                )
        tracker.upload(artifacts)


def log_model(policy: Policy, tracker: Tracker) -> None:
    with TemporaryDirectory(prefix="raytaxo-") as scratch:
        saved, artifacts = Path(scratch, "policy"), Path(scratch, "artifacts")
        policy.save(saved)
        pyfunc.save_model(saved, artifacts / "model")
        tracker.upload(artifacts)
