"""Finds the likely parents of some terms among an existing taxonomy's concepts.

Each cluster of them is read with the concepts nearest to it and their parents, whose edges the
network is shown.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace

import torch
from torch import Tensor

from raytaxo.policy.episode.beliefs import IMPOSSIBLE, Scores
from raytaxo.policy.inference.neighbourhoods import Shortlist, clusters, interleave
from raytaxo.policy.inference.survey import Survey, believe
from raytaxo.policy.network.base import Network
from raytaxo.policy.term_set import TermSet
from raytaxo.progress import Progress, part_of

WHOLE = 70
FEW_CONCEPTS = 45
# A term alone with its nearest concepts is placed best, but a list for each is slow for thousands.
CLUSTERS = 400
NEIGHBOURS = 28
NEIGHBOURS_FOR_EACH = 4


def likely_parents(
    network: Network,
    terms: TermSet,
    placing: Sequence[int],
    barred: Collection[int],
    progress: Progress | None,
) -> Survey:
    """The chances of the terms in `placing`, which never choose a `barred` parent.

    One that the taxonomy has already is placed as if it had no parent yet. The other concepts'
    rows hold the chance that a term in `placing` comes between them and their parent.
    """
    [terms] = network.impress([terms], part_of(progress, 0, 20))
    assert terms.impressions
    vectors = terms.impressions.vectors
    closed = torch.zeros(len(terms), dtype=torch.bool, device=vectors.device)
    closed[list(barred)] = True
    shortlist, bonus = Shortlist(terms), torch.where(closed, -torch.inf, 0.0)
    few = len(terms.known) <= FEW_CONCEPTS
    if few:
        count = -(-len(placing) // (WHOLE - len(terms.known)))
        groups = [list(placing[start::count]) for start in range(count)]
    else:
        groups = list(clusters(vectors, placing, min(1 + len(placing) // CLUSTERS, WHOLE // 2)))
    survey, report = Survey.blank(len(terms)), part_of(progress, 20, 100)
    for done, members in enumerate(groups, 1):
        room = WHOLE if few else min(NEIGHBOURS + NEIGHBOURS_FOR_EACH * len(members), WHOLE)
        rankings = [
            interleave([[term for term in shortlist.named(member) if not closed[term]], near])
            for member, near in zip(members, shortlist.nearest(members, room, bonus), strict=True)
        ]
        ranked = [*terms.known] if few else interleave(rankings)
        chosen = _neighbourhood(terms, members, ranked, room + few)
        sets = [_connected(terms, chosen, members)]
        new = torch.tensor(
            [i not in sets[0].known for i in range(len(chosen))], device=closed.device
        )
        scores = _barring(network.read(sets), (new[:, None] | new) & closed[chosen])
        [belief] = believe(network, sets, scores)[1]
        belief.parents[:, :-1] *= ~closed[chosen].cpu()
        survey.note(chosen, belief, members)
        columns = [at for at, term in enumerate(chosen) if term in members]
        for row, column in (belief.parents[:, columns] > 0.1).nonzero().tolist():
            if chosen[row] in terms.known and chosen[row] not in placing:
                chance = float(belief.parents[row, columns[column]])
                survey.chances[chosen[row]][chosen[columns[column]]] = chance
        report(done, len(groups))
    return survey


def _neighbourhood(terms: TermSet, members: list[int], ranked: list[int], room: int) -> list[int]:
    """Each shortlisted concept brings its parents and grandparents, since it may be a sibling."""
    chosen = dict.fromkeys(members if terms.root is None else [terms.root, *members])
    for term in [*members, *ranked]:
        if len(chosen) >= room:
            break
        parents = terms.known.get(term, [])[:3]
        chosen |= dict.fromkeys([term, *parents, *(g for p in parents for g in terms.known[p][:1])])
    return sorted(chosen, key=lambda term: (terms.terms[term], term))


def _connected(terms: TermSet, chosen: list[int], members: list[int]) -> TermSet:
    """The subset, with a concept whose parents were left out under its nearest ancestor in it."""
    subset = terms.subset(chosen)
    position = {term: i for i, term in enumerate(chosen)}
    for i, parents in subset.known.items():
        above = terms.known[chosen[i]]
        while above and not parents:
            parents += [position[above[0]]] if above[0] in position else []
            above = terms.known[above[0]]
    for member in members:
        subset.known.pop(position[member], None)
    return subset


def _barring(scores: Scores, edges: Tensor) -> Scores:
    edges = torch.nn.functional.pad(edges, (0, 1, 0, 1))
    return replace(
        scores,
        edges=scores.edges.masked_fill(edges, IMPOSSIBLE),
        edges_to_root=scores.edges_to_root.masked_fill(edges, IMPOSSIBLE),
    )
