"""What the network reads: terms by index, and all that is known about them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from raytaxo.lexicon.lexicon import Recollection

if TYPE_CHECKING:
    from torch import Tensor


class Mention(NamedTuple):
    """How often a corpus calls a term a kind of `parent`; inexact if only a head word matched."""

    parent: int
    times: float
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
