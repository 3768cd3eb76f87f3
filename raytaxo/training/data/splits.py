"""Gold trees for scoring: read from files, or split off a user's taxonomy."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from raytaxo.errors import InputError
from raytaxo.formats import read_taxonomies
from raytaxo.training.data.example import Example
from raytaxo.training.data.hierarchy import Hierarchy
from raytaxo.training.data.mess import without_top
from raytaxo.training.data.sampler import Branches

_DEV_SHARE, _DEV_TREES, _DEV_TERMS = 0.15, 80, 60
_DRAWN_TREES = 24


def read_gold_trees(paths: Iterable[Path]) -> list[Example]:
    return [
        t for p in paths for each in read_taxonomies(p) for t in whole_trees(Hierarchy.of(each))
    ]


def draw_dev_trees(path: Path, *, forests: bool) -> list[Example]:
    """Seeded parts of a large taxonomy. With `forests`, every third has lost its top."""
    rng, trees = np.random.default_rng(0), []
    for taxonomy in read_taxonomies(path):
        if len(parts := Branches(Hierarchy.of(taxonomy), (20, 70), forests=False)):
            trees += [parts.draw(rng) for _ in range(_DRAWN_TREES)]
    return [without_top(t, rng) if forests and i % 3 == 2 else t for i, t in enumerate(trees)]


def whole_trees(hierarchy: Hierarchy) -> list[Example]:
    """A tree for each named node that has no named node above it."""
    inner = np.flatnonzero(hierarchy.sizes).tolist()
    covered = {node for root in inner for node in hierarchy.below(root)[0].tolist()}
    return [hierarchy.whole(root) for root in inner if root not in covered]


def hold_out_branches(hierarchy: Hierarchy) -> list[Example]:
    """A seeded choice of small, disjoint, whole branches."""
    budget = _DEV_SHARE * len(hierarchy.names)
    roots = np.flatnonzero((hierarchy.sizes >= 2) & (hierarchy.sizes < _DEV_TERMS))
    branches = [
        hierarchy.whole(root) for root in np.random.default_rng(0).permutation(roots).tolist()
    ]
    dev: list[Example] = []
    held: set[str] = set()
    # Branches of several levels come first, since a flat one asks only for its root.
    for tree in sorted(branches, key=lambda t: (len(t.terms) > budget, max(t.parents) == 0)):
        if held.isdisjoint(tree.terms) and (not dev or len(held) + len(tree.terms) <= budget):
            dev.append(tree)
            held.update(tree.terms)
            if len(dev) == _DEV_TREES:
                break
    if not dev:
        raise InputError("The taxonomy has no small branch to hold out. Give data.dev as well.")
    return dev
