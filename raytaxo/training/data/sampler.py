"""Draws sets of terms like those that users bring."""

from dataclasses import dataclass
from functools import cache
from typing import Protocol

import numpy as np
from numpy.random import Generator

from raytaxo.training.data.example import Example
from raytaxo.training.data.hierarchy import Hierarchy


class Sampler(Protocol):
    def __len__(self) -> int:
        """How many different roots it can draw from."""

    def draw(self, rng: Generator) -> Example: ...


@dataclass
class Trees:
    """Small trees, each taken whole."""

    trees: list[Example]

    def __len__(self) -> int:
        return len(self.trees)

    def draw(self, rng: Generator) -> Example:
        return self.trees[rng.integers(len(self.trees))]


class Subtrees:
    """Everything below a concept, down to the deepest level that keeps the set small."""

    def __init__(self, hierarchy: Hierarchy, max_terms: int) -> None:
        self.hierarchy = hierarchy
        self.cuts, weights = [], []
        for root in np.flatnonzero(hierarchy.sizes >= 6).tolist():
            depths = hierarchy.below(root)[1]
            count = len(depths)
            if count >= max_terms:
                count = int(np.searchsorted(depths, depths[max_terms - 1]))
            if count >= 6:
                self.cuts.append((root, count))
                # A flat list teaches little about structure.
                weights.append(min(int(depths[count - 1]), 3) ** 2 * min(count, 15))
        self.odds = np.cumsum(weights)

    def __len__(self) -> int:
        return len(self.cuts)

    def draw(self, rng: Generator) -> Example:
        root, count = self.cuts[_pick(self.odds, rng)]
        nodes = [root, *self.hierarchy.below(root)[0][:count].tolist()]
        return _named(self.hierarchy, nodes, rng, synonyms=rng.choice([0.0, 0.5]))


