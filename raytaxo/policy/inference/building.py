"""Turns requests into term sets, and placements into taxonomies."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from raytaxo.lexicon.lexicon import Lexicon
from raytaxo.policy.inference.decoding import MAX_WHOLE, Placement, decode
from raytaxo.policy.inference.large import decode_large
from raytaxo.policy.network.base import Network
from raytaxo.policy.request import BuildRequest
from raytaxo.policy.term_set import Mention, TermSet
from raytaxo.progress import Progress
from raytaxo.taxonomy import Alternative, Concept, Edge, Taxonomy
from raytaxo.text.terms import fold

if TYPE_CHECKING:
    from raytaxo.mining import Evidence

_DEFINITION_LETTERS = 600


class Subject:
    """Concepts as the network reads them, and the way back from its indices to edges."""

    def __init__(
        self,
        concepts: Sequence[Concept],
        root: int | None,
        corpus: Evidence | None,
        lexicon: Lexicon,
    ) -> None:
        self.concepts = concepts
        self.terms = TermSet([fold(concept.label) for concept in concepts], root)
        self.terms.recalled = lexicon.recall(self.terms.terms)
        self._sentences: dict[tuple[int, int], list[dict[str, Any]]] = {}
        for i, concept in enumerate(concepts):
            mined = None if corpus is None else corpus.definition(concept.label)
            if text := concept.definition or mined:
                self.terms.definitions[i] = fold(text[:_DEFINITION_LETTERS])
        for link in [] if corpus is None else corpus.links([c.label for c in concepts], root):
            mention = Mention(link.parent, link.count, link.exact)
            self.terms.mentions.setdefault(link.child, []).append(mention)
            self._sentences.setdefault((link.child, link.parent), []).extend(link.sentences)

    def edge(self, child: int, parent: int, chances: Mapping[int, float]) -> Edge:
        others = sorted(chances.keys() - {parent}, key=lambda other: (-chances[other], other))
        return Edge(
            self.concepts[child].id,
            self.concepts[parent].id,
            round(chances.get(parent, 0.0), 4),
            list(self._sentences.get((child, parent), [])),
            [Alternative(self.concepts[i].id, round(chances[i], 4)) for i in others[:2]],
        )


def build_trees(
    network: Network, requests: Sequence[BuildRequest], progress: Progress | None
) -> list[Taxonomy]:
    subjects = [_subject(request, network.lexicon) for request in requests]
    small = iter(decode(network, [s.terms for s in subjects if len(s.terms) <= MAX_WHOLE]))
    return [
        _tree(
            request,
            subject,
            next(small)
            if len(subject.terms) <= MAX_WHOLE
            else decode_large(network, subject.terms, progress),
            network.settings.language,
        )
        for request, subject in zip(requests, subjects, strict=True)
    ]


def _subject(request: BuildRequest, lexicon: Lexicon) -> Subject:
    """Spellings that the encoder cannot tell apart, such as Dog and dog, are read as one."""
    spellings: dict[str, str] = {}
    for term in request.terms:
        if fold(term) not in spellings or term == request.root:
            spellings[fold(term)] = term
    terms = list(spellings.values())
    return Subject(
        [Concept(term, term, request.definitions.get(term)) for term in terms],
        None if request.root is None else terms.index(request.root),
        request.corpus,
        lexicon,
    )


def _tree(request: BuildRequest, subject: Subject, placement: Placement, language: str) -> Taxonomy:
    position = {term: i for i, term in enumerate(subject.terms.terms)}
    edges = []
    for term in request.terms:
        i = position[fold(term)]
        if placement.parents[i] >= 0:
            edges.append(subject.edge(i, placement.parents[i], placement.chances[i]))
            edges[-1].child = term  # another spelling goes beside the one that was read
        elif term != subject.concepts[i].id:
            edges.append(Edge(term, subject.concepts[i].id, 0.0))
    return Taxonomy(
        (Concept(t, t, request.definitions.get(t)) for t in request.terms),
        edges,
        {"language": language},
    )
