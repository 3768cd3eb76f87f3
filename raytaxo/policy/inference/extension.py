"""Places new terms in an existing taxonomy."""

from collections.abc import Iterator

from raytaxo.advisor.consultation import Consultation
from raytaxo.errors import InputError
from raytaxo.formats.nesting import unused
from raytaxo.policy.advice.links import advised_survey, with_disputes
from raytaxo.policy.inference.placing import likely_parents
from raytaxo.policy.inference.subject import Subject
from raytaxo.policy.inference.survey import Chances, Survey, join
from raytaxo.policy.network.base import Network
from raytaxo.policy.request import BuildRequest
from raytaxo.policy.term_set import TOP
from raytaxo.progress import Progress
from raytaxo.taxonomy import DOUBTFUL_BELOW, Concept, Edge, Taxonomy
from raytaxo.text.terms import spelling_key


def extend_tree(
    network: Network,
    tree: Taxonomy,
    request: BuildRequest,
    inner: bool,
    progress: Progress | None,
    consultation: Consultation | None = None,
) -> Taxonomy:
    if all(concept.metadata.get("obsolete") for concept in tree.concepts.values()):
        raise InputError("The taxonomy to extend has no concept to place terms under.")
    extended, taken = tree.copy(), set(tree.concepts)
    present = _present(tree, request)
    added = [
        Concept(unused(term, taken), term, request.definitions.get(term))
        for term in request.terms
        if term not in present
    ]
    edges: list[Edge] = []
    if added:
        subject = Subject.of_taxonomy(
            tree, added, request.language, request.corpus, network.lexicon
        )
        barred = {
            i for i, concept in enumerate(subject.concepts) if concept.metadata.get("obsolete")
        }
        new = range(len(tree), len(subject.concepts))
        closed = barred if inner else barred | set(new)
        survey = likely_parents(network, subject.terms, new, closed, progress)
        if consultation:
            survey = advised_survey(consultation, subject, survey, new, inner)
        edges = _edges(subject, survey, barred)

    bypassed = {(edge.child, edge.metadata.get("replaces")) for edge in edges}
    extended.concepts.update((concept.id, concept) for concept in added)
    extended.edges = [e for e in extended.edges if (e.child, e.parent) not in bypassed] + edges
    placed = {edge.child for edge in edges}
    unplaced = [concept.id for concept in added if concept.id not in placed]
    by_doubt = sorted((edge.confidence or 0, edge.child) for edge in edges)
    extended.metadata |= {
        "already_present": list(present),
        "present_as": present,
        "unplaced": unplaced,
        "review": unplaced + [child for chance, child in by_doubt if chance < DOUBTFUL_BELOW],
    }
    if consultation and added:
        extended.metadata |= with_disputes(consultation, subject, edges, unplaced)
    return extended


def _present(tree: Taxonomy, request: BuildRequest) -> dict[str, str]:
    """The id of the concept that has a term as its label or synonym, in any spelling."""
    concepts = sorted(tree.concepts.values(), key=lambda c: not c.metadata.get("obsolete"))
    ids = {spelling_key(s): c.id for c in concepts for _, w in c.wordings() for s in w.synonyms}
    ids |= {spelling_key(c.label_in(request.language)): c.id for c in concepts}
    return {term: ids[key] for term in request.terms if (key := spelling_key(term)) in ids}


def _edges(subject: Subject, survey: Survey, barred: set[int]) -> list[Edge]:
    """A new term that fits nowhere gets no edge, and its concept says how sure that is."""
    known = subject.terms.known
    start = {concept: (parents or [TOP])[0] for concept, parents in known.items()}
    twins = {t: of for t, of in survey.twins(subject.terms).items() if of not in barred}
    for twin, term in twins.items():
        subject.concepts[twin].metadata["same_as"] = subject.concepts[term].id
        if term in known and start[term] not in barred:
            same = survey.same.get((term, twin), DOUBTFUL_BELOW)
            survey.chances[twin] = {start[term]: same}
    usable = [{p: c for p, c in row.items() if p not in twins} for row in survey.chances]
    parents = join(usable, start, TOP)
    edges = []
    for term in range(len(known), len(parents)):
        if parents[term] == TOP:
            subject.concepts[term].metadata |= subject.as_top(term, survey)
        else:
            edges.append(subject.edge(term, parents[term], survey))
    for concept, parent, replaced in _adoptions(known, parents, usable):
        edges.append(subject.edge(concept, parent, survey))
        edges[-1].metadata["replaces"] = subject.concepts[replaced].id
    return edges


def _adoptions(
    known: dict[int, list[int]], parents: list[int], chances: Chances
) -> Iterator[tuple[int, int, int]]:
    """(concept, new parent, old parent) where the new one is below the old, so no link is lost."""
    for concept, old_parents in known.items():
        best = max(chances[concept], key=chances[concept].__getitem__, default=None)
        if best is not None and chances[concept][best] >= DOUBTFUL_BELOW:
            anchor = best
            while anchor not in known and anchor != TOP:
                anchor = parents[anchor]
            if anchor in old_parents:
                yield concept, best, anchor
