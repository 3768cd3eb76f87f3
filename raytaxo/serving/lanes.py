"""How the HTTP side calls the deployments that do the work."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

from ray.exceptions import RayActorError
from ray.serve.exceptions import BackPressureError, DeploymentUnavailableError
from ray.serve.handle import DeploymentHandle
from tenacity import AsyncRetrying, retry_if_exception_type, wait_fixed

from raytaxo.errors import RaytaxoError
from raytaxo.serving.costs import Size
from raytaxo.serving.health import Readiness
from raytaxo.serving.refusals import BusyError, LateError
from raytaxo.serving.settings import RETRY_AFTER_S, ServingSettings
from raytaxo.serving.workers.worker import Advance

_HOPE_S = 10

type Watcher = Callable[[Advance], None] | None
"""A job's ear for progress. A job waits for as long as it takes; a plain request has None."""


@dataclass(frozen=True)
class Lane:
    """A deployment of a `Worker`, with its own replicas and queue."""

    handle: DeploymentHandle
    readiness: Readiness
    timeout_s: float
    attempts: int = 1

    async def call(self, method: str, *args: Any, watcher: Watcher = None) -> Any:
        name = self.handle.deployment_name
        work = asyncio.create_task(self._outlast_replicas(method, args, watcher))
        never = RaytaxoError(f"{name} could not start. GET /healthz names the cause.")
        try:
            async with self.deadline(watcher):
                # Serve does not always tell a waiting request that no replica will come.
                while (await asyncio.wait([work], timeout=_HOPE_S))[1]:
                    if await self.readiness.is_hopeless(name):
                        raise never
                result = work.result()
        except BackPressureError:
            raise BusyError from None
        except DeploymentUnavailableError:
            raise never from None
        finally:
            work.cancel()
        if isinstance(result, RaytaxoError):
            raise result
        return result

    @asynccontextmanager
    async def deadline(self, watcher: Watcher) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(None if watcher else self.timeout_s):
                yield
        except TimeoutError:
            raise LateError(f"The request took over {self.timeout_s:g} s.") from None

    async def _outlast_replicas(self, method: str, args: tuple[Any, ...], watcher: Watcher) -> Any:
        patiently = AsyncRetrying(
            retry=retry_if_exception_type(BackPressureError), wait=wait_fixed(RETRY_AFTER_S)
        )
        for _ in range(self.attempts):
            try:
                if watcher:
                    return await patiently(self._follow, method, args, watcher)
                return await self._ask(method, args)
            except RayActorError:
                continue
        raise RaytaxoError("The replica that had this request ended. Try again.")

    async def _ask(self, method: str, args: tuple[Any, ...]) -> Any:
        response: Any = self.handle.answer.remote(method, *args)
        try:
            return await response
        except asyncio.CancelledError:
            response.cancel()  # frees its place in the queue, or stops its work
            raise

    async def _follow(
        self, method: str, args: tuple[Any, ...], watcher: Callable[[Advance], None]
    ) -> Any:
        stream: Any = self.handle.options(method_name="follow", stream=True).remote(method, *args)
        try:
            async for news in stream:
                if isinstance(news, Advance):
                    watcher(news)
        except asyncio.CancelledError:
            stream.cancel()
            raise
        return news


type Handles = Mapping[Size, DeploymentHandle]
type Lanes = Mapping[Size, Lane]
"""Deployments of one class, so that no request queues behind a far costlier one."""


def open_lanes(handles: Handles, readiness: Readiness, settings: ServingSettings) -> Lanes:
    # A large request may be what ended its replica, so it gets no second one.
    return {
        size: Lane(handle, readiness, settings.large_timeout_s)
        if size == "large"
        else Lane(handle, readiness, settings.timeout_s, attempts=2)
        for size, handle in handles.items()
    }
