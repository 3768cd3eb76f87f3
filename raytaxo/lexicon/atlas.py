"""The lexicon's concepts by meaning, so that a term which it lacks can follow its look-alikes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from raytaxo.text.terms import fold

DIMENSIONS = 128
LEVELS = 4
_QUERIES_AT_ONCE = 128


@dataclass(frozen=True, eq=False)
class Atlas:
    """A row of 8-bit `vectors` for each concept, which is zero for one without a label.

    `projection` takes an encoder's vector there. Its last row is the offset.
    """

    vectors: Tensor
    projection: Tensor
    edges: np.ndarray

    @classmethod
    def of(
        cls, labels: Sequence[str], embed: Callable[[Sequence[str]], Tensor], edges: np.ndarray
    ) -> Self:
        named = torch.tensor([bool(label) for label in labels])
        full = embed([fold(label) for label in labels if label]).cpu()
        mean = full.mean(0)
        full -= mean
        axes = torch.linalg.eigh(full.T @ full).eigenvectors[:, -DIMENSIONS:]
        reduced = full @ axes
        vectors = torch.zeros(len(labels), axes.shape[1], dtype=torch.int8)
        scale = 127 / reduced.abs().amax(1, keepdim=True).clamp(min=1e-9)
        vectors[named] = (reduced * scale).round().to(torch.int8)
        # Rounded as it will be when saved.
        return cls(vectors, torch.cat([axes, -(mean @ axes)[None]]).half().float(), edges)

    @cached_property
    def units(self) -> Tensor:
        """Unit vectors, and a last row of zeros that stands for no concept."""
        units = torch.zeros(len(self.vectors) + 1, self.vectors.shape[1])
        units[:-1] = self.vectors
        return normalize(units, dim=1, out=units)

    @cached_property
    def parents(self) -> Tensor:
        """Each concept's first parent, or the row for none."""
        count = len(self.vectors)
        children, firsts = np.unique(self.edges[0], return_index=True)
        parents = np.full(count + 1, count)
        parents[children[children < count]] = self.edges[1][firsts[children < count]]
        return torch.from_numpy(parents)

    @cached_property
    def standing(self) -> Tensor:
        """For each concept: whether it has children, how many are below it, and how deep it is."""
        none = len(self.vectors)
        below, depth, above = torch.zeros(none + 1), torch.zeros(none + 1), self.parents
        for _ in range(2 * LEVELS):
            below += above.bincount(minlength=none + 1)
            depth += above != none
            above = self.parents[above]
        below[none] = 0
        return torch.stack([(below > 0).float(), below.log1p() / 3, depth / LEVELS], 1)

    def project(self, vectors: Tensor) -> Tensor:
        return normalize(vectors.cpu() @ self.projection[:-1] + self.projection[-1], dim=1)

    def nearest(
        self, projected: Tensor, count: int, hidden: Sequence[range] = ()
    ) -> tuple[Tensor, Tensor]:
        """The cosines and numbers of each row's nearest concepts, nearest first."""
        found = []
        for queries in projected.split(_QUERIES_AT_ONCE):
            cosines = queries @ self.units.T
            for span in hidden:
                cosines[:, span.start : span.stop] = -1
            found.append(cosines.topk(min(count, cosines.shape[1])))
        return torch.cat([each.values for each in found]), torch.cat([e.indices for e in found])

    def lines_above(self, concepts: Tensor) -> Tensor:
        """The parent, grandparent and so on of each concept, in a new first dimension."""
        levels = [self.parents[concepts]]
        while len(levels) < LEVELS:
            levels.append(self.parents[levels[-1]])
        return torch.stack(levels)
