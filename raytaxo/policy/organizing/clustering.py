"""Decides which terms belong together, from the chance that each two share a parent."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from scipy.cluster.hierarchy import fcluster, linkage, to_tree
from scipy.spatial.distance import squareform
from scipy.special import expit

from raytaxo.policy.inference.neighbourhoods import clusters
from raytaxo.policy.organizing.crowd import Crowd
from raytaxo.policy.organizing.weights import PAIR_WEIGHTS

TOGETHER_FROM = 0.28
"""The mean chance from which two groups become one."""
ALONE_BELOW = 0.12

_AT_ONCE = 1200
_NEIGHBOURHOOD = 64
_USUAL = {"familiarity": 0.85, "depth": 0.7}


def cluster(crowd: Crowd, width: int | None) -> list[list[int]]:
    """Groups of two or more. A term that is like no other is in none."""
    groups: list[list[int]] = []
    for part in _neighbourhoods(crowd, max(_NEIGHBOURHOOD, 4 * (width or 0))):
        signs = pair_signs(crowd, part)
        chances = expit(sum(PAIR_WEIGHTS[sign] * values for sign, values in signs.items()))
        np.fill_diagonal(chances, 0)
        kept = np.flatnonzero(chances.max(1) >= ALONE_BELOW)
        if len(kept) < 2:
            continue
        distances = squareform(1 - chances[np.ix_(kept, kept)], checks=False)
        if width:
            count = max(round(len(kept) / width), 1)
            numbers = fcluster(linkage(distances, "ward"), count, "maxclust")
        else:
            numbers = fcluster(linkage(distances, "average"), 1 - TOGETHER_FROM, "distance")
        groups += [[part[i] for i in kept[numbers == number]] for number in np.unique(numbers)]
    return [group for group in groups if len(group) > 1]


def _neighbourhoods(crowd: Crowd, size: int) -> Iterator[list[int]]:
    """Sets of two to `size` terms, cut apart where they differ most."""
    points = torch.cat([crowd.vectors, crowd.above / 2], 1)
    for part in clusters(points, range(len(points)), _AT_ONCE):
        distances = squareform(torch.cdist(points[part], points[part]).numpy(), checks=False)
        waiting = [to_tree(linkage(distances, "ward"))]
        for branch in waiting:
            if branch.count > size:
                waiting += [branch.left, branch.right]
            elif branch.count > 1:
                yield sorted(branch.pre_order(lambda leaf, part=part: part[leaf.id]))


def pair_signs(crowd: Crowd, part: list[int]) -> dict[str, np.ndarray]:
    """A symmetric matrix for each sign that two of the terms share a parent."""
    size, terms = len(part), [crowd.words[term] for term in part]
    vectors, above = crowd.vectors[part].numpy(), crowd.above[part].numpy()
    cosines, within = vectors @ vectors.T, _centred_cosines(vectors)
    wording = _bags(terms)
    heads, modifiers = (_bags([term[end] for term in terms]) for end in crowd.ends)
    rare_words = _cosines(wording * np.log((size + 1) / wording.sum(0)))
    # How each term would pick its company, by all the evidence at once.
    company = expit(5 * within + _centred_cosines(above) + rare_words - 2)
    np.fill_diagonal(company, 0.7)
    branches, heights = _branches(linkage(squareform(1 - company, checks=False), "average"))
    signs = {
        "always": 1,
        "size of the set": np.log(size),
        "cosine": cosines,
        "cosine, cubed": cosines**3,
        "cosine within the set": within,
        "likeness in the set": (cosines.sum() - size) / size / (size - 1),
        "the same company": _cosines(company),
        "the same close company": _cosines(company**3),
        "share in their branch": branches / size,
        "height of their branch": heights,
        "words": _cosines(wording),
        "rare words": rare_words,
        "same head": heads * (1 - heads.mean(0)) @ heads.T,
        "same modifier": modifiers * (1 - modifiers.mean(0)) @ modifiers.T,
    }
    traits = {
        "likeness to the rest": (cosines.sum(1) - 1) / (size - 1),
        "company": np.log(company.sum(1)),
        "length": np.log1p(wording.sum(1)),
    }
    if atlas := crowd.atlas:
        weights, parents = crowd.weights[part], crowd.lines[0, part]
        votes = _bags(parents.tolist(), (weights * (parents < len(atlas.vectors))).tolist())
        _, breadth, depth = (atlas.standing[crowd.lookalikes[part]] * weights[..., None]).sum(1).T
        sure = crowd.cosines[part, 0].numpy()
        signs["like parents"] = (above @ above.T) ** 3 * np.outer(sure, sure)
        signs["the very same parents"] = np.sqrt(votes @ votes.T)
        traits |= {"familiarity": sure, "breadth": breadth.numpy(), "depth": depth.numpy()}
    for trait, values in traits.items():
        # Without an atlas, its traits are taken to be as usual.
        values = values - _USUAL.get(trait, 0)
        signs[trait] = values[:, None] + values
        signs[f"difference in {trait}"] = abs(values[:, None] - values)
    return {sign: np.broadcast_to(values, (size, size)) for sign, values in signs.items()}


def _cosines(rows: np.ndarray) -> np.ndarray:
    units = rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-9)
    return units @ units.T


def _centred_cosines(rows: np.ndarray) -> np.ndarray:
    """Without what all have in common. The mean of a few rows is shrunk, as it says little."""
    return _cosines(rows - rows.sum(0) / (len(rows) + 3))


def _bags(rows: Sequence[Sequence[object]], weights: Sequence[Sequence[float]] = ()) -> np.ndarray:
    """A column for each distinct item: its summed weight in a row, or else whether it is there."""
    columns = {item: i for i, item in enumerate(dict.fromkeys(i for row in rows for i in row))}
    bags = np.zeros((len(rows), len(columns)))
    for i, row in enumerate(rows):
        np.add.at(
            bags[i], np.array([columns[item] for item in row], int), weights[i] if weights else 1
        )
    return bags if weights else bags.clip(max=1)


def _branches(tree: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each pair, the size and the height of the smallest branch that holds both."""
    members = [[leaf] for leaf in range(len(tree) + 1)]
    found = np.ones((2, len(members), len(members)))
    for left, right, height, size in tree:
        rows, columns = np.ix_(members[int(left)], members[int(right)])
        found[:, rows, columns] = found[:, columns, rows] = [[[size]], [[height]]]
        members.append(members[int(left)] + members[int(right)])
    return found[0], found[1]
