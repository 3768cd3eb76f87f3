"""Places new terms in an existing taxonomy.

Each cluster of new terms is read with the concepts nearest to it and their parents, whose edges
the network is shown. An episode then starts from the existing tree and places the new terms.
"""

from collections.abc import Iterator
from dataclasses import replace

import torch
from torch import Tensor

from raytaxo.errors import InputError
from raytaxo.policy.beliefs import IMPOSSIBLE, Scores
from raytaxo.policy.building import Subject
from raytaxo.policy.decoding import likeliest
from raytaxo.policy.large import CANDIDATES, Chances, join
from raytaxo.policy.neighbourhoods import Progress, Shortlist, clusters, interleave
from raytaxo.policy.network import Network
from raytaxo.policy.request import BuildRequest
from raytaxo.policy.term_set import TermSet
from raytaxo.policy.words import fold
from raytaxo.taxonomy import Concept, Taxonomy

DOUBTFUL = 0.5
"""A new term whose parent is less sure than this is listed for review."""

CLUSTER = 6
NEIGHBOURHOOD = 80


def extend_tree(
    network: Network, tree: Taxonomy, request: BuildRequest, inner: bool, progress: Progress | None
) -> Taxonomy:
    if not len(tree):
        raise InputError("The taxonomy to extend has no concepts.")
    extended = tree.copy()
    present = {fold(n) for c in tree.concepts.values() for n in (c.label, *c.synonyms)}
    terms = [term for term in request.terms if fold(term) not in present]
    extended.metadata["already_present"] = [t for t in request.terms if fold(t) in present]
    extended.metadata["review"] = []
    if not terms:
        return extended

    added = [Concept(_free_id(t, tree), t, request.definitions.get(t)) for t in terms]
    # The network needs one root, so a forest gets a top concept that no new term may choose.
    top = [Concept("", "everything")] if len(tree.roots) > 1 else []
    old = top + sorted(tree.concepts.values(), key=lambda c: (fold(c.label), c.id))
    position = {concept.id: i for i, concept in enumerate(old)}
    root = 0 if top else position[tree.roots[0]]
    subject = Subject(old + added, root, request.corpus)
    known: dict[int, list[int]] = {i: [] for i in range(len(old))}
    for edge in tree.edges:
        known[position[edge.child]].append(position[edge.parent])
    subject.terms.known = {i: sorted(p) or ([] if i == root else [root]) for i, p in known.items()}

    chances: Chances = [{} for _ in subject.concepts]
    for term, found in _read(network, subject.terms, len(top), inner, progress):
        # Several neighbourhoods may bid to become an old concept's parent.
        chances[term] |= {p: c for p, c in found.items() if c > chances[term].get(p, 0)}
    start = {i: (parents or [-1])[0] for i, parents in subject.terms.known.items()}
    parents = join(chances, start, fallback=len(top) if top else root)

    extended.concepts.update((concept.id, concept) for concept in added)
    edges = [subject.edge(i, parents[i], chances[i]) for i in range(len(old), len(parents))]
    if inner:
        edges += [subject.edge(i, p, chances[i]) for i, p in _adoptions(known, parents, chances)]
    extended.edges += edges
    doubtful = sorted((edge.confidence or 0, edge.child) for edge in edges)
    extended.metadata["review"] = [child for confidence, child in doubtful if confidence < DOUBTFUL]
    if inner:
        _drop_bypassed(extended, {edge.child: edge.parent for edge in edges}, tree)
    return extended


def _free_id(term: str, tree: Taxonomy) -> str:
    """The term itself, unless the file uses that as another concept's id."""
    candidate = term
    while candidate in tree.concepts:
        candidate += "_"
    return candidate


def _read(
    network: Network, terms: TermSet, first_real: int, inner: bool, progress: Progress | None
) -> Iterator[tuple[int, dict[int, float]]]:
    """The likely parents of each new term and, with `inner`, the new parents of old ones."""
    vectors = network.encoder.embed(terms.terms)
    terms = replace(terms, vectors=vectors)
    shortlist = Shortlist(terms, vectors)
    old = len(terms.known)
    bonus = torch.zeros(len(terms), device=vectors.device)
    bonus[old:] = 0 if inner else -torch.inf
    size = NEIGHBOURHOOD if len(terms) <= NEIGHBOURHOOD else CLUSTER
    groups = list(clusters(vectors, range(old, len(terms)), size))
    for done, members in enumerate(groups, 1):
        nearest = shortlist.nearest(members, NEIGHBOURHOOD, bonus)
        rankings = [
            interleave([[t for t in shortlist.named(member) if inner or t < old], near])
            for member, near in zip(members, nearest, strict=True)
        ]
        chosen = _neighbourhood(terms, members, interleave(rankings))
        index = torch.tensor(chosen, device=vectors.device)
        barred = (index < first_real) | (index >= old) & (not inner)
        scores = _barring(network.read([_connected(terms, chosen)]), barred, index >= old)
        for term, row in zip(
            chosen, likeliest(network.beliefs(scores).parents[0], CANDIDATES), strict=True
        ):
            found = {chosen[column]: chance for column, chance in row.items()}
            if term in members:
                yield term, {p: chance for p, chance in found.items() if p >= first_real}
            elif term < old:
                yield term, {p: chance for p, chance in found.items() if p in members}
        if progress:
            progress(done, len(groups))


def _neighbourhood(terms: TermSet, members: list[int], ranked: list[int]) -> list[int]:
    """Each shortlisted concept brings its parents and grandparents, since it may be a sibling."""
    chosen = dict.fromkeys([terms.root or 0, *members])
    for term in ranked:
        if len(chosen) >= NEIGHBOURHOOD:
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


def _barring(scores: Scores, parents: Tensor, children: Tensor) -> Scores:
    barred = children[:, None] & parents
    return replace(
        scores,
        edges=scores.edges.masked_fill(barred, IMPOSSIBLE),
        edges_to_root=scores.edges_to_root.masked_fill(barred, IMPOSSIBLE),
    )


def _adoptions(
    known: dict[int, list[int]], parents: list[int], chances: Chances
) -> Iterator[tuple[int, int]]:
    """Old concepts that belong under a new term which sits, itself, below their old parent."""
    for concept, old_parents in known.items():
        best = max(chances[concept], key=chances[concept].__getitem__, default=None)
        if best is not None and chances[concept][best] >= DOUBTFUL:
            anchor = best
            while anchor not in known:
                anchor = parents[anchor]
            if anchor in old_parents:
                yield concept, best


def _drop_bypassed(extended: Taxonomy, new_parents: dict[str, str], tree: Taxonomy) -> None:
    """An edge that a new inner term was inserted into is now implied by the two that replace it."""

    def anchor(term: str) -> str:
        return term if term in tree.concepts else anchor(new_parents[term])

    bypassed = {(c, anchor(p)) for c, p in new_parents.items() if c in tree.concepts}
    extended.edges = [e for e in extended.edges if (e.child, e.parent) not in bypassed]
