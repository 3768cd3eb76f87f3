"""Features from how other taxonomies arrange these terms or their look-alikes, and word them."""

import math
import re

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from raytaxo.lexicon.atlas import LEVELS, Atlas
from raytaxo.policy.term_set import TermSet
from raytaxo.text.terms import words

_BY_NAME, _BY_WORDING, _BY_LOOKALIKES = 6, 4, 3 * LEVELS + 3
PAIR_PRECEDENTS = _BY_NAME + _BY_WORDING + _BY_LOOKALIKES
TERM_PRECEDENTS = 9

_SHARPNESS = 15
_JOINT = re.compile(r"\s*[,&/、，]\s*| (?:and|or|et|y|und) |[和与及]")
_NEGATION = re.compile(r"\b(?:non|not|no|without|nicht|sans|sin)[- ]|\bnon(?=\w{5})|[非无]")


def precedent_features(terms: TermSet, atlas: Atlas | None) -> tuple[Tensor, Tensor]:
    """Shaped (terms, TERM_PRECEDENTS) and (terms, terms, PAIR_PRECEDENTS)."""
    assert terms.impressions
    of_terms = torch.zeros(len(terms), TERM_PRECEDENTS)
    of_pairs = torch.zeros(PAIR_PRECEDENTS, len(terms), len(terms))
    _add_names(of_pairs[:_BY_NAME].numpy(), terms)
    _add_wording(of_pairs[_BY_NAME:-_BY_LOOKALIKES].numpy(), terms.terms)
    if atlas and terms.impressions.lookalikes.numel():
        of_terms, of_pairs[-_BY_LOOKALIKES:] = _by_lookalikes(atlas, *terms.impressions)
    return of_terms, of_pairs.permute(1, 2, 0)


def _add_names(features: np.ndarray, terms: TermSet) -> None:
    synonym, above, by_ending, nearness, agreement, nearest = features
    for child, links in terms.precedents.items():
        for parent, steps, _, exact, senses in links:
            if exact and not steps:
                synonym[child, parent] = 1
            else:
                (above if exact else by_ending)[child, parent] = 1
                nearness[child, parent] = 1 / (steps + (not exact))
                agreement[child, parent] = min(math.log(senses), 2) * exact
    nearest[:] = above * (above @ above == 0)


def _add_wording(features: np.ndarray, terms: list[str]) -> None:
    """Marks "A" as part of "A & B", "non-A" as denying "A", and "ab" as the initials of "A B"."""
    part, denies, one_negative, initials = features
    places = {words(term): i for i, term in enumerate(terms)}
    for i, term in enumerate(terms):
        for piece in _JOINT.split(term):
            if (found := places.get(words(piece), i)) != i:
                part[found, i] = 1
        if (found := places.get(words(_NEGATION.sub("", term)), i)) != i:
            denies[i, found] = 1
        if (found := places.get(("".join(word[0] for word in words(term)),), i)) != i:
            initials[found, i] = 1
    negative = np.array([bool(_NEGATION.search(term)) for term in terms])
    one_negative[:] = negative[:, None] & ~negative


def _by_lookalikes(
    atlas: Atlas, vectors: Tensor, cosines: Tensor, lookalikes: Tensor
) -> tuple[Tensor, Tensor]:
    """How much each column resembles what lies above the look-alikes of each row."""
    own, weights = atlas.project(vectors), (_SHARPNESS * cosines).softmax(-1)
    above = atlas.units[atlas.lines_above(lookalikes)]
    likeness = (above @ own.T).clamp(min=0) ** 2  # [level, child, look-alike, parent]
    likeness *= 1 - torch.eye(len(own))[:, None]
    mean = (likeness * weights[..., None]).sum(2)
    best = (likeness * cosines[..., None].clamp(min=0) ** 2).amax(2)
    parents, grandparents = normalize((above[:2] * weights[..., None]).sum(2), dim=-1)
    kin = torch.stack(
        [parents @ parents.T, grandparents @ grandparents.T, grandparents @ parents.T]
    )
    of_pairs = torch.cat([2 * mean, best, (20 * mean).softmax(-1), kin.clamp(min=0) ** 2])

    standing, sure = atlas.standing[lookalikes], cosines[:, :1] ** 8
    usual = (standing * weights[..., None]).sum(1)
    near = [sure, cosines.mean(1, keepdim=True), torch.ones_like(sure) / 2]
    return torch.cat([usual, usual * sure, *near], 1), of_pairs
