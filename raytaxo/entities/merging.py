"""From the claims of all stages to a taxonomy without a cycle."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import networkx as nx

from raytaxo.entities.claims import Claim
from raytaxo.entities.suffixes import Suffixes
from raytaxo.taxonomy import Edge

REJECTED_BELOW = 0.05
NEAR_BEST = 0.9  # among many concepts, some wrong ones pass the threshold by chance
_PRECEDENCE = ["seeds", "rules", "patterns", "policy", "classifier", "resemblance"]


def upheld(
    claims: Iterable[Claim],
    probabilities: Mapping[tuple[int, int], float],
    threshold: float,
    suffixes: Suffixes,
) -> list[Claim]:
    """The classifier strikes out unsure claims, and the rules strike out the classifier's."""
    kept = [c for c in claims if c.sure or probabilities[c.child, c.parent] >= REJECTED_BELOW]
    by_rules = defaultdict(list)
    for claim in kept:
        if claim.stage in ("seeds", "rules"):
            by_rules[claim.child].append(claim)
    proposed = [
        Claim(child, parent, "classifier", probability, [])
        for (child, parent), probability in probabilities.items()
        if probability >= threshold and not suffixes.contradict(child, parent, by_rules[child])
    ]
    best: dict[int, float] = defaultdict(float)
    for claim in kept + proposed:
        # A seed is certain, but says nothing against the term's other concepts.
        if claim.stage != "seeds":
            best[claim.child] = max(best[claim.child], claim.confidence)
    return kept + [c for c in proposed if c.confidence >= NEAR_BEST * best[c.child]]


def merge(claims: Iterable[Claim], terms: Sequence[str], concepts: int) -> list[Edge]:
    """One edge a pair. Among concepts, the weakest edge of a cycle goes, as does an implied one."""
    by_pair = defaultdict(list)
    for claim in sorted(claims, key=lambda c: (_PRECEDENCE.index(c.stage), -c.confidence)):
        by_pair[claim.child, claim.parent].append(claim)
    hierarchy: nx.DiGraph = nx.DiGraph()
    hierarchy.add_nodes_from(range(concepts))
    for child, parent in by_pair:
        if child < concepts and not nx.has_path(hierarchy, parent, child):
            hierarchy.add_edge(child, parent)
    direct = nx.transitive_reduction(hierarchy)
    return [
        Edge(
            terms[child],
            terms[parent],
            round(max(claim.confidence for claim in agreeing), 4),
            [reason for claim in agreeing for reason in claim.evidence],
            [other for claim in agreeing for other in claim.alternatives],
            {"stage": agreeing[0].stage} | {k: v for c in agreeing for k, v in c.metadata.items()},
        )
        for (child, parent), agreeing in sorted(by_pair.items())
        if child >= concepts or direct.has_edge(child, parent)
    ]
