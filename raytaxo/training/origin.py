"""Where a run starts: fresh weights, or those of a saved policy."""

import hashlib
import json
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from raytaxo.errors import InputError
from raytaxo.lexicon.lexicon import Lexicon
from raytaxo.policy.loading import shipped_folder
from raytaxo.policy.policy import Policy
from raytaxo.policy.settings import PolicySettings
from raytaxo.progress import ProgressBar, say
from raytaxo.tracking.names import model_folder
from raytaxo.training.checkpoints import has_checkpoints
from raytaxo.training.config import TrainConfig, with_file_names
from raytaxo.training.data.dataset import Dataset, fingerprint
from raytaxo.training.distributed.flat import flatten


def first_policy(config: TrainConfig) -> Policy:
    """The learner's policy, on the CPU. `policy` settings that were given replace saved ones."""
    given = config.policy.model_dump(exclude_unset=True)
    if "encoder" in given and Path(given["encoder"]).is_dir():
        given["encoder"] = str(Path(given["encoder"]).resolve())  # actors start somewhere else
    if config.start_from is None:
        settings = _as_begun(config, config.policy.model_copy(update=given))
        return Policy.create(settings, config.seed, device="cpu")

    model = None if config.start_from == "shipped" else config.start_from
    found = Policy.read(model_folder(model, shipped_folder(config.policy.language)))
    saved, history, known = found.settings, found.provenance, found.tensors
    settings = saved.model_copy(update=given)
    if settings.encoder != saved.encoder:
        raise InputError(
            f"start_from={config.start_from} was trained on the encoder {saved.encoder}, "
            f"so it cannot go on with {settings.encoder}."
        )
    policy = Policy.create(settings, config.seed, device="cpu")
    weights = policy.weights()
    kept = {n: known[n] for n, w in weights.items() if n in known and known[n].shape == w.shape}
    if len(kept) < len(weights):
        say(
            f"{len(weights) - len(kept)} of {len(weights)} tensors have new shapes and start fresh."
        )
    policy.load_weights(weights | kept)
    policy.network.lexicon = Lexicon.unpack(known)
    policy.provenance = {"start_from": history}
    return policy


def give_lexicon(policy: Policy, lexicon: Lexicon) -> None:
    """A new lexicon's labels are first read by the policy's encoder."""
    if lexicon.atlas is None:
        with ProgressBar("Reading the lexicon") as progress:
            lexicon = lexicon.mapped(partial(policy.network.encoder.embed_once, progress=progress))
    policy.network.lexicon = lexicon


def provenance(config: TrainConfig, dataset: Dataset, policy: Policy) -> dict[str, Any]:
    """What the policy is trained on. It is general only if all of its forebears were too."""
    before = policy.provenance.get("start_from")
    inherited = before is None or before.get("general", config.start_from == "shipped")
    return {
        "raytaxo": version("raytaxo"),
        "config": config.learning_settings(),
        "data_fingerprint": dataset.fingerprint,
        "left_out": dataset.left_out,
        "general": bool(dataset.general and inherited),
        "start_from": before,
    }


def run_key(config: TrainConfig, dataset: Dataset, policy: Policy) -> str:
    """Equal for two runs only if one can go on from the other's checkpoint, on any cluster."""
    digest = _digest(config, dataset.fingerprint)
    if config.start_from:
        digest.update(flatten(policy.weights().values()).tobytes())
    return digest.hexdigest()[:16]


def _digest(config: TrainConfig, data: str) -> hashlib._Hash:
    """A policy without forests is described as format version 1 described it."""
    settings = config.learning_settings() | with_file_names({"data": config.data.identity()})
    if not config.policy.forests:
        del settings["policy"]["forests"], settings["policy"]["revision"]
    return hashlib.sha256(json.dumps([config.name, settings, data], sort_keys=True).encode())


def _as_begun(config: TrainConfig, settings: PolicySettings) -> PolicySettings:
    """With the defaults of format version 1, if a run that had them awaits its end."""
    if not config.checkpoints.resume:
        return settings
    then = {"forests": False, "state_dim": 100, "relatives": True} | settings.model_dump(
        exclude_unset=True
    )
    earlier = config.model_copy(update={"policy": settings.model_copy(update=then)})
    key = _digest(earlier, fingerprint(config.data, settings.language)).hexdigest()[:16]
    return earlier.policy if has_checkpoints(config.checkpoints.storage, key) else settings
