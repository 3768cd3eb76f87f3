"""Ranks the possible names of each group."""

import math
from collections.abc import Container, Iterator, Sequence

import torch
from torch import Tensor
from torch.nn.functional import normalize

from raytaxo.policy.organizing.candidates import Signs, candidates
from raytaxo.policy.organizing.crowd import Crowd
from raytaxo.policy.organizing.style import LINKING_WORDS
from raytaxo.policy.organizing.weights import NAME_WEIGHTS
from raytaxo.text.terms import fold, words

_NEAREST = 24
_SURROUNDINGS = 30
LEAST_FIT = 0.35
"""The cosine with its members' centroid below which a name says nothing of them."""


def ranked_names(
    crowd: Crowd, groups: Sequence[list[int]], barred: Container[str]
) -> list[list[str]]:
    """Each group's names, best first, or none if none fits. `barred` holds spelling keys."""

    def merit(signs: Signs) -> tuple[bool, float]:
        fits = signs["near the members"] >= LEAST_FIT
        return fits, sum(weight * signs[sign] for sign, weight in NAME_WEIGHTS.items())

    rankings = []
    for names in described_names(crowd, groups, barred):
        merits = {name: merit(signs) for name, signs in names.items()}
        usable = any(fits for fits, _ in merits.values())
        rankings.append(sorted(merits, key=merits.__getitem__, reverse=True) if usable else [])
    return rankings


def described_names(
    crowd: Crowd, groups: Sequence[list[int]], barred: Container[str]
) -> Iterator[dict[str, Signs]]:
    """Each group's possible names, with all the signs for and against them."""
    own, above = (
        normalize(torch.stack([each[members].sum(0) for members in groups]), dim=1)
        for each in (crowd.own, crowd.above)
    )
    queries = normalize(own + above / 2, dim=1)
    nearest = crowd.bank.nearest(queries, _NEAREST if crowd.atlas else 0, crowd.hidden)
    found = [
        candidates(crowd, *each, barred) for each in zip(groups, queries, nearest, strict=True)
    ]
    rows = {text: i for i, text in enumerate(sorted({fold(n) for names in found for n in names}))}
    vectors = crowd.network.encoder.embed(list(rows)).cpu()
    for members, names, parent in zip(groups, found, above, strict=True):
        if names:
            _weigh_meaning(crowd, members, names, vectors[[rows[fold(n)] for n in names]], parent)
            _weigh_wording(crowd, members, names)
        yield names


def _weigh_meaning(
    crowd: Crowd,
    members: list[int],
    names: dict[str, Signs],
    vectors: Tensor,
    parent: Tensor,
) -> None:
    cosines, placed = vectors @ crowd.vectors[members].T, crowd.in_atlas(vectors)
    centroid = normalize(crowd.vectors[members].sum(0), dim=0)
    around = (crowd.vectors @ centroid).topk(min(_SURROUNDINGS, len(crowd.vectors))).indices
    centre = vectors @ centroid
    others = (4 * centre).softmax(0)
    columns = {
        "near the members": centre,
        "near one member": cosines.amax(1),
        "the same as one member": (cosines.amax(1) - 0.8).relu(),
        "uneven": cosines.std(1, correction=0),
        "near their surroundings": vectors @ normalize(crowd.vectors[around].sum(0), dim=0),
        "near the other names": vectors @ (others @ vectors),
        "near their look-alikes' parents": placed @ parent,
    }
    if crowd.atlas:
        parents = crowd.atlas.units[crowd.lines[0, members].flatten()]
        weights = (crowd.weights * crowd.cosines)[members].flatten() / len(members)
        columns["like some look-alike's parent"] = (placed @ parents.T).relu() ** 4 @ weights
    for sign, values in columns.items():
        for signs, value in zip(names.values(), values.tolist(), strict=True):
            signs[sign] = value


def _weigh_wording(crowd: Crowd, members: list[int], names: dict[str, Signs]) -> None:
    terms, head = [crowd.words[member] for member in members], crowd.ends[0]
    for name, signs in names.items():
        own = tuple(word for word in words(fold(name)) if word not in LINKING_WORDS) or (name,)
        shares = [sum(word in term for term in terms) / len(terms) for word in own]
        uses = sum(
            concept in crowd.bank.named and not any(concept in span for span in crowd.hidden)
            for concept in crowd.lexicon.meanings(fold(name))
        )
        signs |= {
            "its words are shared": sum(shares) / len(own),
            "its least shared word": min(shares),
            "its words are absent": shares.count(0) / len(own),
            "its modifiers are rare": sum(1 - share for share in shares) - (1 - shares[head][0]),
            "its head is theirs": sum(term[head] == own[head] for term in terms) / len(terms),
            "one word": len(own) == 1,
            "joint": " and " in name or " & " in name,
            "a parent elsewhere": math.log1p(uses),
        }
