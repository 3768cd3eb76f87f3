"""Changes to a graph, on record, and with nothing left dangling."""

from collections.abc import Iterable

from rdflib import BNode, Graph
from rdflib.namespace import OWL, RDF, SKOS
from rdflib.term import Node

from raytaxo.formats.rdf.reader import Triple
from raytaxo.formats.rdf.vocabulary import SKOSXL

# Lists that still make sense with a member fewer.
_ROLLS = (SKOS.memberList, OWL.members, OWL.distinctMembers, OWL.oneOf)
_ANNOTATED = (OWL.annotatedSource, OWL.annotatedProperty, OWL.annotatedTarget)


class Edits:
    """`added` and `removed` are the net changes, in the order in which they were made."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.added: dict[Triple, None] = {}
        self.removed: dict[Triple, None] = {}

    def add(self, subject: Node, predicate: Node, value: Node) -> None:
        if (triple := (subject, predicate, value)) not in self.graph:
            self.graph.add(triple)
            self._record(triple, self.added, self.removed)

    def remove(self, subject: Node, predicate: Node, value: Node) -> None:
        """The statement goes with its annotations, and with what only it referred to."""
        pending = [(subject, predicate, value)]
        while pending:
            if (triple := pending.pop()) not in self.graph:
                continue
            self._drop(triple)
            owned = (
                isinstance(triple[2], BNode) or (triple[2], SKOSXL.literalForm, None) in self.graph
            )
            unused = [triple[2]] if owned and (None, None, triple[2]) not in self.graph else []
            for node in unused + self._annotations(triple):
                pending += self.graph.triples((node, None, None))

    def replace(self, subject: Node, predicate: Node, old: Node, new: Node) -> None:
        """The annotations of the old statement, such as a definition's sources, go to the new."""
        for note in self._annotations((subject, predicate, old)):
            self.replace(note, OWL.annotatedTarget, old, new)
        self._drop((subject, predicate, old))
        self.add(subject, predicate, new)

    def erase(self, node: Node) -> None:
        """Remove what is said of `node`, and each axiom that mentions it."""
        for triple in list(self.graph.triples((node, None, None))):
            self.remove(*triple)
        for subject, predicate in list(self.graph.subject_predicates(node)):
            if predicate == RDF.first and self._is_in_roll(subject):
                self._splice_out(subject)
                continue
            mentions, seen = [(subject, predicate, node)], set()
            while mentions:
                triple = mentions.pop()
                if not isinstance(holder := triple[0], BNode):
                    self.remove(*triple)
                elif holder not in seen:
                    seen.add(holder)
                    mentions += self.graph.triples((None, None, holder))
                    for part in list(self.graph.triples((holder, None, None))):
                        self.remove(*part)

    def graph_of(self, triples: Iterable[Triple]) -> Graph:
        graph = Graph(namespace_manager=self.graph.namespace_manager)
        for triple in triples:
            graph.add(triple)
        return graph

    def _is_in_roll(self, cell: Node) -> bool:
        cells = self.graph.transitive_subjects(RDF.rest, cell)
        return any((None, roll, each) in self.graph for each in cells for roll in _ROLLS)

    def _splice_out(self, cell: Node) -> None:
        rest = self.graph.value(cell, RDF.rest) or RDF.nil
        for subject, predicate in list(self.graph.subject_predicates(cell)):
            self.replace(subject, predicate, cell, rest)
        for triple in list(self.graph.triples((cell, None, None))):
            self._drop(triple)

    def _annotations(self, triple: Triple) -> list[Node]:
        return [
            note
            for note in self.graph.subjects(OWL.annotatedSource, triple[0])
            if all((note, *part) in self.graph for part in zip(_ANNOTATED, triple, strict=True))
        ]

    def _drop(self, triple: Triple) -> None:
        self.graph.remove(triple)
        self._record(triple, self.removed, self.added)

    @staticmethod
    def _record(triple: Triple, log: dict[Triple, None], opposite: dict[Triple, None]) -> None:
        if triple in opposite:
            del opposite[triple]
        else:
            log[triple] = None
