"""The second stage by a policy, which needs no seeds and takes concepts of any kind."""

from collections.abc import Mapping, Sequence

from raytaxo.entities.claims import Claim
from raytaxo.entities.request import ClassifyRequest
from raytaxo.entities.suffixes import Suffixes
from raytaxo.policy.advice.links import advised_survey
from raytaxo.policy.inference.sorting import sort_items
from raytaxo.policy.inference.subject import Subject
from raytaxo.policy.policy import Policy
from raytaxo.policy.request import BuildRequest
from raytaxo.policy.term_set import TOP
from raytaxo.progress import Progress
from raytaxo.taxonomy import Concept, Edge, Taxonomy

UNTYPED_FROM = 0.9
"""People list the concepts that their entities belong to, so "none" must be nearly certain."""


def policy_claims(
    policy: Policy,
    request: ClassifyRequest,
    claims: Sequence[Claim],
    suffixes: Suffixes,
    members: Mapping[int, list[str]],
    progress: Progress,
) -> list[Claim]:
    """Each entity's likeliest concept, and the earlier `claims` but for unsure rules against it."""
    terms = [*request.concepts, *request.entities]
    place = {term: i for i, term in enumerate(terms)}
    nodes = [Concept(term, term, request.definitions.get(term)) for term in terms]
    given = Taxonomy(nodes[: len(request.concepts)], (Edge(*link) for link in request.links))
    settled = {claim.child for claim in claims if claim.sure}
    with policy.answering() as network:
        subject = Subject.of_taxonomy(
            given, nodes[len(given) :], request.language, request.corpus, network.lexicon
        )
        order = [place[concept.id] for concept in subject.concepts]
        known = {i: members[at] for i, at in enumerate(order) if at in members}
        survey = sort_items(network, subject, known, progress)
    found, items = [], range(len(given), len(terms))
    if consultation := policy.consultation(progress):
        survey = advised_survey(consultation, subject, survey, items)
    for item in items:
        chances = survey.chances[item]
        allowed = (p for p in chances if p != TOP and not suffixes.contradict(item, order[p], []))
        best = next(allowed, None)
        if best is not None and chances.get(TOP, 0) < UNTYPED_FROM and item not in settled:
            edge = subject.edge(item, best, survey)
            details = edge.alternatives, edge.metadata
            found.append(Claim(item, order[best], "policy", chances[best], [], *details))
    if request.hierarchy:
        about = BuildRequest.of(request.concepts, None, request.definitions, request.corpus)
        for edge in policy.build_many([about])[0].edges:
            found.append(
                Claim(place[edge.child], place[edge.parent], "policy", edge.confidence or 0, [])
            )
    agreed = {(claim.child, claim.parent) for claim in found}
    kept = [c for c in claims if c.sure or c.stage == "patterns" or (c.child, c.parent) in agreed]
    return kept + found
