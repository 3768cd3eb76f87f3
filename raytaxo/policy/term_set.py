"""What the network reads: terms by index, and all that is known about them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from torch import Tensor

from raytaxo.lexicon.lexicon import Lexicon, Recollection

TOP = -1
"""In place of a parent: the term has none among the others."""


class Mention(NamedTuple):
    """How often a corpus calls a term a kind of `parent`; inexact if only a head word matched."""

    parent: int
    times: float
    exact: bool


class Impressions(NamedTuple):
    """A row for each term: its vector when read alone, and its look-alikes in the atlas."""

    vectors: Tensor
    cosines: Tensor
    lookalikes: Tensor


@dataclass
class TermSet:
    """Terms and definitions are folded. `known` maps a term of a starting tree to its parents.

    `hidden` names sources of the lexicon that may not be used, and is None if none may.
    `impressions` holds what the encoder has read already.
    """

    terms: list[str]
    root: int | None = None
    definitions: dict[int, str] = field(default_factory=dict)
    mentions: dict[int, list[Mention]] = field(default_factory=dict)
    known: dict[int, list[int]] = field(default_factory=dict)
    recalled: dict[int, list[Recollection]] = field(default_factory=dict)
    precedents: dict[int, list[Recollection]] = field(default_factory=dict)
    hidden: Collection[str] | None = None
    one_root: bool = False
    impressions: Impressions | None = None

    def __len__(self) -> int:
        return len(self.terms)

    @property
    def shape(self) -> Literal["tree", "forest", "either"]:
        """A starting tree makes it a forest, since a new term may fit nowhere."""
        if self.known:
            return "forest"
        return "tree" if self.one_root or self.root is not None else "either"

    def consulting(self, lexicon: Lexicon, hidden: Collection[str] = ()) -> TermSet:
        return replace(
            self,
            recalled=lexicon.recall(self.terms),
            precedents=lexicon.precedents(self.terms, hidden),
            hidden=hidden,
        )

    def subset(self, indices: Sequence[int]) -> TermSet:
        new = {old: position for position, old in enumerate(indices)}
        rows = list(indices)

        def among[Link: (Mention, Recollection)](
            links: dict[int, list[Link]],
        ) -> dict[int, list[Link]]:
            return {
                new[i]: [m._replace(parent=new[m.parent]) for m in found if m.parent in new]
                for i in indices
                if (found := links.get(i))
            }

        return replace(
            self,
            terms=[self.terms[i] for i in indices],
            root=None if self.root is None else new.get(self.root),
            definitions={new[i]: self.definitions[i] for i in indices if i in self.definitions},
            mentions=among(self.mentions),
            known={
                new[i]: [new[p] for p in self.known[i] if p in new]
                for i in indices
                if i in self.known
            },
            recalled=among(self.recalled),
            precedents=among(self.precedents),
            impressions=self.impressions
            and Impressions(*(each[rows] for each in self.impressions)),
        )
