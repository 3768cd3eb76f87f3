"""The taxonomy while it is being organized."""

from collections.abc import Iterable, Iterator

from raytaxo.formats.nesting import unused
from raytaxo.taxonomy import Concept, Edge, Taxonomy
from raytaxo.text.terms import fold, spelling_key


class Draft:
    """New concepts, each with one parent at most, over a `base` whose own links never change.

    `children` has each parent's new children in order, and under None the new top concepts.
    """

    def __init__(self, base: Taxonomy) -> None:
        self.base = base
        self.concepts: dict[str, Concept] = {}
        self.edges: dict[str, Edge] = {}
        self.children: dict[str | None, dict[str, None]] = {None: {}}
        self.spelt: dict[str, str] = {}
        self._ids = set(base.concepts)

    def add(self, label: str, synonyms: Iterable[str] = ()) -> Concept:
        concept = Concept(unused(label, self._ids), label, synonyms=list(synonyms))
        self.concepts[concept.id] = concept
        self.children[None][concept.id] = None
        self.spelt |= {spelling_key(name): concept.id for name in [label, *concept.synonyms]}
        return concept

    def link(self, edge: Edge) -> None:
        """Unless that would close a cycle."""
        if edge.child in self.concepts and edge.child not in [
            edge.parent,
            *self.above(edge.parent),
        ]:
            self._detach(edge.child)
            del self.children[None][edge.child]
            self.edges[edge.child] = edge
            self.children.setdefault(edge.parent, {})[edge.child] = None

    def _detach(self, concept: str) -> None:
        if edge := self.edges.pop(concept, None):
            del self.children[edge.parent][concept]
            self.children[None][concept] = None

    def above(self, concept: str) -> Iterator[str]:
        """Its ancestors from the parent up, as far as the first in the base."""
        while edge := self.edges.get(concept):
            yield (concept := edge.parent)

    def levels(self, concept: str) -> list[str]:
        """The new concepts from the highest down to this one."""
        return [c for c in [concept, *self.above(concept)][::-1] if c in self.concepts]

    def height(self, concept: str) -> int:
        """The levels that it spans, its own among them."""
        height, level = 0, [concept]
        while level:
            height, level = height + 1, [c for each in level for c in self.children.get(each, ())]
        return height

    def flatten(self, depth: int) -> None:
        """A concept that lies deeper moves up to the last level."""
        lines = {concept: self.levels(concept) for concept in self.concepts}
        for concept, line in lines.items():
            if len(line) > depth:
                self._detach(concept)
                if beside := self.edges.get(line[depth - 1]):
                    self.link(Edge(concept, beside.parent))

    def finished(self) -> Taxonomy:
        """Among siblings the most used come first, then parents, and then the alphabet rules."""
        totals = dict.fromkeys(self.concepts, 0)
        for key, concept in self.concepts.items():
            for each in self.levels(key):
                totals[each] += concept.metadata.get("count", 0)
        order = sorted(
            self.concepts,
            key=lambda c: (-totals[c], not self.children.get(c), fold(self.concepts[c].label)),
        )
        return Taxonomy(
            [*self.base.concepts.values(), *(self.concepts[key] for key in order)],
            [*self.base.edges, *(self.edges[key] for key in order if key in self.edges)],
            self.base.metadata,
        )
