"""Sorts items under given concepts, as an extension whose new terms are leaves."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import torch
from torch import Tensor
from torch.nn.functional import normalize

from raytaxo.policy.inference.placing import likely_parents
from raytaxo.policy.inference.subject import Subject
from raytaxo.policy.inference.survey import Survey
from raytaxo.policy.network.base import Network
from raytaxo.policy.term_set import TOP
from raytaxo.progress import Progress, part_of
from raytaxo.text.terms import fold

# An item may be several levels below its concept, where plain likeness has more to say.
LIKENESS_WEIGHT = 6.0
POLICY_WEIGHT = 0.7
_MEMBERS_READ = 20


def sort_items(
    network: Network,
    subject: Subject,
    members: Mapping[int, Sequence[str]],
    progress: Progress | None,
) -> Survey:
    """The chances of the subject's new terms. `members` are known examples of some concepts."""
    [terms] = network.impress([subject.terms], part_of(progress, 0, 20))
    assert terms.impressions
    items = range(len(terms.known), len(terms))
    barred = {i for i, c in enumerate(subject.concepts) if c.metadata.get("obsolete")} | set(items)
    survey = likely_parents(network, terms, items, barred, part_of(progress, 20, 100))
    vectors = terms.impressions.vectors
    typical = _typical(network, vectors[: items.start], members)
    for item in items:
        row = survey.chances[item]
        if concepts := [parent for parent in row if parent != TOP]:
            odds = POLICY_WEIGHT * torch.tensor([row[concept] for concept in concepts]).log()
            odds += LIKENESS_WEIGHT * (typical[concepts] @ vectors[item]).cpu()
            chances = (odds.softmax(0) * (1 - row.get(TOP, 0))).tolist()
            row.update(zip(concepts, chances, strict=True))
    chances = [dict(sorted(row.items(), key=lambda each: -each[1])) for row in survey.chances]
    return replace(survey, chances=chances)


def _typical(network: Network, labels: Tensor, members: Mapping[int, Sequence[str]]) -> Tensor:
    """A vector for each concept, between its label and its known members."""
    typical = labels.clone()
    for concept, names in members.items():
        vectors = network.encoder.embed([fold(name) for name in names[:_MEMBERS_READ]])
        typical[concept] += vectors.sum(0) / len(vectors) ** 0.5
    return normalize(typical, dim=1)
