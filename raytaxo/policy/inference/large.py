"""Builds a tree or a forest over more terms than the network can read at once.

A first round reads each cluster with the terms nearest to it, and shows which terms act as
parents. A second round reads each cluster with those parents. The surest links are then joined.
"""

from dataclasses import replace

import torch

from raytaxo.policy.inference.decoding import Placement, without
from raytaxo.policy.inference.neighbourhoods import Shortlist, clusters, interleave
from raytaxo.policy.inference.survey import CANDIDATES, Chances, Survey, believe, join
from raytaxo.policy.network.base import Network
from raytaxo.policy.term_set import TOP, TermSet
from raytaxo.progress import Progress, part_of

CLUSTER = 20
NEIGHBOURHOOD = 60
PARENTHOOD_BONUS = 0.08
SECOND_ROUND_WEIGHT = 0.7
TOP_WEIGHT = 0.5


def decode_large(network: Network, terms: TermSet, progress: Progress | None) -> Placement:
    [terms] = network.impress([terms], part_of(progress, 0, 20))
    first = _round(network, terms, Survey.blank(len(terms)), part_of(progress, 20, 60))
    twins = first.twins(terms)
    earlier = _without_twins(first, twins)
    terms = without(terms, twins)
    if terms.root is None:
        terms = replace(terms, root=_choose_root(network, terms, earlier))
    second = _round(network, terms, earlier, part_of(progress, 60, 100))
    top = TOP if terms.root is None else terms.root
    chances = [_blend(*both, top) for both in zip(earlier.chances, second.chances, strict=True)]
    if top != TOP:
        chances[top] = {TOP: earlier.chances[top].get(TOP, 0.0)}
    # A neighbourhood may lack a term's parent, so it is too quick to find none.
    votes = [{p: c * (TOP_WEIGHT if p == top else 1) for p, c in row.items()} for row in chances]
    parents = join(votes, {} if top == TOP else {top: TOP}, top)
    return Placement(parents, replace(second, chances=chances)).with_twins(twins, first)


def _round(network: Network, terms: TermSet, earlier: Survey, progress: Progress) -> Survey:
    assert terms.impressions
    vectors = terms.impressions.vectors
    shortlist, survey = Shortlist(terms), Survey.blank(len(terms))
    bonus = PARENTHOOD_BONUS * torch.tensor(earlier.children(), device=vectors.device).log1p()
    groups = list(clusters(vectors, range(len(terms)), CLUSTER))
    root = [] if terms.root is None else [terms.root]
    for done, members in enumerate(groups, 1):
        rankings = [
            interleave([shortlist.named(member), _line_above(member, earlier.chances), near])
            for member, near in zip(members, shortlist.nearest(members, 16, bonus), strict=True)
        ]
        chosen = sorted(list(dict.fromkeys(root + members + interleave(rankings)))[:NEIGHBOURHOOD])
        sets = [replace(terms.subset(chosen), one_root=False)]
        survey.note(chosen, believe(network, sets, network.read(sets))[1][0], members)
        progress(done, len(groups))
    return survey


def _without_twins(survey: Survey, twins: dict[int, int]) -> Survey:
    """Numbered as the remaining terms are. A synonym's children go to the term that it repeats."""
    kept = [term for term in range(len(survey.chances)) if term not in twins]
    number = {term: i for i, term in enumerate(kept)} | {TOP: TOP}
    remaining = Survey.blank(len(kept))
    for term, row in zip(kept, remaining.chances, strict=True):
        for parent, chance in survey.chances[term].items():
            if (parent := twins.get(parent, parent)) != term:
                row[number[parent]] = row.get(number[parent], 0) + chance
    return remaining


def _line_above(term: int, chances: Chances) -> list[int]:
    """The likeliest parent, the runner-up, and the likeliest parent's own."""

    def likeliest(child: int) -> list[int]:
        return [parent for parent in chances[child] if parent != TOP]

    parents = likeliest(term)[:2]
    return parents + [above for parent in parents[:1] for above in likeliest(parent)[:1]]


def _choose_root(network: Network, terms: TermSet, survey: Survey) -> int | None:
    """The root of the terms that most often acted as parents, if they have one."""
    children = torch.tensor(survey.children())
    general = sorted(children.topk(min(NEIGHBOURHOOD, len(terms))).indices.tolist())
    chances = network.beliefs(network.read([terms.subset(general)])).roots[0]
    return [*general, None][int(chances.argmax())]


def _blend(first: dict[int, float], second: dict[int, float], top: int) -> dict[int, float]:
    """Under a single root, the first round's "no parent" is a vote for that root."""
    blended: dict[int, float] = {}
    for weight, row in ((1 - SECOND_ROUND_WEIGHT, first), (SECOND_ROUND_WEIGHT, second)):
        for parent, chance in row.items():
            parent = top if parent == TOP else parent
            blended[parent] = blended.get(parent, 0) + weight * chance
    return dict(sorted(blended.items(), key=lambda item: -item[1])[:CANDIDATES])
