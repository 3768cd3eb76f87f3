"""The pair classifier: how likely one term is to be a kind, or an instance, of another."""

from collections.abc import Sequence

import numpy as np
import torch

from raytaxo.entities.classifier.network import SplitEncoder
from raytaxo.entities.classifier.settings import ClassifierSettings
from raytaxo.models.model import Model

_PAIRS_AT_ONCE = 2048


class Classifier(Model[ClassifierSettings, SplitEncoder]):
    noun = "classifier"
    settings_type = ClassifierSettings

    @staticmethod
    def new_network(settings: ClassifierSettings, device: torch.device) -> SplitEncoder:
        return SplitEncoder(settings, device)

    @torch.no_grad()
    def probabilities(self, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
        """For each (child, parent) of folded terms."""
        odds = [torch.empty(0)]
        for start in range(0, len(pairs), _PAIRS_AT_ONCE):
            terms, children, parents = indexed(pairs[start : start + _PAIRS_AT_ONCE])
            odds.append(self.network(self.network.read(terms), children, parents).cpu())
        return torch.cat(odds).sigmoid().numpy()


def indexed(pairs: Sequence[tuple[str, str]]) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The distinct terms, and the place among them of each pair's child and parent."""
    places: dict[str, int] = {}
    ends = np.array([[places.setdefault(term, len(places)) for term in pair] for pair in pairs])
    return list(places), ends[:, 0], ends[:, 1]
