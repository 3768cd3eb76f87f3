"""The deployment that runs the policy."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from pydantic_core import to_json
from ray import serve
from ray.serve import metrics
from ray.serve.handle import DeploymentHandle

from raytaxo.entities.request import ClassifyRequest
from raytaxo.errors import AdvisorError
from raytaxo.policy.organizing.request import OrganizeRequest
from raytaxo.policy.request import BuildRequest
from raytaxo.progress import Progress
from raytaxo.serving.costs import Size
from raytaxo.serving.schemas import ModelStatus
from raytaxo.serving.settings import ServingSettings
from raytaxo.serving.workers.classifier import typed
from raytaxo.serving.workers.policies import Policies, Served
from raytaxo.serving.workers.resources import claim_resources
from raytaxo.serving.workers.worker import Worker
from raytaxo.taxonomy import Taxonomy

if TYPE_CHECKING:
    from raytaxo.policy.policy import Policy

logger = logging.getLogger("ray.serve")

BATCH_SIZE = 8


class Builder(Worker):
    """Replies are JSON bytes, so the one HTTP replica has nothing to encode."""

    async def __init__(  # type: ignore[misc]
        self, catalog: DeploymentHandle, settings: ServingSettings, size: Size
    ) -> None:
        super().__init__()
        claim_resources(all_cores=size == "large")
        self._batching = size == "small"
        self._policies = Policies(catalog, settings)
        tags: Any = ("model", "model_version")  # Ray's annotation admits only one
        self._terms = metrics.Counter("raytaxo_terms", "Terms in the taxonomies returned.", tags)
        if size != "large":  # which starts for a request, in whatever language that has
            await self._policies.get("en")

    async def model(self, language: str) -> ModelStatus:
        return await self._policies.status(language)

    async def build(self, request: BuildRequest) -> bytes:
        served = await self._policies.get(request.language)
        served.policy.check(request)
        if not self._batching:
            return await self._grow(
                request.language,
                lambda policy, progress: policy.build_many([request], progress=progress)[0],
            )
        reply = await self._build_batch((served, request))
        if isinstance(reply, Exception):
            raise reply
        return reply

    async def extend(self, tree: Taxonomy, new: BuildRequest, inner: bool) -> bytes:
        return await self._grow(
            new.language,
            lambda policy, progress: policy.extend(
                tree, new.terms, new.definitions, new.corpus, inner, progress=progress
            ),
        )

    async def organize(self, request: OrganizeRequest) -> bytes:
        shape = (request.depth, request.width, request.into, request.counts or None)
        return await self._grow(
            request.language,
            lambda policy, progress: policy.organize(request.terms, *shape, progress=progress),
        )

    async def audit(self, language: str, tree: Taxonomy, threshold: float | None) -> bytes:
        served = await self._policies.get(language)
        findings = await self.compute(
            lambda progress: served.policy.audit(tree, threshold=threshold, progress=progress)
        )
        return to_json({"findings": findings, "model": served.info})

    async def classify(self, request: ClassifyRequest, adapt: bool) -> bytes:
        return await self._grow(
            request.language, lambda policy, progress: typed(policy, request, adapt, progress)
        )

    async def compute[Result](self, work: Callable[[Progress], Result]) -> Result:
        try:
            return await super().compute(work)
        except AdvisorError as error:
            logger.warning("%s", error)  # it names the address, which is not for clients
            raise AdvisorError("The advisor gave no answer. The server's log says why.") from None

    async def _grow(self, language: str, work: Callable[[Policy, Progress], Taxonomy]) -> bytes:
        served = await self._policies.get(language)
        return await self.compute(
            lambda progress: self._reply(served, work(served.policy, progress))
        )

    # No waiting: a batch is whatever arrived while the last one was computed.
    @serve.batch(max_batch_size=BATCH_SIZE, batch_wait_timeout_s=0)
    async def _build_batch(
        self, items: list[tuple[Served, BuildRequest]]
    ) -> list[bytes | Exception]:
        places = defaultdict(list)
        for place, (served, _) in enumerate(items):
            places[served].append(place)
        replies: dict[int, bytes | Exception] = {}
        for served, group in places.items():
            built = self.thread.submit(self._build, served, [items[place][1] for place in group])
            replies.update(zip(group, await asyncio.wrap_future(built), strict=True))
        return [replies[place] for place in range(len(items))]

    def _build(self, served: Served, requests: list[BuildRequest]) -> list[bytes | Exception]:
        try:
            return [self._reply(served, tree) for tree in served.policy.build_many(requests)]
        except Exception as error:
            if len(requests) == 1:
                return [error]
        # Find the request at fault, and answer the others.
        return [reply for request in requests for reply in self._build(served, [request])]

    def _reply(self, served: Served, tree: Taxonomy) -> bytes:
        info = served.info
        self._terms.inc(len(tree), {"model": info.name, "model_version": info.version})
        return to_json({**tree.to_dict(), "model": info}, inf_nan_mode="null")
