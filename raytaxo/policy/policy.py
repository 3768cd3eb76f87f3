"""The policy as its users meet it: terms in, taxonomy out."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from os import PathLike
from typing import TYPE_CHECKING, Self

import torch
from torch import Tensor

from raytaxo.advisor.client import Advisor
from raytaxo.advisor.consultation import Consultation
from raytaxo.lexicon.lexicon import PREFIX, Lexicon
from raytaxo.models.model import Model
from raytaxo.models.storage import Saved
from raytaxo.policy.auditing.auditor import audit_tree
from raytaxo.policy.auditing.findings import Finding, checked_threshold
from raytaxo.policy.auditing.rules import without_cycles
from raytaxo.policy.inference.building import build_trees
from raytaxo.policy.inference.extension import extend_tree
from raytaxo.policy.migration import upgraded
from raytaxo.policy.network.base import Network
from raytaxo.policy.network.list_network import ListNetwork
from raytaxo.policy.network.pair_network import PairNetwork
from raytaxo.policy.organizing.pipeline import organize_terms
from raytaxo.policy.organizing.request import OrganizeRequest
from raytaxo.policy.request import BuildRequest
from raytaxo.policy.settings import PolicySettings
from raytaxo.progress import Progress
from raytaxo.taxonomy import Taxonomy
from raytaxo.text.languages import MULTILINGUAL, check_language, choose_language

if TYPE_CHECKING:
    from raytaxo.mining import Evidence


class Policy(Model[PolicySettings, Network]):
    noun = "policy"
    settings_type = PolicySettings

    language: str | None = None
    """As its user named it. Without one, a multilingual policy looks at each request's terms."""
    multilingual: Callable[[], Policy] | None = None
    """Opens the policy that takes this one's place for terms that are not English."""
    advisor: Advisor | None = None

    @staticmethod
    def new_network(settings: PolicySettings, device: torch.device) -> Network:
        return (ListNetwork if settings.architecture == "list" else PairNetwork)(settings, device)

    @classmethod
    def read(cls, folder: str | PathLike[str]) -> Saved[PolicySettings]:
        return upgraded(super().read(folder))

    @classmethod
    def open(
        cls, folder: str | PathLike[str], device: str | None = None, *, int8: bool = False
    ) -> Self:
        policy = super().open(folder, device)
        if int8:
            policy.network.encoder.use_int8()
        return policy

    def restore(self, saved: Saved[PolicySettings]) -> None:
        self.network.lexicon = Lexicon.unpack(saved.tensors)
        weights = {n: w for n, w in saved.tensors.items() if not n.startswith(PREFIX)}
        super().restore(replace(saved, tensors=weights))

    def saved(self) -> Saved[PolicySettings]:
        saved = super().saved()
        return replace(saved, tensors=saved.tensors | self.network.lexicon.pack())

    def weights(self) -> dict[str, Tensor]:
        return {**super().weights(), "temperatures": self.network.temperatures}

    def check(self, request: BuildRequest) -> None:
        """Raise InputError if this policy cannot answer the request."""
        check_language(request.terms, self.settings.language)

    def language_of(self, terms: Sequence[str]) -> str:
        if self.language is None and (self.multilingual or self.settings.language == MULTILINGUAL):
            return choose_language(terms)
        return self.language or self.settings.language

    def speaking(self, terms: Sequence[str]) -> tuple[Policy, str]:
        """The policy that answers for these terms, and their language."""
        language = self.language_of(terms)
        policy = self.multilingual() if self.multilingual and language != "en" else self
        check_language(terms, policy.settings.language)
        return policy.advised_by(self.advisor), language

    def advised_by(self, advisor: Advisor | None) -> Self:
        """With another advisor, but the same network."""
        if advisor is self.advisor:
            return self
        policy = copy(self)
        policy.advisor = advisor
        return policy

    def consultation(self, progress: Progress | None) -> Consultation | None:
        return Consultation(self.advisor, progress) if self.advisor else None

    def build(
        self,
        terms: Iterable[str],
        root: str | None = None,
        definitions: Mapping[str, str | None] | None = None,
        corpus: Evidence | None = None,
        one_root: bool = False,
        *,
        progress: Progress | None = None,
    ) -> Taxonomy:
        """A tree over the given terms, whatever their order, or a forest if they are one.

        `progress(done, total)` is called as a large input is read.
        """
        request = BuildRequest.of(terms, root, definitions, corpus, one_root)
        policy, language = self.speaking(request.terms)
        return policy.build_many([replace(request, language=language)], progress=progress)[0]

    def build_many(
        self, requests: Sequence[BuildRequest], *, progress: Progress | None = None
    ) -> list[Taxonomy]:
        """Answer checked requests together, which is quicker than one at a time."""
        with self.answering() as network:
            return build_trees(network, requests, progress, self.advisor)

    def extend(
        self,
        tree: Taxonomy,
        new_terms: Iterable[str],
        definitions: Mapping[str, str | None] | None = None,
        corpus: Evidence | None = None,
        inner: bool = False,
        *,
        progress: Progress | None = None,
    ) -> Taxonomy:
        """A copy of `tree` with the new terms as leaves or, with `inner`, wherever they fit."""
        request = BuildRequest.of(new_terms, None, definitions, corpus)
        wanted = self.language or self.settings.language
        labels = [concept.label_in(wanted) for concept in tree.concepts.values()]
        policy, language = self.speaking([*labels, *request.terms])
        request = replace(request, language=language)
        with policy.answering() as network:
            return extend_tree(network, tree, request, inner, progress, self.consultation(progress))

    def organize(
        self,
        terms: Iterable[str],
        depth: int | None = None,
        width: int | None = None,
        into: Taxonomy | None = None,
        counts: Mapping[str, float] | None = None,
        *,
        progress: Progress | None = None,
    ) -> Taxonomy:
        """A taxonomy from a flat list, with its synonyms merged and its missing parents proposed.

        It has `depth` levels at most, and usually `width` children under a parent. The result
        holds a copy of `into`, whose parents are used first. `counts` choose labels and order.
        """
        request = OrganizeRequest.of(terms, depth, width, into, counts)
        policy, language = self.speaking(request.terms)
        request, consultation = replace(request, language=language), self.consultation(progress)
        with policy.answering() as network:
            return organize_terms(network, request, progress, consultation=consultation)

    def audit(
        self, tree: Taxonomy, *, threshold: float | None = None, progress: Progress | None = None
    ) -> list[Finding]:
        """What is probably wrong with `tree`, likeliest first, down to a confidence `threshold`."""
        tree, threshold = without_cycles(tree), checked_threshold(threshold)
        wanted = self.language or self.settings.language
        policy, language = self.speaking([c.label_in(wanted) for c in tree.concepts.values()])
        with policy.answering() as network:
            return audit_tree(
                network, tree, language, threshold, progress, self.consultation(progress)
            )

    @contextmanager
    def answering(self) -> Iterator[Network]:
        with self.turn, torch.inference_mode():
            yield self.network
