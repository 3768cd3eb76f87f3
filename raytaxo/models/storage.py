"""A saved model: a folder with a JSON manifest and weights.safetensors, and no pickle."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor

from raytaxo.errors import ModelError
from raytaxo.files import replacing
from raytaxo.models.settings import ModelSettings

FORMAT_VERSION = 2
WEIGHTS = "weights.safetensors"


@dataclass
class Saved[Settings: ModelSettings]:
    """`noun` is the kind of model. It names the manifest."""

    noun: str
    settings: Settings
    provenance: dict[str, Any]
    tensors: dict[str, Tensor]
    version: int = FORMAT_VERSION

    def write(self, folder: Path) -> None:
        # Half precision halves the size. Whole encoders keep their small fine-tuned changes.
        dtype = torch.float16 if self.settings.lora_rank else torch.float32
        data = safetensors.torch.save(
            {
                name: tensor.to("cpu", dtype if tensor.is_floating_point() else tensor.dtype)
                for name, tensor in self.tensors.items()
            }
        )
        manifest = {
            "format_version": self.version,
            "settings": self.settings.model_dump(),
            "weights_sha256": hashlib.sha256(data).hexdigest(),
            "provenance": self.provenance,
        }
        folder.mkdir(parents=True, exist_ok=True)
        with (
            replacing(folder / f"{self.noun}.json") as manifest_file,
            replacing(folder / WEIGHTS) as weights_file,
        ):
            weights_file.write_bytes(data)
            manifest_file.write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")


def read_model[Settings: ModelSettings](
    folder: Path, noun: str, kind: type[Settings]
) -> Saved[Settings]:
    described = f"{noun}.json"
    for name in (described, WEIGHTS):
        if not (folder / name).is_file():
            raise ModelError(f"There is no {noun} at {folder}: {name} is missing.")
    try:
        manifest = json.loads((folder / described).read_bytes())
        if (version := manifest["format_version"]) > FORMAT_VERSION:
            raise ModelError(
                f"The {noun} at {folder} has format version {version}, and "
                f"this raytaxo reads up to {FORMAT_VERSION}. Upgrade raytaxo."
            )
        settings = kind.model_validate(manifest["settings"])
        checksum, provenance = manifest["weights_sha256"], manifest["provenance"]
    except (ValueError, KeyError, TypeError) as error:
        raise ModelError(f"The {noun} at {folder} has a damaged {described}: {error}") from error
    data = (folder / WEIGHTS).read_bytes()
    if hashlib.sha256(data).hexdigest() != checksum:
        raise ModelError(f"The {noun} at {folder} has a damaged {WEIGHTS}: its checksum is wrong.")
    return Saved(noun, settings, provenance, safetensors.torch.load(data), version)
