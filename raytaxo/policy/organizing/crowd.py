"""Terms that want parents, with all that the encoder and the lexicon say about them."""

from collections.abc import Collection, Sequence

import torch
from torch import Tensor
from torch.nn.functional import normalize

from raytaxo.policy.network.base import Network
from raytaxo.policy.organizing.bank import bank_of
from raytaxo.policy.term_set import Impressions, TermSet
from raytaxo.text.terms import fold, words

_SHARPNESS = 15


def read_alone(
    network: Network, labels: Sequence[str], hidden: Collection[str] | None
) -> Impressions:
    [terms] = network.impress([TermSet([fold(label) for label in labels], hidden=hidden)])
    assert terms.impressions
    return terms.impressions


def stacked(first: Impressions, second: Impressions) -> Impressions:
    return Impressions(*map(torch.cat, zip(first, second, strict=True)))


class Crowd:
    """`own`, `above` and `higher` place each term, its parent and its grandparent in the atlas.

    The last two are means over the term's look-alikes, whose `weights` sum to one.
    """

    def __init__(
        self,
        network: Network,
        labels: Sequence[str],
        language: str,
        impressions: Impressions,
        hidden: Collection[str] | None,
    ) -> None:
        self.network, self.lexicon = network, network.lexicon
        self.labels, self.language = labels, language
        self.bank = bank_of(self.lexicon, language)
        self.words = [words(fold(label)) for label in labels]
        self.vectors, self.cosines, self.lookalikes = (each.cpu() for each in impressions)
        self.atlas = self.lexicon.atlas if self.lookalikes.numel() else None
        self.hidden = self.lexicon.concepts_from(hidden or ())
        self.weights = (_SHARPNESS * self.cosines).softmax(-1)
        self.own = self.above = self.higher = self.vectors
        if self.atlas:
            self.own = self.atlas.project(self.vectors)
            self.lines = self.atlas.lines_above(self.lookalikes)[:2]
            self.above, self.higher = (
                normalize((self.atlas.units[line] * self.weights[..., None]).sum(1), dim=1)
                for line in self.lines
            )

    def embed(self, names: Sequence[str]) -> Tensor:
        vectors = self.network.encoder.embed([fold(name) for name in names]).cpu()
        return self.atlas.project(vectors) if self.atlas else vectors
