"""The tree-building episode, stepped as a batch.

Each step places one more term: UNDER a placed term, or ABOVE one, taking over its parent. Above
the root, the term becomes the new root; above any other term, it is inserted into an edge.
"""

import torch
from torch import Tensor

UNDER, ABOVE = 0, 1


class Episodes:
    """Actions are indexed [episode, kind, term, target]."""

    def __init__(
        self,
        present: Tensor,
        placed: Tensor,
        *,
        fixed_root: Tensor | bool = True,
        insert: bool = False,
    ) -> None:
        """Each starts from the one term that is `placed`."""
        self.present = present
        self.placed = placed
        self.parents = torch.full_like(placed, -1, dtype=torch.long)
        self.fixed_root = torch.as_tensor(fixed_root, device=placed.device).reshape(-1, 1)
        self.insert = insert
        self.steps = int((present & ~placed).sum(-1).max())
        self._positions = torch.arange(present.shape[1], device=present.device)
        self.ancestors = ancestor_matrix(self.parents)

    @property
    def waiting(self) -> Tensor:
        return self.present & ~self.placed

    def edge_matrix(self) -> Tensor:
        """[episode, child, parent] is true for each edge."""
        return self.parents[..., None] == self._positions

    def legal(self) -> Tensor:
        displaceable = self.placed & torch.where(self.parents < 0, ~self.fixed_root, self.insert)
        targets = torch.stack([self.placed, displaceable], 1)
        return self.waiting[:, None, :, None] & targets[:, :, None]

    def step(self, actions: Tensor) -> None:
        """Apply one flat action index to each episode. A finished episode ignores its action."""
        size = self.present.shape[1]
        actions = actions[:, None]
        above, term, target = actions // size**2 == ABOVE, actions // size % size, actions % size
        is_term = (self._positions == term) & self.waiting
        is_target = (self._positions == target) & is_term.any(-1, keepdim=True)
        parent = torch.where(above, self.parents.gather(1, target), target)
        self.parents = torch.where(is_term, parent, self.parents)
        self.parents = torch.where(is_target & above, term, self.parents)
        self.placed = self.placed | is_term
        lineage = (self.ancestors & is_target[:, :, None]).any(1) | (is_target & ~above)
        lowered = ((self.ancestors & is_target[:, None]).any(2) | is_target) & above
        self.ancestors = (
            self.ancestors
            | (is_term[:, :, None] & lineage[:, None])
            | (lowered[:, :, None] & is_term[:, None])
        )


def ancestor_matrix(parents: Tensor) -> Tensor:
    """[episode, term, ancestor] from each term's parent, where -1 means none."""
    size = parents.shape[1]
    reach = (parents[..., None] == torch.arange(size, device=parents.device)).float()
    if bool((parents >= 0).any()):
        for _ in range(size.bit_length()):
            reach = (reach + reach @ reach).clamp(max=1)
    return reach > 0
