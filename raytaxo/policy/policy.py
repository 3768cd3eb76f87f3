"""The policy as its users meet it: terms in, taxonomy out."""

import threading
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor

from raytaxo.errors import ModelError
from raytaxo.lexicon.lexicon import PREFIX, Lexicon
from raytaxo.models.storage import read_policy, write_policy
from raytaxo.policy.inference.building import build_trees
from raytaxo.policy.inference.extension import extend_tree
from raytaxo.policy.network.base import Network
from raytaxo.policy.network.list_network import ListNetwork
from raytaxo.policy.network.pair_network import PairNetwork
from raytaxo.policy.request import BuildRequest
from raytaxo.policy.settings import PolicySettings
from raytaxo.progress import Progress
from raytaxo.taxonomy import Taxonomy

if TYPE_CHECKING:
    from raytaxo.mining import Evidence


class Policy:
    def __init__(self, network: Network, provenance: dict[str, Any]) -> None:
        self.network = network
        self.settings = network.settings
        self.provenance = provenance
        # The adapters are switched off and on during a pass, so two must not overlap.
        self._turn = threading.Lock()

    @classmethod
    def create(cls, settings: PolicySettings, seed: int, device: str | None = None) -> Policy:
        """An untrained policy on a pretrained encoder, on CUDA when there is one."""
        place = torch.device(device or ("cuda" if torch.cuda.is_available() else "cpu"))
        architecture = ListNetwork if settings.architecture == "list" else PairNetwork
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            network = architecture(settings, place)
        # Without dropout, an update does not depend on how trees are shared among actors.
        return cls(network.to(place).eval(), {})

    @classmethod
    def open(
        cls, folder: str | PathLike[str], device: str | None = None, *, int8: bool = False
    ) -> Policy:
        settings, provenance, weights = read_policy(Path(folder))
        policy = cls.create(settings, 0, device)
        policy.provenance = provenance
        policy.network.lexicon = Lexicon.unpack(weights)
        policy.load_weights({n: w for n, w in weights.items() if not n.startswith(PREFIX)})
        if int8:
            policy.network.encoder.use_int8()
        return policy

    def save(self, folder: str | PathLike[str]) -> None:
        tensors = self.weights() | self.network.lexicon.pack()
        write_policy(Path(folder), self.settings, self.provenance, tensors)

    def weights(self) -> dict[str, Tensor]:
        """All that training changes. The tensors share memory with the network."""
        trained = {n: w.detach() for n, w in self.network.named_parameters() if w.requires_grad}
        return {**trained, "temperatures": self.network.temperatures}

    def load_weights(self, weights: Mapping[str, Tensor]) -> None:
        own = self.weights()
        if {n: w.shape for n, w in own.items()} != {n: w.shape for n, w in weights.items()}:
            raise ModelError(
                f"The policy's weights do not fit its settings and {self.settings.encoder!r}."
            )
        for name, weight in own.items():
            weight.copy_(weights[name])

    def check(self, request: BuildRequest) -> None:
        """Raise InputError if this policy cannot answer the request."""
        request.check_language(self.settings.language)

    def build(
        self,
        terms: Iterable[str],
        root: str | None = None,
        definitions: Mapping[str, str | None] | None = None,
        corpus: Evidence | None = None,
        *,
        progress: Progress | None = None,
    ) -> Taxonomy:
        """One tree over exactly the given terms, whatever their order.

        `progress(done, total)` is called as the neighbourhoods of a large input are read.
        """
        request = BuildRequest.of(terms, root, definitions, corpus)
        self.check(request)
        return self.build_many([request], progress=progress)[0]

    def build_many(
        self, requests: Sequence[BuildRequest], *, progress: Progress | None = None
    ) -> list[Taxonomy]:
        """Answer checked requests together, which is quicker than one at a time."""
        with self._turn, torch.inference_mode():
            return build_trees(self.network, requests, progress)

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
        with self._turn, torch.inference_mode():
            return extend_tree(self.network, tree, request, inner, progress)
