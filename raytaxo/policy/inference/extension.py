"""Places new terms in an existing taxonomy, by an episode that starts from that taxonomy."""

from collections.abc import Iterator

from raytaxo.errors import InputError
from raytaxo.formats.nesting import unused
from raytaxo.policy.inference.building import Subject
from raytaxo.policy.inference.large import Chances, join
from raytaxo.policy.inference.placing import likely_parents
from raytaxo.policy.network.base import Network
from raytaxo.policy.request import BuildRequest
from raytaxo.progress import Progress
from raytaxo.taxonomy import DOUBTFUL_BELOW, Concept, Edge, Taxonomy
from raytaxo.text.languages import check_language
from raytaxo.text.terms import fold


def extend_tree(
    network: Network, tree: Taxonomy, request: BuildRequest, inner: bool, progress: Progress | None
) -> Taxonomy:
    language = network.settings.language
    old = [
        Concept(c.id, c.label_in(language), c.definition, metadata=c.metadata)
        for c in tree.concepts.values()
    ]
    if all(concept.metadata.get("obsolete") for concept in old):
        raise InputError("The taxonomy to extend has no concept to place terms under.")
    check_language([concept.label for concept in old], language)
    if language == "en":
        request.check_language(language)
    present = {fold(concept.label) for concept in old}
    extended = tree.copy()
    extended.metadata["already_present"] = [t for t in request.terms if fold(t) in present]
    taken = set(tree.concepts)
    added = [
        Concept(unused(term, taken), term, request.definitions.get(term))
        for term in request.terms
        if fold(term) not in present
    ]
    edges = _place(network, tree, old, added, request, inner, progress) if added else []

    bypassed = {(edge.child, edge.metadata.get("replaces")) for edge in edges}
    extended.concepts.update((concept.id, concept) for concept in added)
    extended.edges = [e for e in extended.edges if (e.child, e.parent) not in bypassed] + edges
    by_doubt = sorted((edge.confidence or 0, edge.child) for edge in edges)
    extended.metadata["review"] = [child for chance, child in by_doubt if chance < DOUBTFUL_BELOW]
    return extended


def _place(
    network: Network,
    tree: Taxonomy,
    old: list[Concept],
    added: list[Concept],
    request: BuildRequest,
    inner: bool,
    progress: Progress | None,
) -> list[Edge]:
    # The network needs one root, so a forest gets a top concept that no new term may choose.
    top = [Concept("", "everything", metadata={"obsolete": True})] if len(tree.roots) > 1 else []
    old = top + sorted(old, key=lambda concept: (fold(concept.label), concept.id))
    position = {concept.id: i for i, concept in enumerate(old)}
    root = 0 if top else position[tree.roots[0]]
    known: dict[int, list[int]] = {
        position[child]: sorted(position[parent] for parent in parents) or [root]
        for child, parents in tree.parents().items()
    }
    known[root] = []
    subject = Subject(old + added, root, request.corpus, network.lexicon)
    subject.terms.known = known
    barred = {i for i, concept in enumerate(old) if concept.metadata.get("obsolete")}

    chances = likely_parents(network, subject.terms, barred, inner, progress)
    start = {concept: (parents or [-1])[0] for concept, parents in known.items()}
    fallback = next(i for i in [*(position[r] for r in tree.roots), *known] if i not in barred)
    parents = join(chances, start, fallback)
    edges = [subject.edge(i, parents[i], chances[i]) for i in range(len(old), len(parents))]
    for concept, parent, replaced in _adoptions(known, parents, chances):
        edges.append(subject.edge(concept, parent, chances[concept]))
        edges[-1].metadata["replaces"] = old[replaced].id
    return edges


def _adoptions(
    known: dict[int, list[int]], parents: list[int], chances: Chances
) -> Iterator[tuple[int, int, int]]:
    """(concept, new parent, old parent) where the new one is below the old, so no link is lost."""
    for concept, old_parents in known.items():
        best = max(chances[concept], key=chances[concept].__getitem__, default=None)
        if best is not None and chances[concept][best] >= DOUBTFUL_BELOW:
            anchor = best
            while anchor not in known:
                anchor = parents[anchor]
            if anchor in old_parents:
                yield concept, best, anchor
