"""Terms that want parents, with all that the encoder and the lexicon say about them."""

from collections.abc import Collection, Sequence

from torch import Tensor
from torch.nn.functional import normalize

from raytaxo.policy.network.base import Network
from raytaxo.policy.organizing.bank import bank_of
from raytaxo.policy.term_set import Impressions, TermSet
from raytaxo.text.terms import fold, words

_SHARPNESS, _CONTEXT = 15, 5
_HEAD_FIRST = ("fr", "es", "it", "pt", "ca", "gl", "ro")


def read_alone(
    network: Network, labels: Sequence[str], hidden: Collection[str] | None
) -> Impressions:
    [terms] = network.impress([TermSet([fold(label) for label in labels], hidden=hidden)])
    assert terms.impressions
    return terms.impressions


class Crowd:
    """`own` places each term in the atlas, and `above` the mean parent of its look-alikes.

    `lines` has their parents and grandparents. A term's `weights` for them sum to one.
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
        self.own = self.above = self.vectors
        if self.atlas:
            self.own = self.atlas.project(self.vectors)
            self.lines = self.atlas.lines_above(self.lookalikes)[:2]
            parents, grandparents = self.atlas.units[self.lines]
            # Among software, "rust" follows the look-alikes that are software too.
            usual = (parents + grandparents) * self.weights[..., None]
            fit = (parents + grandparents) @ normalize(usual.sum((0, 1)), dim=0)
            self.weights = (_SHARPNESS * self.cosines + _CONTEXT * fit).softmax(-1)
            self.above = normalize((parents * self.weights[..., None]).sum(1), dim=1)

    @property
    def ends(self) -> tuple[slice, slice]:
        """Where a term has its head, and where its outermost modifier."""
        first, last = slice(1), slice(-1, None)
        return (first, last) if self.language in _HEAD_FIRST else (last, first)

    def in_atlas(self, vectors: Tensor) -> Tensor:
        return self.atlas.project(vectors) if self.atlas else vectors
