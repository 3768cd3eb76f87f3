"""Turns requests into term sets, and placements into taxonomies."""

from collections.abc import Sequence

from raytaxo.advisor.client import Advisor
from raytaxo.advisor.consultation import Consultation
from raytaxo.lexicon.lexicon import Lexicon
from raytaxo.policy.advice.links import advised_placement, with_disputes
from raytaxo.policy.inference.decoding import MAX_WHOLE, Placement, decode
from raytaxo.policy.inference.large import decode_large
from raytaxo.policy.inference.subject import Subject
from raytaxo.policy.network.base import Network
from raytaxo.policy.request import BuildRequest
from raytaxo.policy.term_set import TOP
from raytaxo.progress import Progress
from raytaxo.taxonomy import Concept, Edge, Taxonomy
from raytaxo.text.terms import spelling_key


def build_trees(
    network: Network,
    requests: Sequence[BuildRequest],
    progress: Progress | None,
    advisor: Advisor | None = None,
) -> list[Taxonomy]:
    subjects = [subject_of(request, network.lexicon) for request in requests]
    placements = place(network, subjects, progress)
    placed = zip(requests, subjects, placements, strict=True)
    if advisor is None:
        return [tree_of(*each) for each in placed]
    return [_advised_tree(Consultation(advisor, progress), *each) for each in placed]


def _advised_tree(
    consultation: Consultation, request: BuildRequest, subject: Subject, placement: Placement
) -> Taxonomy:
    tree = tree_of(request, subject, advised_placement(consultation, subject, placement))
    tree.metadata |= with_disputes(consultation, subject, tree.edges)
    return tree


def subject_of(request: BuildRequest, lexicon: Lexicon) -> Subject:
    """Spellings of one term, such as Dog, dog and dogs, are read as one."""
    spellings: dict[str, Concept] = {}
    for term in request.terms:
        concept = spellings.setdefault(spelling_key(term), Concept(term, term))
        if term == request.root:
            concept.id = concept.label = term
        concept.definition = concept.definition or request.definitions.get(term)
    root = None if request.root is None else list(spellings).index(spelling_key(request.root))
    subject = Subject(list(spellings.values()), root, request.corpus, lexicon, request.hidden)
    subject.terms.one_root = request.one_root
    return subject


def place(
    network: Network, subjects: Sequence[Subject], progress: Progress | None
) -> list[Placement]:
    sets = [subject.terms for subject in subjects]
    small = iter(decode(network, [terms for terms in sets if len(terms) <= MAX_WHOLE]))
    return [
        next(small) if len(t) <= MAX_WHOLE else decode_large(network, t, progress) for t in sets
    ]


def tree_of(request: BuildRequest, subject: Subject, placement: Placement) -> Taxonomy:
    """Another spelling or a synonym goes beside the term that was read, and names it."""
    position = {spelling_key(concept.id): i for i, concept in enumerate(subject.concepts)}
    single = subject.terms.shape == "tree"
    concepts, edges = [], []
    for term in request.terms:
        i = position[spelling_key(term)]
        i = placement.twins.get(i, i)
        read = subject.concepts[i].id
        concepts.append(Concept(term, term, request.definitions.get(term)))
        if term != read:
            concepts[-1].metadata["same_as"] = read
        if placement.parents[i] != TOP:
            edges.append(subject.edge(i, placement.parents[i], placement.survey))
            edges[-1].child = term
        elif single and term != read:
            edges.append(Edge(term, read, 0.0))
        elif term != request.root:
            concepts[-1].metadata |= subject.as_top(i, placement.survey)
    return Taxonomy(concepts, edges, {"language": request.language})
