"""What a policy remembers of the WordNet that it trained on: names, and the concepts above them.

The network weighs these links as it does a corpus's. It can overrule them, and does without them.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from raytaxo.text.phrases import head_keys
from raytaxo.text.terms import words

PREFIX = "lexicon."
_LINKS_FOR_EACH = 12


class Recollection(NamedTuple):
    """The lexicon has `parent` some `steps` above a term, or if inexact above the term's ending.

    `usual` is 1 when both are meant in their most familiar sense.
    """

    parent: int
    steps: int
    usual: float
    exact: bool


def _key(term: str) -> str:
    return " ".join(words(term))


@dataclass(frozen=True, eq=False)
class Lexicon:
    """`names` is sorted, with a row of `senses` for each: its concept and how familiar it is.

    `edges` is a row of children, sorted, over a row of their parents.
    """

    names: list[str] = field(default_factory=list)
    senses: np.ndarray = field(default_factory=lambda: np.zeros((0, 2), np.int32))
    edges: np.ndarray = field(default_factory=lambda: np.zeros((2, 0), np.int32))

    @classmethod
    def of(cls, names: Sequence[Mapping[str, int]], parents: Sequence[Sequence[int]]) -> Self:
        """From each concept's names, with their familiarity, and its parents."""
        rows = [(_key(n), at, rating) for at, own in enumerate(names) for n, rating in own.items()]
        rows = sorted(row for row in rows if row[0])
        edges = [(child, parent) for child, above in enumerate(parents) for parent in above]
        return cls(
            [row[0] for row in rows],
            np.array([row[1:] for row in rows], np.int32).reshape(-1, 2),
            np.array(edges, np.int32).reshape(-1, 2).T.copy(),
        )

    @classmethod
    def unpack(cls, tensors: Mapping[str, Tensor]) -> Self:
        if f"{PREFIX}names" not in tensors:
            return cls()
        names, senses, edges = (tensors[PREFIX + n].numpy() for n in ("names", "senses", "edges"))
        return cls(names.tobytes().decode().split("\n"), senses, edges)

    def pack(self) -> dict[str, Tensor]:
        text = np.frombuffer("\n".join(self.names).encode(), np.uint8)
        arrays = {"names": text, "senses": self.senses, "edges": self.edges} if self.names else {}
        return {PREFIX + name: torch.tensor(array) for name, array in arrays.items()}

    def renamed(self, keys_for: Callable[[str], Iterable[str]]) -> Self:
        rows = sorted((key, row) for row, name in enumerate(self.names) for key in keys_for(name))
        senses = self.senses[[row for _, row in rows]]
        return replace(self, names=[key for key, _ in rows], senses=senses)

    def without(self, terms: Iterable[str]) -> Self:
        keys = set(map(_key, terms))
        kept = np.array([name not in keys for name in self.names], bool)
        return replace(self, names=list(compress(self.names, kept)), senses=self.senses[kept])

    def recall(self, terms: Sequence[str]) -> dict[int, list[Recollection]]:
        """For each term, the others that some sense of it lies below, nearest first.

        A term that it does not know is looked up by its longest known ending.
        """
        meanings = [self._meanings(_key(term)) for term in terms]
        listed: dict[int, dict[int, float]] = {}
        for term, concepts in enumerate(meanings):
            for concept, weight in concepts.items():
                # A taxonomy may use one label a thousand times.
                if len(named := listed.setdefault(concept, {})) < _LINKS_FOR_EACH:
                    named[term] = weight
        recalled = {}
        for term, concepts in enumerate(meanings):
            found: dict[int, Recollection] = {}
            for concept, weight in (concepts or self._ending(terms[term])).items():
                for above, steps in self._above(concept).items():
                    for parent, also in listed.get(above, {}).items():
                        link = Recollection(parent, steps, weight * also, bool(concepts))
                        best = found.setdefault(parent, link)
                        if (link.usual, -link.steps) > (best.usual, -best.steps):
                            found[parent] = link
            found.pop(term, None)
            if found:
                nearest = sorted(found.values(), key=lambda link: (link.steps, -link.usual))
                recalled[term] = nearest[:_LINKS_FOR_EACH]
        return recalled

    def _meanings(self, key: str) -> dict[int, float]:
        """A name's concepts, each weighed against its most familiar one."""
        senses = self.senses[bisect_left(self.names, key) : bisect_right(self.names, key)].tolist()
        most = max((rating for _, rating in senses), default=0)
        return {concept: (1 + rating) / (1 + most) for concept, rating in senses}

    def _ending(self, term: str) -> dict[int, float]:
        endings = (self._meanings(_key(head)) for head in head_keys(term)[-4:])
        return next(filter(None, endings), {})

    def _above(self, concept: int) -> dict[int, int]:
        """The concept and its ancestors, each with the number of steps up to it."""
        children, parents = self.edges
        steps, line = {concept: 0}, [concept]
        for each in line:
            first, last = children.searchsorted(np.array([each, each + 1], children.dtype))
            for parent in parents[first:last].tolist():
                if parent not in steps:
                    steps[parent] = steps[each] + 1
                    line.append(parent)
        return steps
