"""The pair classifier: how likely one term is to be a kind, or an instance, of another."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from raytaxo.entities.classifier.network import SplitEncoder
from raytaxo.entities.classifier.settings import ENCODERS, ClassifierSettings
from raytaxo.errors import ModelError
from raytaxo.models.storage import read_model, write_model

_PAIRS_AT_ONCE = 2048


class Classifier:
    def __init__(self, settings: ClassifierSettings, seed: int = 0) -> None:
        """Untrained, on a pretrained encoder, and on CUDA when there is one."""
        encoder = settings.encoder or ENCODERS[settings.language]
        self.settings = settings.model_copy(update={"encoder": encoder})
        self.provenance: dict[str, Any] = {}
        # Adapting changes the weights for the length of one request.
        self.turn = threading.Lock()
        device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            self.network = SplitEncoder(self.settings, device).to(device).eval()
        self._trained = {n: p for n, p in self.network.named_parameters() if p.requires_grad}

    @classmethod
    def open(cls, folder: Path) -> Self:
        settings, provenance, weights = read_classifier(folder)
        classifier = cls(settings)
        classifier.provenance = provenance
        classifier.load_weights(weights)
        return classifier

    def save(self, folder: Path) -> None:
        write_classifier(folder, self.settings, self.provenance, self.weights())

    def weights(self) -> dict[str, Tensor]:
        """A copy of the weights that training changes."""
        return {name: weight.detach().clone() for name, weight in self._trained.items()}

    def load_weights(self, weights: dict[str, Tensor]) -> None:
        shapes = {name: weight.shape for name, weight in weights.items()}
        if shapes != {name: weight.shape for name, weight in self._trained.items()}:
            raise ModelError(f"The classifier's weights do not fit {self.settings.encoder}.")
        self.network.load_state_dict(weights, strict=False)

    @torch.no_grad()
    def probabilities(self, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
        """For each (child, parent) of folded terms."""
        odds = [torch.empty(0)]
        for start in range(0, len(pairs), _PAIRS_AT_ONCE):
            terms, children, parents = indexed(pairs[start : start + _PAIRS_AT_ONCE])
            odds.append(self.network(self.network.read(terms), children, parents).cpu())
        return torch.cat(odds).sigmoid().numpy()


def read_classifier(folder: Path) -> tuple[ClassifierSettings, dict[str, Any], dict[str, Tensor]]:
    return read_model(folder, "classifier", ClassifierSettings)


def write_classifier(
    folder: Path, settings: ClassifierSettings, history: dict[str, Any], weights: dict[str, Tensor]
) -> None:
    write_model(folder, "classifier", settings, history, weights)


def indexed(pairs: Sequence[tuple[str, str]]) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The distinct terms, and the place among them of each pair's child and parent."""
    places: dict[str, int] = {}
    ends = np.array([[places.setdefault(term, len(places)) for term in pair] for pair in pairs])
    return list(places), ends[:, 0], ends[:, 1]
