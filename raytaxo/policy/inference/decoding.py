"""From sets that the network can read whole to trees."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import networkx as nx
from torch import Tensor

from raytaxo.policy.episode.rollout import finish
from raytaxo.policy.inference.survey import Survey, believe, read_in_batches
from raytaxo.policy.network.base import Network
from raytaxo.policy.term_set import TOP, TermSet

MAX_WHOLE = 160
"""The most terms that are read as one set."""


@dataclass
class Placement:
    """Each term's parent, or `TOP`. A synonym in `twins` has the parent of the term it repeats."""

    parents: list[int]
    survey: Survey
    twins: dict[int, int] = field(default_factory=dict)

    def with_twins(self, twins: dict[int, int], first: Survey) -> Placement:
        """From the placement of all terms but the `twins`, to one of all that `first` covers."""
        kept = [term for term in range(len(first.chances)) if term not in twins]
        names, row_of = [*kept, TOP], {term: row for row, term in enumerate(kept)}
        rows = [row_of[twins.get(term, term)] for term in range(len(first.chances))]
        chances = [{names[p]: c for p, c in self.survey.chances[row].items()} for row in rows]
        survey = Survey(chances, first.same, {kept[row] for row in self.survey.overruled})
        return Placement([names[self.parents[row]] for row in rows], survey, twins)


def without(terms: TermSet, twins: dict[int, int]) -> TermSet:
    return terms.subset([term for term in range(len(terms)) if term not in twins])


def decode(network: Network, sets: Sequence[TermSet]) -> list[Placement]:
    """A set that turns out to hold synonyms is read again without them, so none is a level."""
    sets = network.impress(sets) if network.settings.forests else sets
    placements = _decode(network, sets)
    repeating = {i: twins for i, s in enumerate(sets) if (twins := placements[i].survey.twins(s))}
    again = _decode(network, [without(sets[i], twins) for i, twins in repeating.items()])
    for (i, twins), placement in zip(repeating.items(), again, strict=True):
        placements[i] = placement.with_twins(twins, placements[i].survey)
    return placements


def _decode(network: Network, sets: Sequence[TermSet]) -> list[Placement]:
    placements = {}
    for group, scores in read_in_batches(network, sets):
        batch = [sets[i] for i in group]
        beliefs, own = believe(network, batch, scores)
        if network.settings.decoder == "episode":
            trees = finish(*network.begin(batch, scores, beliefs)[:2])
        else:
            trees = [_arborescence(*each) for each in zip(batch, scores.edges, strict=True)]
        for i, tree, belief in zip(group, trees, own, strict=True):
            terms = range(len(sets[i]))
            parents = [parent if parent in terms else TOP for parent in tree[: len(terms)]]
            survey = Survey.blank(len(terms))
            survey.note(terms, belief, terms)
            for child, parent in enumerate(parents):
                survey.chances[child].setdefault(parent, float(belief.parents[child, parent]))
            placements[i] = Placement(parents, survey)
    return [placements[i] for i in range(len(sets))]


def _arborescence(terms: TermSet, edges: Tensor) -> list[int]:
    weights, indices = edges.tolist(), range(len(terms))
    graph = nx.DiGraph()
    graph.add_nodes_from(indices)
    graph.add_weighted_edges_from(
        (p, c, weights[c][p]) for c in indices for p in indices if c not in (p, terms.root)
    )
    parents = {child: parent for parent, child in nx.maximum_spanning_arborescence(graph).edges}
    return [parents.get(child, TOP) for child in indices]
