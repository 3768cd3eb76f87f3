"""Checkpoints in a folder or at a URI. Each is one safetensors file that appears whole."""

import json
import secrets
from dataclasses import dataclass
from pathlib import Path

import safetensors.torch
import torch
from pyarrow import ArrowException, fs
from safetensors import SafetensorError
from torch import Tensor

from raytaxo.errors import InputError, ModelError
from raytaxo.files import user_folder
from raytaxo.progress import say
from raytaxo.training.store import Point

FORMAT_VERSION = 1
KEPT = 2


@dataclass(frozen=True)
class Checkpoint:
    step: int
    run_id: str
    weights: Tensor
    moments: dict[str, Tensor]
    seconds: float
    scores: dict[str, float]
    unsent: list[Point]
    """Metrics that MLflow had not yet confirmed."""

    def to_bytes(self) -> bytes:
        record = {
            key: value for key, value in vars(self).items() if key not in ("weights", "moments")
        }
        text = json.dumps({"format_version": FORMAT_VERSION, **record})
        tensors = {
            "record": torch.frombuffer(bytearray(text, "utf-8"), dtype=torch.uint8),
            "weights": self.weights,
        }
        return safetensors.torch.save(tensors | self.moments)

    @classmethod
    def from_bytes(cls, data: bytes) -> Checkpoint:
        tensors = safetensors.torch.load(data)
        record = json.loads(tensors.pop("record").numpy().tobytes())
        if record.pop("format_version") > FORMAT_VERSION:
            raise ModelError(
                "The checkpoint is from a newer raytaxo. Upgrade, or set checkpoints.resume=false."
            )
        record["unsent"] = [Point(*point) for point in record["unsent"]]
        return cls(weights=tensors.pop("weights"), moments=tensors, **record)


def open_storage(storage: str) -> tuple[fs.FileSystem, str]:
    if "://" not in storage:
        return fs.LocalFileSystem(), Path(storage).expanduser().resolve().as_posix()
    try:
        return fs.FileSystem.from_uri(storage)
    except ArrowException as error:
        raise InputError(f"Cannot use {storage} for checkpoints: {error}") from None


def has_checkpoints(storage: str | None, key: str) -> bool:
    files, folder = _place(storage, key)
    return bool(files.get_file_info(fs.FileSelector(folder, allow_not_found=True)))


def _place(storage: str | None, key: str) -> tuple[fs.FileSystem, str]:
    files, root = open_storage(storage or str(user_folder() / "checkpoints"))
    return files, f"{root.rstrip('/')}/{key}"


class Checkpoints:
    def __init__(self, storage: str | None, key: str) -> None:
        """`key` tells this run's folder from others in the same storage."""
        self._files, self.folder = _place(storage, key)
        self._files.create_dir(self.folder)

    def save(self, checkpoint: Checkpoint) -> None:
        partial = f"{self.folder}/{secrets.token_hex(4)}.partial"
        with self._files.open_output_stream(partial) as stream:
            stream.write(checkpoint.to_bytes())
        self._files.move(partial, f"{self.folder}/step-{checkpoint.step:09d}.safetensors")
        for path in self._paths(".safetensors")[KEPT:] + self._paths(".partial"):
            self._files.delete_file(path)

    def latest(self) -> Checkpoint | None:
        for path in self._paths(".safetensors"):
            with self._files.open_input_stream(path) as stream:
                try:
                    return Checkpoint.from_bytes(stream.read())
                except (SafetensorError, json.JSONDecodeError, UnicodeDecodeError) as error:
                    say(f"Passing over the damaged checkpoint {path}: {error}")
        return None

    def clear(self) -> None:
        self._files.delete_dir_contents(self.folder)

    def remove(self) -> None:
        self._files.delete_dir(self.folder)

    def _paths(self, suffix: str) -> list[str]:
        """Newest first."""
        found = self._files.get_file_info(fs.FileSelector(self.folder))
        return sorted((each.path for each in found if each.path.endswith(suffix)), reverse=True)
