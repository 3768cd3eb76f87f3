"""A forest of numbered terms, and the parts of it that a question shows."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Iterator, Mapping

NONE = -1
"""In place of a parent: the term is at the top."""

type Indented = list[tuple[int, int]]
"""Terms from the top down, each with its depth."""


class Forest:
    def __init__(self, parents: Mapping[int, int]) -> None:
        """A term whose parent is missing is at the top."""
        self.parents = {term: p if p in parents else NONE for term, p in parents.items()}
        self.children: dict[int, list[int]] = defaultdict(list)
        for term, parent in sorted(self.parents.items()):
            self.children[parent].append(term)

    def line(self, term: int) -> Iterator[int]:
        """The term and its ancestors."""
        while term in self.parents:
            yield term
            term = self.parents[term]

    def below(self, terms: Iterable[int]) -> Iterator[int]:
        """Their descendants, a level at a time."""
        waiting = deque(terms)
        while waiting:
            for child in self.children[waiting.popleft()]:
                yield child
                waiting.append(child)

    def part(self, terms: Iterable[int], room: int) -> set[int]:
        """The first of the terms, with their ancestors, until there are `room` in all."""
        shown: set[int] = set()
        for term in terms:
            if len(shown) >= room:
                break
            shown.update(self.line(term))
        return shown

    def outline(self, shown: Collection[int] | None = None) -> Indented:
        forest = self if shown is None else Forest({term: self.parents[term] for term in shown})
        lines, waiting = [], [(NONE, -1)]
        while waiting:
            term, depth = waiting.pop()
            lines.append((term, depth))
            waiting += [(child, depth + 1) for child in reversed(forest.children[term])]
        return lines[1:]

    def ranks(self) -> dict[int, int]:
        """Each term's place in the outline. Sorting by it keeps a branch together."""
        return {NONE: -1} | {term: rank for rank, (term, _) in enumerate(self.outline())}
