"""Types the entities that no stage did, by the known members of a concept that they resemble.

A concept's name may mean little to the classifier. Its members show what it means in this list.
"""

from collections import defaultdict
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import normalize

from raytaxo.entities.claims import Claim

FEWEST_MEMBERS = 5
LEAST_COSINE = 0.2


def resemblances(claims: Sequence[Claim], vectors: Tensor, concepts: int) -> list[Claim]:
    members = defaultdict(set)
    for claim in claims:
        if claim.stage != "classifier" and claim.child >= concepts:
            members[claim.parent].add(claim.child)
    shown = sorted(parent for parent, known in members.items() if len(known) >= FEWEST_MEMBERS)
    untyped = sorted(set(range(concepts, len(vectors))) - {claim.child for claim in claims})
    if not shown or not untyped:
        return []
    # What all the entities share says nothing about any of them.
    centred = normalize(vectors - vectors[concepts:].mean(0))
    means = normalize(torch.stack([centred[sorted(members[p])].mean(0) for p in shown]))
    cosines, best = (centred[untyped] @ means.T).max(1)
    why = {"text": "It resembles the concept's other members."}
    return [
        Claim(child, shown[place], "resemblance", cosine, [dict(why)])
        for child, cosine, place in zip(untyped, cosines.tolist(), best.tolist(), strict=True)
        if cosine >= LEAST_COSINE
    ]
