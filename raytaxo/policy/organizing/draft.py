"""The taxonomy while it is being organized."""

from collections.abc import Iterable, Iterator

from raytaxo.formats.nesting import unused
from raytaxo.taxonomy import Concept, Edge, Taxonomy
from raytaxo.text.terms import fold, spelling_key


class Draft:
    """New concepts, each with one parent at most, over a `base` whose own links never change."""

    def __init__(self, base: Taxonomy) -> None:
        self.base = base
        self.concepts: dict[str, Concept] = {}
        self.edges: dict[str, Edge] = {}
        self._ids = set(base.concepts)
        self.spelt: dict[str, str] = {}

    def add(self, label: str, synonyms: Iterable[str] = ()) -> Concept:
        concept = Concept(unused(label, self._ids), label, synonyms=list(synonyms))
        self.concepts[concept.id] = concept
        self.spelt |= {spelling_key(name): concept.id for name in [label, *concept.synonyms]}
        return concept

    def link(self, edge: Edge) -> None:
        """Unless that would close a cycle."""
        if edge.child in self.concepts and edge.child not in [
            edge.parent,
            *self.above(edge.parent),
        ]:
            self.edges[edge.child] = edge

    def above(self, concept: str) -> Iterator[str]:
        """Its ancestors from the parent up, as far as the first in the base."""
        while edge := self.edges.get(concept):
            yield (concept := edge.parent)

    def families(self) -> dict[str | None, list[str]]:
        """Each parent's new children, and under None the new top concepts."""
        families: dict[str | None, list[str]] = {None: []}
        for concept in self.concepts:
            families.setdefault(next(self.above(concept), None), []).append(concept)
        return families

    def levels(self, concept: str) -> list[str]:
        """The new concepts from the highest down to this one."""
        return [c for c in [concept, *self.above(concept)][::-1] if c in self.concepts]

    def heights(self) -> dict[str, int]:
        """The levels that each new concept spans, its own among them."""
        heights: dict[str, int] = {}
        for concept in self.concepts:
            for height, each in enumerate(reversed(self.levels(concept)), 1):
                heights[each] = max(heights.get(each, 0), height)
        return heights

    def flatten(self, depth: int) -> None:
        """A concept that lies deeper moves up to the last level."""
        lines = {concept: self.levels(concept) for concept in self.concepts}
        for concept, line in lines.items():
            if len(line) > depth:
                del self.edges[concept]
                if beside := self.edges.get(line[depth - 1]):
                    self.edges[concept] = Edge(concept, beside.parent)

    def finished(self) -> Taxonomy:
        """Among siblings the most used come first, then parents, and then the alphabet rules."""
        totals, heights = dict.fromkeys(self.concepts, 0), self.heights()
        for key, concept in self.concepts.items():
            for each in self.levels(key):
                totals[each] += concept.metadata.get("count", 0)
        order = sorted(
            self.concepts, key=lambda c: (-totals[c], heights[c] == 1, fold(self.concepts[c].label))
        )
        return Taxonomy(
            [*self.base.concepts.values(), *(self.concepts[key] for key in order)],
            [*self.base.edges, *(self.edges[key] for key in order if key in self.edges)],
            self.base.metadata,
        )
