"""The deployment that runs the policy."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from pydantic_core import to_json
from ray import serve
from ray.serve import metrics
from ray.serve.handle import DeploymentHandle

from raytaxo.policy.request import BuildRequest
from raytaxo.serving.lanes import returns_errors
from raytaxo.serving.memory import limit_kernel_caches
from raytaxo.serving.policies import Policies, Served
from raytaxo.serving.schemas import ExtendBody, ModelInfo
from raytaxo.serving.settings import ServingSettings
from raytaxo.taxonomy import Taxonomy
from raytaxo.text.languages import Language

BATCH_SIZE = 8


class Builder:
    """Replies are JSON bytes, so the one HTTP replica has nothing to encode."""

    async def __init__(  # type: ignore[misc]
        self, catalog: DeploymentHandle, settings: ServingSettings, preload: Sequence[Language]
    ) -> None:
        limit_kernel_caches()
        # A single thread computes, which leaves the event loop free to take requests.
        self._worker = ThreadPoolExecutor(1)
        self._policies = Policies(catalog, settings)
        tags: Any = ("model", "model_version")  # Ray's annotation admits only one
        self._terms = metrics.Counter("raytaxo_terms", "Terms in the taxonomies returned.", tags)
        for language in preload:
            await self._policies.get(language)

    @returns_errors
    async def model(self, language: Language) -> ModelInfo:
        return (await self._policies.get(language)).info

    @returns_errors
    async def build(self, language: Language, request: BuildRequest) -> bytes:
        served = await self._policies.get(language)
        served.policy.check(request)
        reply = await self._build_batch((served, request))
        if isinstance(reply, Exception):
            raise reply
        return reply

    @returns_errors
    async def extend(self, body: ExtendBody, corpus: Any) -> bytes:
        served = await self._policies.get(body.language)
        return await asyncio.wrap_future(self._worker.submit(self._extend, served, body, corpus))

    # No waiting: a batch is whatever arrived while the last one was computed.
    @serve.batch(max_batch_size=BATCH_SIZE, batch_wait_timeout_s=0)
    async def _build_batch(
        self, jobs: list[tuple[Served, BuildRequest]]
    ) -> list[bytes | Exception]:
        places = defaultdict(list)
        for place, (served, _) in enumerate(jobs):
            places[served].append(place)
        replies: dict[int, bytes | Exception] = {}
        for served, group in places.items():
            built = self._worker.submit(self._build, served, [jobs[place][1] for place in group])
            replies.update(zip(group, await asyncio.wrap_future(built), strict=True))
        return [replies[place] for place in range(len(jobs))]

    def _build(self, served: Served, requests: list[BuildRequest]) -> list[bytes | Exception]:
        try:
            return [self._reply(served, tree) for tree in served.policy.build_many(requests)]
        except Exception as error:
            if len(requests) == 1:
                return [error]
        # Find the request at fault, and answer the others.
        return [reply for request in requests for reply in self._build(served, [request])]

    def _extend(self, served: Served, body: ExtendBody, corpus: Any) -> bytes:
        tree = Taxonomy.from_dict({k: v for k, v in body.taxonomy.items() if k != "model"})
        extended = served.policy.extend(
            tree, body.terms, definitions=body.definitions, corpus=corpus, inner=body.inner
        )
        return self._reply(served, extended)

    def _reply(self, served: Served, tree: Taxonomy) -> bytes:
        info = served.info
        self._terms.inc(len(tree), {"model": info.name, "model_version": info.version})
        return to_json({**tree.to_dict(), "model": info}, inf_nan_mode="null")
