"""Cuts a large set into neighbourhoods: similar terms, with a shortlist of their likely parents."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, zip_longest

import torch
from torch import Tensor

from raytaxo.policy.term_set import TermSet
from raytaxo.text.phrases import PhraseIndex
from raytaxo.text.terms import words


def clusters(vectors: Tensor, members: Sequence[int], size: int) -> Iterator[list[int]]:
    """Even groups of at most `size` similar members, by repeated two-means splits."""
    if len(members) <= size:
        yield list(members)
        return
    groups = -(-len(members) // size)
    cut = len(members) * (groups // 2) // groups
    centred = vectors[list(members)]
    centred = centred - centred.mean(0)
    direction = centred[centred.norm(dim=1).argmax()]
    for _ in range(8):
        direction = torch.nn.functional.normalize(centred.T @ (centred @ direction), dim=0)
    for _ in range(4):
        order = (centred @ direction).argsort(stable=True)
        direction = centred[order[cut:]].mean(0) - centred[order[:cut]].mean(0)
    for half in (order[:cut], order[cut:]):
        yield from clusters(vectors, [members[i] for i in half.tolist()], size)


class Shortlist:
    """Ranks the terms that might be a term's parent, without the network."""

    def __init__(self, terms: TermSet) -> None:
        assert terms.impressions
        self._terms = terms
        self._vectors = terms.impressions.vectors
        self._words = [words(term) for term in terms.terms]
        self._index = PhraseIndex(self._words)

    def named(self, term: int) -> list[int]:
        """Terms named by the corpus, the lexicon, or the term's words or definition, best first."""
        mined = sorted(self._terms.mentions.get(term, []), key=lambda mention: -mention.times)
        inside = sorted(self._index.find(self._words[term]), key=lambda m: (-m[2], m[1]))
        defined = list(self._index.find(words(self._terms.definitions.get(term, ""))))
        recalled = (links.get(term, []) for links in (self._terms.precedents, self._terms.recalled))
        sources: list[Sequence[tuple]] = [mined, *recalled, inside, defined]
        found = interleave([m[0] for m in matches[:3]] for matches in sources)
        return [other for other in found if other != term]

    def nearest(self, members: list[int], count: int, bonus: Tensor) -> list[list[int]]:
        """For each member, the other terms with the highest cosine plus their `bonus`."""
        scores = self._vectors[members] @ self._vectors.T + bonus
        scores[range(len(members)), members] = -torch.inf
        values, best = scores.topk(min(count, scores.shape[1]))
        return [row[kept].tolist() for row, kept in zip(best, values.isfinite(), strict=True)]


def interleave(rankings: Iterable[Sequence[int]]) -> list[int]:
    """Every ranking's first choice, then every second choice, and so on, each term once."""
    merged = chain.from_iterable(zip_longest(*rankings))
    return [term for term in dict.fromkeys(merged) if term is not None]
