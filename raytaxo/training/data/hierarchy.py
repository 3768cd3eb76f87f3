"""A large graph of concepts, from which small sets of terms are drawn."""

from collections import deque
from collections.abc import Container, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from raytaxo.policy.term_set import TOP
from raytaxo.taxonomy import Concept, Taxonomy
from raytaxo.text.terms import fold
from raytaxo.training.data.example import Example

_SYNONYMS_KEPT = 4


@dataclass
class Hierarchy:
    """`names` rates each name of a node by familiarity. A node without names is never drawn."""

    names: list[dict[str, int]]
    parents: list[list[int]]
    definitions: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._below: dict[int, tuple[np.ndarray, np.ndarray]] = {}

    @classmethod
    def of(cls, taxonomy: Taxonomy) -> Hierarchy:
        position = {concept: i for i, concept in enumerate(taxonomy.concepts)}
        parents: list[list[int]] = [[] for _ in position]
        for edge in taxonomy.edges:
            parents[position[edge.child]].append(position[edge.parent])
        concepts = taxonomy.concepts.values()
        return cls(
            [_names_of(concept) for concept in concepts],
            parents,
            [fold(concept.definition or "") for concept in concepts],
        )

    def without(self, terms: set[str]) -> Hierarchy:
        """A node that goes by one of the terms loses its synonyms too, or they would stand in."""

        def remaining(names: dict[str, int]) -> dict[str, int]:
            if next(iter(names)) in terms:
                return {}
            return {name: rating for name, rating in names.items() if name not in terms}

        return replace(
            self,
            names=[names if terms.isdisjoint(names) else remaining(names) for names in self.names],
        )

    @cached_property
    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.parents]
        for child, parents in enumerate(self.parents):
            for parent in parents:
                children[parent].append(child)
        return children

    @cached_property
    def familiarity(self) -> np.ndarray:
        return np.array([max(names.values(), default=0) for names in self.names])

    @cached_property
    def sizes(self) -> np.ndarray:
        """The number of named nodes below each named node."""
        return np.array(
            [
                len(self.below(node)[0]) if names and self.children[node] else 0
                for node, names in enumerate(self.names)
            ]
        )

    def below(self, root: int) -> tuple[np.ndarray, np.ndarray]:
        """The named nodes below `root`, nearest first, and how many levels down each one is."""
        if root not in self._below:
            depths = {root: 0}
            queue = deque([root])
            while queue:
                node = queue.popleft()
                for child in self.children[node]:
                    if child not in depths:
                        depths[child] = depths[node] + 1
                        queue.append(child)
            named = [node for node in depths if self.names[node] and node != root]
            self._below[root] = (
                np.array(named, dtype=np.int32),
                np.array([depths[node] for node in named], dtype=np.int16),
            )
        return self._below[root]

    def example(self, named: Iterable[tuple[int, str]], *, rooted: bool = True) -> Example:
        """Each node under its nearest listed ancestor. A root comes first; names count once."""
        nodes: dict[str, int] = {}
        for node, name in named:
            nodes.setdefault(name, node)
        position = {node: i for i, node in enumerate(nodes.values())}
        parents = [position.get(self._nearest(n, position), 0 if rooted else TOP) for n in position]
        if rooted:
            parents[0] = TOP
        texts = {i: self.definitions[node] for node, i in position.items() if self.definitions}
        others = ([n for n in self.names[node] if n not in nodes] for node in position)
        return Example(
            list(nodes),
            parents,
            glossary={i: text for i, text in texts.items() if text},
            synonyms={i: names for i, names in enumerate(others) if names},
        )

    def whole(self, root: int) -> Example:
        nodes = [root, *self.below(root)[0].tolist()]
        return self.example((node, next(iter(self.names[node]))) for node in nodes)

    def _nearest(self, node: int, listed: Container[int]) -> int:
        above = list(self.parents[node])
        for ancestor in above:
            if ancestor in listed:
                return ancestor
            above.extend(parent for parent in self.parents[ancestor] if parent not in above)
        return -1


def _names_of(concept: Concept) -> dict[str, int]:
    # A synonym with brackets is mostly a note or a translation.
    synonyms = [fold(name) for name in concept.synonyms if "(" not in name][:_SYNONYMS_KEPT]
    label = fold(concept.label)
    return {label: 1} | {name: 0 for name in synonyms if name and name != label}
