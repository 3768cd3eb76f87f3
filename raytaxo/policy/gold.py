"""A gold taxonomy as a request and its right answer."""

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import networkx as nx

from raytaxo.formats import read_glossary
from raytaxo.metrics import main_root
from raytaxo.policy.request import BuildRequest
from raytaxo.taxonomy import Concept, Edge, Taxonomy
from raytaxo.text.terms import fold

if TYPE_CHECKING:
    from raytaxo.mining import Evidence

type Glossary = Mapping[str, str | None]


class GoldTree:
    """Concepts are known by their folded labels. The glossary that covers most of them is used."""

    def __init__(
        self,
        taxonomy: Taxonomy,
        root_given: bool = False,
        glossaries: Sequence[Glossary] = (),
        corpus: Evidence | None = None,
        one_root: bool = False,
    ) -> None:
        self._gold = by_label(taxonomy, lambda concept: fold(concept.label))
        terms = self._gold.concepts.keys()
        self._request = BuildRequest.of(
            terms,
            main_root(self._gold) if root_given else None,
            max(glossaries, key=lambda glossary: len(glossary.keys() & terms), default=None),
            corpus,
            one_root,
        )

    def request(self) -> BuildRequest:
        return self._request

    def gold(self) -> Taxonomy:
        return self._gold


def read_glossaries(path: str) -> list[Glossary]:
    """A file of terms with definitions, or JSON that holds one such mapping for each tree."""
    with suppress(ValueError, AttributeError):
        by_tree = json.loads(Path(path).read_bytes()).values()
        return [{fold(term): text for term, text in each.items()} for each in by_tree]
    return [{fold(term): text for term, text in read_glossary(path).items()}]


def by_label(taxonomy: Taxonomy, label: Callable[[Concept], str]) -> Taxonomy:
    """Concepts with one label merge. Of two edges that would then form a cycle, the first stays."""
    term = {key: label(concept) for key, concept in taxonomy.concepts.items()}
    graph = nx.DiGraph()
    graph.add_nodes_from(term.values())
    for edge in taxonomy.edges:
        if not nx.has_path(graph, term[edge.child], term[edge.parent]):
            graph.add_edge(term[edge.parent], term[edge.child])
    named = {
        term[k]: replace(c, id=term[k], label=term[k], translations={})
        for k, c in taxonomy.concepts.items()
    }
    return Taxonomy(named.values(), (Edge(c, p) for p, c in graph.edges))
