"""A trained model's life: it is created on a device, saved, and opened again."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Self

import torch
from torch import Tensor, nn

from raytaxo.errors import ModelError
from raytaxo.models.pretrained import pinned
from raytaxo.models.settings import ModelSettings
from raytaxo.models.storage import Saved, read_model


class Model[Settings: ModelSettings, Network: nn.Module](ABC):
    noun: ClassVar[str]
    settings_type: ClassVar[type[Any]]

    def __init__(self, settings: Settings, network: Network) -> None:
        self.settings = settings
        self.network = network
        self.provenance: dict[str, Any] = {}
        # A request switches adapters off and on, or fits them, so two must not overlap.
        self.turn = threading.Lock()

    @staticmethod
    @abstractmethod
    def new_network(settings: Settings, device: torch.device) -> Network: ...

    @classmethod
    def create(cls, settings: Settings, seed: int = 0, device: str | None = None) -> Self:
        """Untrained, on a pretrained encoder, and on CUDA when there is one."""
        place = torch.device(device or ("cuda" if torch.cuda.is_available() else "cpu"))
        settings = pinned(settings)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            network = cls.new_network(settings, place)
        # Without dropout, an update does not depend on how its examples are shared among actors.
        return cls(settings, network.to(place).eval())

    @classmethod
    def read(cls, folder: str | PathLike[str]) -> Saved[Settings]:
        """What a folder holds, without loading its encoder."""
        return read_model(Path(folder), cls.noun, cls.settings_type)

    @classmethod
    def open(cls, folder: str | PathLike[str], device: str | None = None) -> Self:
        saved = cls.read(folder)
        model = cls.create(saved.settings, 0, device)
        model.restore(saved)
        return model

    def restore(self, saved: Saved[Settings]) -> None:
        self.provenance = saved.provenance
        self.load_weights(saved.tensors)

    def saved(self) -> Saved[Settings]:
        tensors = {name: weight.cpu() for name, weight in self.weights().items()}
        return Saved(self.noun, self.settings, self.provenance, tensors)

    def save(self, folder: str | PathLike[str]) -> None:
        self.saved().write(Path(folder))

    def weights(self) -> dict[str, Tensor]:
        """All that training changes. The tensors share memory with the network."""
        return {n: w.detach() for n, w in self.network.named_parameters() if w.requires_grad}

    def load_weights(self, weights: Mapping[str, Tensor]) -> None:
        own = self.weights()
        if {n: w.shape for n, w in own.items()} != {n: w.shape for n, w in weights.items()}:
            raise ModelError(
                f"The {self.noun}'s weights do not fit its settings and {self.settings.encoder!r}."
            )
        for name, weight in own.items():
            weight.copy_(weights[name])
