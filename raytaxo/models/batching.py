"""Groups work of uneven size, so that little of it is padding."""

import math
from collections.abc import Sequence


def batches(sizes: Sequence[int], budget: int, padding: float = math.inf) -> list[list[int]]:
    """Group indices by size. Padded, a group holds at most `budget`, of which at most `padding`."""
    groups: list[list[int]] = []
    filled = 0
    for index in sorted(range(len(sizes)), key=sizes.__getitem__):
        padded = len(groups[-1]) * sizes[index] if groups else math.inf
        if padded + sizes[index] > budget or padded - filled > padding:
            groups.append([])
            filled = 0
        groups[-1].append(index)
        filled += sizes[index]
    return groups
