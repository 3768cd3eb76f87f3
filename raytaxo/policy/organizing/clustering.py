"""Decides which terms belong together."""

import torch
from scipy.cluster.hierarchy import fcluster, linkage

from raytaxo.policy.inference.neighbourhoods import clusters
from raytaxo.policy.organizing.crowd import Crowd

USUAL_WIDTH = 8
_AT_ONCE = 1500


def cluster(crowd: Crowd, width: int | None) -> list[list[int]]:
    """Groups of two or more. A term that is like no other is in none."""
    points = torch.cat([crowd.vectors, 0.6 * crowd.above], 1)
    groups: list[list[int]] = []
    for part in clusters(points, range(len(points)), _AT_ONCE):
        count = max(round(len(part) / (width or USUAL_WIDTH)), 1)
        found: dict[int, list[int]] = {}
        numbers = fcluster(linkage(points[part].numpy(), "ward"), count, "maxclust")
        for term, number in zip(part, numbers.tolist(), strict=True):
            found.setdefault(number, []).append(term)
        groups += found.values()
    return [group for group in groups if len(group) > 1]
