"""Scores of a predicted taxonomy against a gold one with the same ids, in percent."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

import networkx as nx

from raytaxo.taxonomy import Edge, Taxonomy

_CALIBRATION_BINS = 10


def compare(predicted: Taxonomy, gold: Taxonomy) -> dict[str, Any]:
    """One tree's scores, and under "edges" the confidence and truth of each predicted edge."""
    ours, theirs = predicted.to_networkx(), gold.to_networkx()
    return {
        "ancestor_f1": _f1(_ancestor_pairs(ours), _ancestor_pairs(theirs)),
        "edge_f1": _f1(set(ours.edges), set(theirs.edges)),
        "root_accuracy": 100.0 * (main_root(predicted) == main_root(gold)),
        "edges": [
            (edge.confidence, theirs.has_edge(edge.parent, edge.child))
            for edge in predicted.edges
            if edge.confidence is not None
        ],
    }


def summarise(rows: Sequence[dict[str, Any]]) -> dict[str, float]:
    """Means over trees, and the calibration error over all their edges."""
    means = {k: fmean(row[k] for row in rows) for k in ("ancestor_f1", "edge_f1", "root_accuracy")}
    means["mean_f1"] = (means["ancestor_f1"] + means["edge_f1"]) / 2
    return means | {"calibration_error": calibration_error([e for r in rows for e in r["edges"]])}


def calibration_error(edges: Sequence[tuple[float, bool]]) -> float:
    """The expected gap between confidence and accuracy, from 0 to 1, over ten equal bins."""
    gaps = [0.0] * _CALIBRATION_BINS
    for confidence, right in edges:
        gaps[min(int(confidence * _CALIBRATION_BINS), _CALIBRATION_BINS - 1)] += confidence - right
    return sum(map(abs, gaps)) / max(len(edges), 1)


def main_root(taxonomy: Taxonomy) -> str:
    """The root with the most concepts below it."""
    graph = nx.DiGraph((edge.parent, edge.child) for edge in taxonomy.edges)
    return max(taxonomy.roots, key=lambda r: len(nx.descendants(graph, r)) if r in graph else 0)


def suffix_rule(terms: Sequence[str], root: str, *, spaced: bool = True) -> Taxonomy:
    """The tree without a model: each term under the longest that it ends with, else the root."""
    known = set(terms)

    def parent(term: str) -> str:
        endings = (term[i:] for i in range(1, len(term)) if not spaced or term[i - 1] == " ")
        return next((ending for ending in endings if ending in known), root)

    return Taxonomy(edges=(Edge(term, parent(term)) for term in terms if term != root))


def _ancestor_pairs(graph: nx.DiGraph) -> set[tuple[str, str]]:
    return {(ancestor, node) for node in graph for ancestor in nx.ancestors(graph, node)}


def _f1(predicted: set[tuple[str, str]], gold: set[tuple[str, str]]) -> float:
    return 200 * len(predicted & gold) / (len(predicted) + len(gold)) if gold else 100.0
