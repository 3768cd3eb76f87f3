"""The taxonomy data type: a directed acyclic graph of concepts."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from os import PathLike
from typing import Any

import networkx as nx

from raytaxo.errors import InputError


@dataclass(slots=True)
class Concept:
    """A node. In a built tree, both `id` and `label` are the term as it was given."""

    id: str
    label: str
    definition: str | None = None
    synonyms: list[str] = field(default_factory=list)
    metadata: dict[str, Any] = field(default_factory=dict)


@dataclass(slots=True)
class Alternative:
    """Another parent that the policy considered."""

    parent: str
    confidence: float


@dataclass(slots=True)
class Edge:
    """`child` is a kind of `parent`; both are concept ids. Only predicted edges have a confidence."""

    child: str
    parent: str
    confidence: float | None = None
    evidence: list[dict[str, Any]] = field(default_factory=list)
    alternatives: list[Alternative] = field(default_factory=list)
    metadata: dict[str, Any] = field(default_factory=dict)


class Taxonomy:
    """Concepts and is-a edges, with any number of roots and parents and no cycle."""

    def __init__(
        self,
        concepts: Iterable[Concept] = (),
        edges: Iterable[Edge] = (),
        metadata: dict[str, Any] | None = None,
    ) -> None:
        """An id that only the edges name becomes a concept with that id as its label."""
        self.concepts = {concept.id: concept for concept in concepts}
        self.edges = list(edges)
        self.metadata = metadata or {}
        for edge in self.edges:
            for end in (edge.parent, edge.child):
                if end not in self.concepts:
                    self.concepts[end] = Concept(end, end)
        graph = nx.DiGraph((edge.parent, edge.child) for edge in self.edges)
        if not nx.is_directed_acyclic_graph(graph):
            labels = [self.concepts[parent].label for parent, _ in nx.find_cycle(graph)]
            raise InputError(f"The taxonomy has a cycle: {' > '.join([*labels, labels[0]])}.")

    def __len__(self) -> int:
        return len(self.concepts)

    @property
    def roots(self) -> list[str]:
        children = {edge.child for edge in self.edges}
        return [concept for concept in self.concepts if concept not in children]

    def to_networkx(self) -> nx.DiGraph:
        """A graph with edges from parent to child, whose nodes are the concepts' ids."""
        graph = nx.DiGraph()
        graph.add_nodes_from((c.id, {"label": c.label}) for c in self.concepts.values())
        graph.add_edges_from((e.parent, e.child, {"confidence": e.confidence}) for e in self.edges)
        return graph

    @classmethod
    def from_networkx(cls, graph: nx.DiGraph) -> Taxonomy:
        """The inverse of `to_networkx`."""
        return cls(
            (Concept(str(n), str(data.get("label", n))) for n, data in graph.nodes(data=True)),
            (Edge(str(c), str(p), data.get("confidence")) for p, c, data in graph.edges(data=True)),
        )

    def write(self, path: str | PathLike[str]) -> None:
        """Write the taxonomy in the format that the file's extension names."""
        from raytaxo.formats import write_taxonomy

        write_taxonomy(self, path)
