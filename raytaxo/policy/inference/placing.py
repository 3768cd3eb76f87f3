"""Finds the likely parents of new terms among an existing taxonomy's concepts.

Each cluster of new terms is read with the concepts nearest to it and their parents, whose edges
the network is shown. The concepts come first in the set, and the new terms after them.
"""

from dataclasses import replace

import torch
from torch import Tensor

from raytaxo.policy.episode.beliefs import IMPOSSIBLE, Scores
from raytaxo.policy.inference.decoding import likeliest
from raytaxo.policy.inference.large import CANDIDATES, Chances
from raytaxo.policy.inference.neighbourhoods import Shortlist, clusters, interleave
from raytaxo.policy.network.base import Network
from raytaxo.policy.term_set import TermSet
from raytaxo.progress import Progress

WHOLE = 70
# A term alone with its nearest concepts is placed best, but a list for each is slow for thousands.
CLUSTERS = 400
NEIGHBOURS = 16
NEIGHBOURS_FOR_EACH = 4


def likely_parents(
    network: Network, terms: TermSet, barred: set[int], inner: bool, progress: Progress | None
) -> Chances:
    """For each new term, and with `inner` for each old concept that a new term might adopt."""
    vectors = network.encoder.embed(terms.terms)
    terms = replace(terms, vectors=vectors)
    shortlist = Shortlist(terms, vectors)
    old = len(terms.known)
    closed = torch.zeros(len(terms), dtype=torch.bool, device=vectors.device)
    closed[old:] = not inner
    closed[list(barred)] = True
    bonus = torch.where(closed, -torch.inf, 0.0)
    size = WHOLE if len(terms) <= WHOLE else min(1 + (len(terms) - old) // CLUSTERS, WHOLE // 2)
    room = min(NEIGHBOURS + NEIGHBOURS_FOR_EACH * size, WHOLE)
    groups = list(clusters(vectors, range(old, len(terms)), size))
    chances: Chances = [{} for _ in terms.terms]
    for done, members in enumerate(groups, 1):
        nearest = shortlist.nearest(members, room, bonus)
        rankings = [
            interleave([[term for term in shortlist.named(member) if not closed[term]], near])
            for member, near in zip(members, nearest, strict=True)
        ]
        chosen = _neighbourhood(terms, members, interleave(rankings), room)
        new = torch.tensor(chosen, device=vectors.device) >= old
        scores = network.read([_connected(terms, chosen)])
        scores = _barring(scores, (new[:, None] | new) & closed[chosen])
        parents = network.beliefs(scores).parents[0] * ~closed[chosen]
        for term, row in zip(chosen, likeliest(parents, CANDIDATES), strict=True):
            found = {chosen[column]: chance for column, chance in row.items()}
            if term in members:
                chances[term] = found
            elif term < old:
                chances[term] |= {p: chance for p, chance in found.items() if p in members}
        if progress:
            progress(done, len(groups))
    return chances


def _neighbourhood(terms: TermSet, members: list[int], ranked: list[int], room: int) -> list[int]:
    """Each shortlisted concept brings its parents and grandparents, since it may be a sibling."""
    assert terms.root is not None
    chosen = dict.fromkeys([terms.root, *members])
    for term in ranked:
        if len(chosen) >= room:
            break
        parents = terms.known.get(term, [])[:3]
        chosen |= dict.fromkeys([term, *parents, *(g for p in parents for g in terms.known[p][:1])])
    return sorted(chosen, key=lambda term: (terms.terms[term], term))


def _connected(terms: TermSet, chosen: list[int]) -> TermSet:
    """The subset, with a concept whose parents were left out under its nearest ancestor in it."""
    subset = terms.subset(chosen)
    position = {term: i for i, term in enumerate(chosen)}
    for i, parents in subset.known.items():
        above = terms.known[chosen[i]]
        while above and not parents:
            parents += [position[above[0]]] if above[0] in position else []
            above = terms.known[above[0]]
    return subset


def _barring(scores: Scores, edges: Tensor) -> Scores:
    return replace(
        scores,
        edges=scores.edges.masked_fill(edges, IMPOSSIBLE),
        edges_to_root=scores.edges_to_root.masked_fill(edges, IMPOSSIBLE),
    )
