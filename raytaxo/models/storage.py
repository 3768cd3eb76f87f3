"""A saved model: a folder with a JSON manifest and weights.safetensors, and no pickle."""

import hashlib
import json
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from pydantic import BaseModel
from torch import Tensor

from raytaxo.errors import ModelError
from raytaxo.files import replacing
from raytaxo.policy.settings import PolicySettings

FORMAT_VERSION = 1
MANIFEST, WEIGHTS = "policy.json", "weights.safetensors"


def write_policy(
    folder: Path, settings: PolicySettings, provenance: dict[str, Any], weights: dict[str, Tensor]
) -> None:
    write_model(folder, "policy", settings, provenance, weights)


def read_policy(folder: Path) -> tuple[PolicySettings, dict[str, Any], dict[str, Tensor]]:
    return read_model(folder, "policy", PolicySettings)


def write_model(
    folder: Path,
    noun: str,
    settings: BaseModel,
    provenance: dict[str, Any],
    weights: dict[str, Tensor],
) -> None:
    """`noun` is the kind of model. It names the manifest."""
    # Half precision halves the size. Whole encoders keep their small fine-tuned changes.
    dtype = torch.float16 if dict(settings)["lora_rank"] else torch.float32
    data = safetensors.torch.save(
        {n: w.to("cpu", dtype if w.is_floating_point() else w.dtype) for n, w in weights.items()}
    )
    manifest = {
        "format_version": FORMAT_VERSION,
        "settings": settings.model_dump(),
        "weights_sha256": hashlib.sha256(data).hexdigest(),
        "provenance": provenance,
    }
    folder.mkdir(parents=True, exist_ok=True)
    with (
        replacing(folder / f"{noun}.json") as manifest_file,
        replacing(folder / WEIGHTS) as weights_file,
    ):
        weights_file.write_bytes(data)
        manifest_file.write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")


def read_model[Settings: BaseModel](
    folder: Path, noun: str, kind: type[Settings]
) -> tuple[Settings, dict[str, Any], dict[str, Tensor]]:
    described = f"{noun}.json"
    for name in (described, WEIGHTS):
        if not (folder / name).is_file():
            raise ModelError(f"There is no {noun} at {folder}: {name} is missing.")
    try:
        manifest = json.loads((folder / described).read_bytes())
        if manifest["format_version"] > FORMAT_VERSION:
            raise ModelError(
                f"The {noun} at {folder} has format version {manifest['format_version']}, and "
                f"this raytaxo reads up to {FORMAT_VERSION}. Upgrade raytaxo."
            )
        settings = kind.model_validate(manifest["settings"])
        checksum, provenance = manifest["weights_sha256"], manifest["provenance"]
    except (ValueError, KeyError, TypeError) as error:
        raise ModelError(f"The {noun} at {folder} has a damaged {described}: {error}") from error
    data = (folder / WEIGHTS).read_bytes()
    if hashlib.sha256(data).hexdigest() != checksum:
        raise ModelError(f"The {noun} at {folder} has a damaged {WEIGHTS}: its checksum is wrong.")
    return settings, provenance, safetensors.torch.load(data)
