"""Concepts with different names that mean the same."""

from collections.abc import Iterator
from itertools import batched

import torch

from raytaxo.policy.auditing.findings import Finding, merge
from raytaxo.policy.auditing.outline import Outline
from raytaxo.policy.auditing.rules import located
from raytaxo.policy.network.base import Network
from raytaxo.progress import Progress
from raytaxo.taxonomy import Taxonomy
from raytaxo.text.terms import spelling_key

MOST_READ = 160
_PAIRS_IN_A_LIST = 6
_ALIKE_FROM = 0.5
_BY_LEXICON = 0.9  # the cosine that being synonyms in the lexicon is worth
# The network learned from lists that often name a thing twice. A kept taxonomy seldom does.
_RARITY = 0.15

type Pair = tuple[int, int]


def alike_pairs(outline: Outline) -> list[Pair]:
    """Most alike first. Spellings of one name are left to the rules."""
    terms, likeness = outline.terms, dict[Pair, float]()
    keys: dict[str, int] = {}
    spelling = torch.tensor([keys.setdefault(spelling_key(t), len(keys)) for t in terms.terms])
    for rows in outline.stretches():
        cosines = outline.cosines(rows) * (spelling != spelling[rows.start : rows.stop, None])
        for row, value, other in zip(rows, *(e.tolist() for e in cosines.max(1)), strict=True):
            if value >= _ALIKE_FROM:
                likeness[min(row, other), max(row, other)] = value
    for recollections in terms.recalled, terms.precedents:
        for row, links in recollections.items():
            for other in (link.parent for link in links if link.exact and not link.steps):
                if spelling[row] != spelling[other]:
                    cosine = float(outline.vectors[row] @ outline.vectors[other])
                    likeness[min(row, other), max(row, other)] = _BY_LEXICON + cosine / 10
    pairs = [pair for pair in likeness if not any(end in outline.barred for end in pair)]
    pairs.sort(key=lambda pair: (-likeness[pair], pair))
    return pairs[: min(MOST_READ, 12 + len(terms) // 20)]


def read_pairs(network: Network, outline: Outline, progress: Progress) -> dict[Pair, float]:
    """The network's chance that each pair is one thing, when read with their parents."""
    if not network.settings.forests:
        return {}
    batches = list(batched(alike_pairs(outline), _PAIRS_IN_A_LIST, strict=False))
    lists = [
        [each for pair in batch for end in pair for each in (end, *outline.above[end][:1])]
        for batch in batches
    ]
    return {
        (one, other): float(belief.same[rows[one], rows[other]])
        for i, rows, belief in outline.read_unlinked(network, lists, progress)
        for one, other in batches[i]
        if belief.same is not None
    }


def duplicates(
    tree: Taxonomy, ids: list[str], outline: Outline, same: dict[Pair, float]
) -> Iterator[Finding]:
    """The concept with more under it is kept. One far above the other is no duplicate."""
    parents = tree.parents()
    for pair, chance in same.items():
        kept, gone = sorted(pair, key=lambda concept: -len(outline.branch(concept)))
        if not any(kept in outline.line(p) for p in outline.above[gone] if p != kept):
            id, twin = ids[gone], ids[kept]
            confidence = _RARITY * chance / (_RARITY * chance + 1 - chance)
            reason = (
                f"{located(tree, id, parents)} seems to mean the same as "
                f"{located(tree, twin, parents)}."
            )
            yield Finding(id, "duplicate", round(confidence, 4), reason, [merge(id, twin)])
