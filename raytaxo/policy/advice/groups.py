"""Advice on which terms are siblings, and on what their missing parent is called."""

from collections.abc import Callable, Collection, Sequence

import torch
from torch import Tensor

from raytaxo.advisor.consultation import Consultation
from raytaxo.advisor.questions import NamedGroup, grouping
from raytaxo.policy.inference.neighbourhoods import clusters
from raytaxo.policy.network.base import Network
from raytaxo.policy.organizing.grouping import Group
from raytaxo.policy.term_set import Impressions
from raytaxo.taxonomy import Taxonomy
from raytaxo.text.terms import spelling_key

_LEAST_WEIGHT = 0.5  # groups cannot be blended, so whoever has more say decides
_ENOUGH_PAIRS = 15
_STANDARD_ERRORS = 2.0


class AdvisedGrouping:
    """Takes the place of `propose`, which still groups the terms that get no usable answer."""

    def __init__(self, consultation: Consultation, propose: Callable[..., list[Group]]) -> None:
        self._consultation, self._propose = consultation, propose
        self._links: set[tuple[str, str]] = set()

    def __call__(
        self,
        network: Network,
        labels: Sequence[str],
        language: str,
        width: int | None,
        taken: Collection[str],
        impressions: Impressions,
        hidden: Collection[str] | None,
    ) -> list[Group]:
        groups, answered = self._advised(labels, width, impressions.vectors)
        self._links |= {(labels[m], spelling_key(g.name)) for g in groups for m in g.members}
        if len(rest := [i for i in range(len(labels)) if i not in answered]) < 2:
            return groups
        theirs = Impressions(*(each[rest] for each in impressions))
        own = self._propose(
            network, [labels[i] for i in rest], language, width, taken, theirs, hidden
        )
        return groups + [g._replace(members=[rest[m] for m in g.members]) for g in own]

    def credit(self, tree: Taxonomy, new: Collection[str]) -> None:
        """Says who chose the links of the `new` concepts to their groups."""
        tree.metadata["advisor"] = self._consultation.summary()
        for edge in tree.edges:
            if edge.child in new:
                child, parent = tree.concepts[edge.child], tree.concepts[edge.parent]
                advised = (child.label, spelling_key(parent.label)) in self._links
                edge.metadata.setdefault("chosen_by", "advisor" if advised else "policy")

    def _advised(
        self, labels: Sequence[str], width: int | None, vectors: Tensor
    ) -> tuple[list[Group], set[int]]:
        if self._consultation.weight < _LEAST_WEIGHT:
            return [], set()
        parts = clusters(vectors, range(len(labels)), self._consultation.advisor.window)
        questions = [grouping(labels, sorted(part), width) for part in parts]
        answers = self._consultation.ask(questions, lambda _, groups: _alike(vectors, groups))
        groups = [
            Group(group.name, group.other_names, group.members)
            for _, answer in answers
            for group in answer
            if len(group.members) > 1
        ]
        return groups, {term for question, _ in answers for term in question.listed}


def _alike(vectors: Tensor, groups: Sequence[NamedGroup]) -> bool:
    """Whether the encoder finds siblings more alike than it would those of groups drawn by lot."""
    if len(groups) < 2:
        return bool(groups)
    members = vectors[[member for group in groups for member in group.members]].cpu()
    places = torch.tensor([i for i, group in enumerate(groups) for _ in group.members])
    first, second = torch.triu_indices(len(places), len(places), 1)
    cosines = (members @ members.T)[first, second]
    inside = places[first] == places[second]
    if (pairs := int(inside.sum())) < _ENOUGH_PAIRS:
        return True
    error = cosines.std() * (1 / pairs - 1 / len(cosines)) ** 0.5
    return bool(cosines[inside].mean() - cosines.mean() > _STANDARD_ERRORS * error)
