"""What the network reads: terms by index, and all that is known about them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from torch import Tensor


class Mention(NamedTuple):
    """How often a corpus calls a term a kind of `parent`; inexact if only a head word matched."""

    parent: int
    times: float
    exact: bool


class Recollection(NamedTuple):
    """The lexicon has `parent` some `steps` above a term, or if inexact above the term's ending.

    `usual` is 1 when both are meant in their most familiar sense.
    """

    parent: int
    steps: int
    usual: float
    exact: bool


@dataclass
class TermSet:
    """Terms and definitions are folded. `known` maps a term of a starting tree to its parents."""

    terms: list[str]
    root: int | None = None
    definitions: dict[int, str] = field(default_factory=dict)
    mentions: dict[int, list[Mention]] = field(default_factory=dict)
    known: dict[int, list[int]] = field(default_factory=dict)
    recalled: dict[int, list[Recollection]] = field(default_factory=dict)
    vectors: Tensor | None = None

    def __len__(self) -> int:
        return len(self.terms)

    def subset(self, indices: Sequence[int]) -> TermSet:
        new = {old: position for position, old in enumerate(indices)}

        def among[Link: (Mention, Recollection)](
            links: dict[int, list[Link]],
        ) -> dict[int, list[Link]]:
            return {
                new[i]: [m._replace(parent=new[m.parent]) for m in found if m.parent in new]
                for i in indices
                if (found := links.get(i))
            }

        return TermSet(
            [self.terms[i] for i in indices],
            None if self.root is None else new.get(self.root),
            {new[i]: self.definitions[i] for i in indices if i in self.definitions},
            among(self.mentions),
            {
                new[i]: [new[p] for p in self.known[i] if p in new]
                for i in indices
                if i in self.known
            },
            among(self.recalled),
            None if self.vectors is None else self.vectors[list(indices)],
        )


def batches(sizes: Sequence[int], budget: int, padding: float = math.inf) -> list[list[int]]:
    """Group indices by size. Padded, a group holds at most `budget`, of which at most `padding`."""
    groups: list[list[int]] = []
    filled = 0
    for index in sorted(range(len(sizes)), key=sizes.__getitem__):
        padded = len(groups[-1]) * sizes[index] if groups else math.inf
        if padded + sizes[index] > budget or padded - filled > padding:
            groups.append([])
            filled = 0
        groups[-1].append(index)
        filled += sizes[index]
    return groups