class Sketches:
    """A few branches below a concept, as a person would list them: familiar, with levels skipped.

    `skipping` is the range of the odds of going one more level down.
    """

    def __init__(
        self, hierarchy: Hierarchy, sizes: tuple[int, int], skipping: tuple[float, float]
    ) -> None:
        self.hierarchy = hierarchy
        self.sizes = sizes
        self.skipping = skipping
        smallest = min(sizes[0] + 2, max(int(hierarchy.sizes.max(initial=0)), 1))
        self.roots = np.flatnonzero(hierarchy.sizes >= smallest)
        reach = np.minimum(hierarchy.sizes[self.roots], 6 * sizes[1]) ** 0.8
        self.odds = np.cumsum(reach * (0.5 + hierarchy.familiarity[self.roots]))

    def __len__(self) -> int:
        return len(self.roots)

    def draw(self, rng: Generator) -> Example:
        hierarchy = self.hierarchy
        size = round(np.exp(rng.uniform(*np.log(self.sizes))))
        choosiness, skipping = rng.uniform(0, 3.5), rng.uniform(*self.skipping)
        loose, brood = rng.choice([0.03, 0.1, 0.4]), rng.uniform(1.5, 2.5 + size / 12)
        root = int(self.roots[_pick(self.odds, rng)])
        chosen = {root: None}
        by_familiarity, by_depth = (0.5 + np.arange(10)) ** choosiness, skipping ** np.arange(12)

        @cache
        def odds_below(anchor: int, branches: bool) -> np.ndarray:
            nodes, depths = hierarchy.below(anchor)
            odds = by_familiarity[hierarchy.familiarity[nodes]] * by_depth.take(depths, mode="clip")
            if branches:
                odds *= np.minimum(hierarchy.sizes[nodes], 60) + 0.02
            return np.cumsum(odds)

        def add_below(anchor: int, count: int, branches: bool) -> list[int]:
            odds = odds_below(anchor, branches)
            drawn = hierarchy.below(anchor)[0][odds.searchsorted(rng.random(4 * count) * odds[-1])]
            new = [node for node in dict.fromkeys(drawn.tolist()) if node not in chosen][:count]
            chosen.update(dict.fromkeys(new))
            return [node for node in new if hierarchy.sizes[node]]

        def add_branch(anchor: int) -> None:
            for branch in add_below(anchor, 1, branches=True):
                while rng.random() < min(0.25, size / 50) and len(chosen) < size:
                    add_branch(branch)
                # If one branch could fill a short list, its root would seldom have two children.
                add_below(branch, min(1 + int(rng.poisson(brood)), size // 4), branches=False)

        for _ in range(size):
            if len(chosen) >= size:
                break
            if rng.random() < loose:
                add_below(root, 1 + int(rng.poisson(1)), branches=False)
            else:
                add_branch(root)
        return _named(hierarchy, list(chosen)[:size], rng, synonyms=0.6)


class Branches:
    """A connected part of a taxonomy: some of each concept's children, and some of theirs.

    With `forests`, it may also start from the top concepts, which have no parent.
    """

    def __init__(self, hierarchy: Hierarchy, sizes: tuple[int, int], *, forests: bool) -> None:
        self.hierarchy = hierarchy
        self.sizes = sizes
        tops = [node for node, parents in enumerate(hierarchy.parents) if not parents]
        self.starts = [[root] for root in np.flatnonzero(hierarchy.sizes >= 6).tolist()]
        self.starts += [tops] * (1 + len(self.starts) // 30) if forests and len(tops) > 2 else []
        reach = [int(hierarchy.sizes[start].sum()) for start in self.starts]
        self.odds = np.cumsum(np.minimum(reach, 4 * sizes[1]) ** 0.9)

    def __len__(self) -> int:
        return len(self.starts)

    def draw(self, rng: Generator) -> Example:
        hierarchy, start = self.hierarchy, self.starts[_pick(self.odds, rng)]
        size = round(np.exp(rng.uniform(*np.log(self.sizes))))
        brood, depth_first = rng.uniform(3, 8 + size / 3), rng.choice([0, 0.3, 0.7])
        chosen = dict.fromkeys(start if len(start) == 1 else [])
        waiting = [hierarchy.children[start[0]] if chosen else start]
        while waiting and len(chosen) < size:
            at = (
                -1 if rng.random() < depth_first else int(rng.integers(len(waiting)) * rng.random())
            )
            children = waiting.pop(at)
            count = 1 + int(rng.poisson(brood if len(chosen) > 1 else min(brood, size / 4)))
            taken = [children[i] for i in rng.permutation(len(children)).tolist()]
            for child in [node for node in taken if node not in chosen][:count]:
                chosen[child] = None
                waiting += [hierarchy.children[child]] if hierarchy.children[child] else []
            # What is left over fills a set that would otherwise stay small.
            if not waiting and len(chosen) < size:
                rest = ([c for c in hierarchy.children[node] if c not in chosen] for node in chosen)
                waiting = [children for children in rest if children]
        nodes = [node for node in chosen if hierarchy.names[node]][:size]
        if len(nodes) < 2:
            return self.draw(rng)
        return _named(hierarchy, nodes, rng, synonyms=0.05, rooted=len(start) == 1)


def _pick(cumulative_odds: np.ndarray, rng: Generator) -> int:
    return int(np.searchsorted(cumulative_odds, rng.random() * cumulative_odds[-1], side="right"))


def _named(
    hierarchy: Hierarchy, nodes: list[int], rng: Generator, synonyms: float, rooted: bool = True
) -> Example:
    """Each node under its first name or, with the chance `synonyms`, any of them by familiarity."""

    def name(node: int) -> str:
        names = hierarchy.names[node]
        if len(names) == 1 or rng.random() >= synonyms:
            return next(iter(names))
        return max(names, key=lambda name: rng.random() ** (1 + names[name]) ** -2)

    return hierarchy.example(((node, name(node)) for node in nodes), rooted=rooted)
