"""A saved policy: a folder with policy.json and weights.safetensors, and no pickle."""

import hashlib
import json
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor

from raytaxo.errors import ModelError
from raytaxo.files import replacing
from raytaxo.policy.settings import PolicySettings

FORMAT_VERSION = 1
MANIFEST, WEIGHTS = "policy.json", "weights.safetensors"


def write_policy(
    folder: Path, settings: PolicySettings, provenance: dict[str, Any], weights: dict[str, Tensor]
) -> None:
    # Half precision halves the size. Whole encoders keep their small fine-tuned changes.
    dtype = torch.float16 if settings.lora_rank else torch.float32
    data = safetensors.torch.save({name: w.to("cpu", dtype) for name, w in weights.items()})
    manifest = {
        "format_version": FORMAT_VERSION,
        "settings": settings.model_dump(),
        "weights_sha256": hashlib.sha256(data).hexdigest(),
        "provenance": provenance,
    }
    folder.mkdir(parents=True, exist_ok=True)
    with replacing(folder / MANIFEST) as manifest_file, replacing(folder / WEIGHTS) as weights_file:
        weights_file.write_bytes(data)
        manifest_file.write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")


def read_policy(folder: Path) -> tuple[PolicySettings, dict[str, Any], dict[str, Tensor]]:
    for name in (MANIFEST, WEIGHTS):
        if not (folder / name).is_file():
            raise ModelError(f"There is no policy at {folder}: {name} is missing.")
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format_version"] > FORMAT_VERSION:
            raise ModelError(
                f"The policy at {folder} has format version {manifest['format_version']}, and "
                f"this raytaxo reads up to {FORMAT_VERSION}. Upgrade raytaxo."
            )
        settings = PolicySettings.model_validate(manifest["settings"])
        checksum, provenance = manifest["weights_sha256"], manifest["provenance"]
    except (ValueError, KeyError, TypeError) as error:
        raise ModelError(f"The policy at {folder} has a damaged {MANIFEST}: {error}") from error
    data = (folder / WEIGHTS).read_bytes()
    if hashlib.sha256(data).hexdigest() != checksum:
        raise ModelError(f"The policy at {folder} has a damaged {WEIGHTS}: its checksum is wrong.")
    return settings, provenance, safetensors.torch.load(data)
