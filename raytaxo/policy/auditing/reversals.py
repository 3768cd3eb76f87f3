"""Links that point the wrong way: the child is broader than its parent."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import log

import torch
from torch import Tensor

from raytaxo.policy.auditing import weights
from raytaxo.policy.auditing.findings import Finding, move
from raytaxo.policy.auditing.outline import Outline
from raytaxo.policy.auditing.rules import named
from raytaxo.policy.network.base import Network
from raytaxo.progress import Progress
from raytaxo.taxonomy import Taxonomy
from raytaxo.text.terms import words

MOST_READ = 40
_SIBLINGS = 8

type Link = tuple[int, int]
"""A child and its parent."""


@dataclass
class Reversal:
    """`followers` are the child's siblings that the network would put under it."""

    child: int
    parent: int
    signs: list[float]
    followers: list[int]


def turnable(outline: Outline) -> list[Link]:
    """The links that could be turned round without making a cycle."""
    return [
        (child, parent)
        for parent in outline.parents
        for child in outline.below[parent]
        if child not in outline.barred
        and not any(parent in outline.line(p) for p in outline.above[child] if p != parent)
    ]


def swapping_signs(outline: Outline, links: list[Link]) -> Tensor:
    """In what ways each child would make a better parent than the one that it has."""
    vectors, expected, projected = outline.vectors, outline.expected, outline.projected
    sums = {parent: vectors[outline.below[parent]].sum(0) for parent in outline.parents}
    signs = []
    for child, parent in links:
        size, lead = len(outline.below[parent]), vectors[child] - vectors[parent]
        lower, upper = (set(words(outline.terms.terms[end])) for end in (child, parent))
        row = [
            lead @ (sums[parent] - vectors[child]) / size,
            lead @ vectors[outline.above[parent][0]] if outline.above[parent] else 0,
            expected[parent] @ projected[child],
            expected[child] @ projected[parent],
            outline.recalled(parent).get(child, 0),
            outline.recalled(child).get(parent, 0),
            (lower < upper) - (upper < lower),
            log(size),
        ]
        signs.append([float(sign) for sign in row])
    return torch.tensor(signs)


def read_reversals(
    network: Network, outline: Outline, links: list[Link], progress: Progress
) -> list[Reversal]:
    """The most doubtful links, each read in a list with its family, as if nothing were linked."""
    if not links:
        return []
    doubts = weights.log_odds(swapping_signs(outline, links), weights.SWAPPING)
    values, places = doubts.topk(min(MOST_READ, 6 + len(links) // 50, len(links)))
    chosen = [links[place] for place in places.tolist()]
    families = [
        [child, parent, *outline.above[parent][:1], *outline.below[parent][:_SIBLINGS]]
        for child, parent in chosen
    ]
    found = []
    for i, rows, belief in outline.read_unlinked(network, families, progress):
        (child, parent), chances = chosen[i], (belief.parents + 1e-4).log()
        lower, upper = rows[child], rows[parent]
        siblings = [each for each in outline.below[parent][:_SIBLINGS] if each != child]
        votes = sum(chances[rows[each], lower] > chances[rows[each], upper] for each in siblings)
        followers = [each for each in outline.below[parent] if each != child]
        signs = [float(values[i]), float(chances[upper, lower]), float(chances[lower, upper])]
        found.append(Reversal(child, parent, signs, followers if 2 * votes > len(siblings) else []))
    return found


def reversed_links(
    tree: Taxonomy, ids: list[str], outline: Outline, reversals: list[Reversal]
) -> Iterator[Finding]:
    """At most one for each parent, since only one of its children can take its place."""
    odds = [float(weights.log_odds(torch.tensor(r.signs), weights.REVERSED)) for r in reversals]
    best = {reversals[i].parent: i for i in sorted(range(len(odds)), key=odds.__getitem__)}
    for i in best.values():
        reversal, chance = reversals[i], float(torch.tensor(odds[i]).sigmoid())
        child, parent = ids[reversal.child], ids[reversal.parent]
        tops = [ids[above] for above in outline.above[reversal.parent]]
        first = tops[0] if tops else None
        fix = [move(child, parent, first), move(parent, first, child)]
        for other in tops[1:]:
            fix += [move(child, None, other), move(parent, other, None)]
        line = outline.line(reversal.child)
        fix += [move(ids[each], parent, child) for each in reversal.followers if each not in line]
        reason = f"{named(tree, [child])} is under {named(tree, [parent])}, but seems the broader."
        yield Finding(child, "reversed", round(chance, 4), reason, fix)
