"""Known is-a links, as a graph whose nodes have one or more names."""

from collections.abc import Iterable
from typing import Self


class NameGraph:
    """`names` rates each name of a node by familiarity. A node may have none; cycles do no harm."""

    def __init__(self, names: list[dict[str, int]], parents: list[list[int]]) -> None:
        self.names = names
        self.parents = parents
        self.children: list[list[int]] = [[] for _ in names]
        self.senses: dict[str, list[int]] = {}
        for node, above in enumerate(parents):
            for parent in above:
                self.children[parent].append(node)
            for name in names[node]:
                self.senses.setdefault(name, []).append(node)

    @classmethod
    def of_pairs(cls, pairs: Iterable[tuple[str, str]]) -> Self:
        above: dict[str, list[str]] = {}
        for child, parent in pairs:
            above.setdefault(child, []).append(parent)
            above.setdefault(parent, [])
        node = {name: i for i, name in enumerate(above)}
        return cls([{name: 1} for name in above], [[node[p] for p in ps] for ps in above.values()])

    def above(self, node: int) -> dict[int, int]:
        """The named ancestors of a node, nearest first, with how many links up each one is."""
        return self._reached(node, self.parents)

    def has_ancestor(self, node: int) -> bool:
        named_parent = any(self.names[parent] and parent != node for parent in self.parents[node])
        return named_parent or bool(self.above(node))

    def ancestors(self, name: str) -> set[str]:
        """Every name above any sense of a name."""
        return self._names_reached(name, self.parents)

    def descendants(self, name: str) -> set[str]:
        return self._names_reached(name, self.children)

    def synonyms(self, name: str) -> set[str]:
        return {name}.union(*(self.names[sense] for sense in self.senses.get(name, [])))

    def _names_reached(self, name: str, links: list[list[int]]) -> set[str]:
        nodes = (n for sense in self.senses.get(name, []) for n in self._reached(sense, links))
        return {other for node in nodes for other in self.names[node]} - {name}

    def _reached(self, start: int, links: list[list[int]]) -> dict[int, int]:
        distances = {start: 0}
        queue = [start]
        for node in queue:
            for other in links[node]:
                if other not in distances:
                    distances[other] = distances[node] + 1
                    queue.append(other)
        return {node: distances[node] for node in queue[1:] if self.names[node]}
